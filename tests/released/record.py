"""Make the fixtures, and record what the release answers.

With release 0.1.0 installed, and the right to write /srv/tichu, run this in `tests/`:

    python -m released.record [runs] [answers] [program] [surface]
"""

import inspect
import json
import lzma
import multiprocessing
import os
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import tichu_sim as ts
from released import program, surface
from released.asking import ask, command, plain
from released.project import ANSWERS, ORIGIN, PROJECT, SURFACE, copy_project
from released.stored_runs import RUNS, Recipe

# Pages and pictures are large, and nothing reads them. Nor is a finished training's checkpoint.
LEFT_OUT = ("*/notable", "*/figures", "*/*.html", "*/*.png", "train/chunks")
# Only the product makes these, so their constructors' arguments are not public.
RESULT_CLASSES = {"Analysis", "CallResults", "Results", "Review", "Sweep", "View"}
REFUSED = 2


@contextmanager
def at_origin() -> Iterator[None]:
    """It is removed again, or the tests would find the bots there and not in their copy."""
    copy_project(ORIGIN)
    try:
        with chdir(ORIGIN):
            yield
    finally:
        shutil.rmtree(ORIGIN)


def record_runs() -> None:
    for made in ("runs", "logs"):
        shutil.rmtree(PROJECT / made, ignore_errors=True)
    with at_origin():
        for name, recipe in RUNS.items():
            print(name, flush=True)
            make(f"runs/{name}", recipe)
            if name == "tournament-deals":
                ts.export(f"runs/{name}", "logs/deals.tch", limit=2, progress=False)
        for path in [path for pattern in LEFT_OUT for path in Path("runs").glob(pattern)]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for made in ("runs", "logs"):
            shutil.copytree(made, PROJECT / made)
    link_trained_weights()


def link_trained_weights() -> None:
    """They repeat the last accepted version. A copy of the project has a plain file again."""
    trained = PROJECT / "runs" / "train" / "trained.npz"
    version = max(trained.parent.glob("versions/*"))
    assert trained.read_bytes() == version.read_bytes()
    trained.unlink()
    trained.symlink_to(version.relative_to(trained.parent))


def make(run: str, recipe: Recipe) -> None:
    lines = [f"{recipe.command} --out {run} --workers 0"]
    lines += [f"{recipe.then.format(run=run)} --workers 0"] if recipe.then else []
    killed = lines.pop() if recipe.killed_at else None
    for line in lines:
        status, _ = command(line)
        assert status == run.endswith(("-fault", "-disqualified")), (line, status)
    if killed:
        child = multiprocessing.get_context("spawn").Process(target=kill, args=(killed, recipe))
        child.start()
        child.join()
        assert child.exitcode == -signal.SIGKILL, f"{run} ended before it was killed"


def kill(line: str, recipe: Recipe) -> None:
    """The release stores a file by renaming its draft, so the draft is left behind too."""
    stored = count(1)

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        is_watched = event == "os.rename" and Path(arguments[1]).match(recipe.killed_at)
        if is_watched and next(stored) == recipe.nth:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    command(line)


def questions(name: str) -> Iterator[str]:
    yield from ("load", "report")
    if name != "train-unfinished":  # it need only go on and finish
        yield "resume"
    if not name.startswith(("tournament", "match")):
        return
    yield "export --limit 30"
    run = PROJECT / "runs" / name
    settings = json.loads((run / "run.json").read_bytes())["settings"]
    unit = "games" if "games" in settings else "deals"
    # The second deal, or the second deal of the second game.
    deal = 10_000 * (settings["start"] + 1) + 1 if unit == "games" else 1
    for pairing in ts.load(run).summary["pairings"]:
        if pairing["deals"]:
            yield f"show --pairing {pairing['a']} {pairing['b']} --deal {deal}"
    if name.startswith("tournament"):
        yield f"extend --{unit} {settings[unit] + 2}"
        yield "extend --add " + ("caller" if name.endswith("bots") else "bots/steady.py")


def record_answers() -> None:
    for name in RUNS:
        answers = {}
        for question in questions(name):
            print(name, question, flush=True)
            with at_origin():
                answers[question] = ask(name, question)
            assert answers[question].get("status") != REFUSED
        save(name, answers)


def record_program() -> None:
    answers = {}
    for name, step in program.STEPS.items():
        print(name, flush=True)
        with at_origin():
            answers[f"{name}, called"] = program.by_call(step)
        with at_origin():
            answers[f"{name}, as a command"] = answer = program.by_command(step)
        assert answer["status"] == 0
    for name, part in program.PARTS.items():
        with at_origin():
            answers[name] = plain(part())
    save("program", answers)


def save(name: str, answers: dict[str, Any]) -> None:
    ANSWERS.mkdir(exist_ok=True)
    text = json.dumps(answers, indent=1)
    (ANSWERS / f"{name}.json.xz").write_bytes(lzma.compress(text.encode()))


def record_surface() -> None:
    signed = sorted(set(ts.__all__) - RESULT_CLASSES - {"InputError"})
    [commands] = surface.arguments("")["positional"]
    with at_origin():
        found = {
            "names": sorted(ts.__all__),
            "signatures": {
                name: surface.parameters(getattr(ts, name))
                for name in signed
                if callable(getattr(ts, name))
            },
            "attributes": {name: attributes(one) for name, one in surface.samples().items()},
            "commands": {name: surface.arguments(name) for name in ["", *commands["choices"]]},
        }
    SURFACE.write_text(json.dumps(found, indent=1) + "\n", "utf-8")


def attributes(sample: Any) -> dict[str, Any]:
    """A method has its parameters. What a library's base class brings is not ours to keep."""
    bases = (sample if inspect.isclass(sample) else type(sample)).__mro__
    ours = [vars(base) for base in bases if base.__module__.startswith("tichu_sim")]
    names = {name for space in (*ours, getattr(sample, "__dict__", {})) for name in space}
    found = {name: getattr(sample, name) for name in sorted(names) if not name.startswith("_")}
    return {
        name: surface.parameters(value) if inspect.isroutine(value) and callable(value) else None
        for name, value in found.items()
    }


STAGES = {
    "runs": record_runs,
    "answers": record_answers,
    "program": record_program,
    "surface": record_surface,
}

if __name__ == "__main__":
    if ts.__version__ != "0.1.0":
        sys.exit(f"This records release 0.1.0, but {ts.__version__} is installed.")
    for stage in sys.argv[1:] or STAGES:
        STAGES[stage]()
