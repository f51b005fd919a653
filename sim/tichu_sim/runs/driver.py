"""The life of every kind of run: start, go on, load and report."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import Parameter, Signature, getdoc
from pathlib import Path
from typing import Any

from tichu_sim.files import PathArgument
from tichu_sim.plugins.versions import FOUNDATIONS
from tichu_sim.runs.folder import command_on, new_run, read_run, reopened_run
from tichu_sim.runs.preflight import preflight, require_same_settings
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.runs.settings import Settings, read_settings
from tichu_sim.text import notice
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.ray_session import is_lost_with_job

Kind = type[Run[Any]]
_KEYWORDS = """\
The function returns the run's results. `out` is its folder, and `progress=False` hides the
progress. The other keywords are the command's flags, and override a `config`:"""


def start(
    kind: Kind,
    config: PathArgument | None = None,
    out: PathArgument | None = None,
    progress: bool = True,
    **options: Any,
) -> RunResult[Any]:
    settings = read_settings(kind.SETTINGS, config, options)
    pool = pool_for(settings, progress)
    manifest = {"kind": settings.KIND, "play": FOUNDATIONS, "settings": settings.to_json()}
    name = settings.folder_name if config is None else Path(config).stem

    def origin(place: str) -> str:
        is_written = config and options.get(re.split(r"\W", place)[0]) is None
        return f"{config}: " if is_written else ""

    manifest |= kind.read_inputs(settings, progress)
    with new_run(out, name if settings.IS_ALWAYS_KEPT else None, manifest) as folder:
        if folder.is_kept and is_lost_with_job(folder.path):
            notice(
                f"Ray deletes {folder.path} when the job ends. To keep it, give an absolute --out."
            )
        run = kind(folder)
        return _carry_on(run, run.settings, pool, origin)


def resume(
    kind: Kind,
    folder: PathArgument,
    progress: bool,
    options: Mapping[str, Any],
    change: Callable[[Any], Settings] | None = None,
) -> Any:
    """`options` say where to play, and may raise the time limit. `change` extends the run."""
    given = read_settings(Settings, None, options)
    with reopened_run(folder) as opened:
        run = kind(opened)
        require_same_settings(run)
        chosen = {key: getattr(given, key) for key in options if options[key] is not None}
        settings = replace(change(run) if change else run.settings, **chosen)
        return _carry_on(run, settings, pool_for(settings, progress), lambda _: f"{run.path}: ")


def load(kind: Kind, folder: PathArgument) -> RunResult[Any]:
    return _with_notice(kind(read_run(folder)).results())


def report(kind: Kind, folder: PathArgument) -> RunResult[Any]:
    with reopened_run(folder) as opened:
        return _with_notice(kind(opened).report())


def pool_for(settings: Settings, progress: bool) -> Pool:
    workers = settings.workers
    if workers is None and settings.address is None and settings.PLAYS_HERE:
        workers = 0
    return Pool(workers, settings.address, time_limit=settings.time_limit, progress=progress)


def _carry_on(
    run: Run[Any], settings: Settings, pool: Pool, origin: Callable[[str], str]
) -> RunResult[Any]:
    pool.on_late_code = run.note_code
    with pool:
        can_play = preflight(run, pool, settings, origin)
        while can_play:
            try:
                run.play(pool)
                break
            except Fault as fault:
                run.note_fault(fault)
                can_play = run.OUTLIVES_FAULTS
        return run.report(pool)


def _with_notice(results: RunResult[Any]) -> RunResult[Any]:
    if not results.summary["complete"] and not results.summary.get("fault"):
        command = command_on(results.folder, "resume")
        notice(f"This run is not finished. `{command}` plays the rest.")
    return results


def function_of(kind: Kind) -> Callable[..., Any]:
    """The public function that starts a kind of run. Its keywords are the kind's options."""
    model: type[Settings] = kind.SETTINGS
    defaults: dict[str, Any] = dict.fromkeys((*model.POSITIONAL, *["config"] * model.TAKES_CONFIG))
    for one in model.options():  # None leaves it to the config
        defaults[one.name] = False if one.default is False and not model.TAKES_CONFIG else None
    defaults |= {"out": None, "progress": True} | dict.fromkeys(model.REQUIRED, Parameter.empty)
    kinds = dict.fromkeys(model.POSITIONAL, Parameter.POSITIONAL_OR_KEYWORD)
    signature = Signature(
        [
            Parameter(name, kinds.get(name, Parameter.KEYWORD_ONLY), default=default)
            for name, default in defaults.items()
        ]
    )

    def function(*args: Any, **options: Any) -> Any:
        try:
            given = signature.bind(*args, **options)
        except TypeError as error:
            raise TypeError(f"{model.KIND}() {error}") from None
        return start(kind, **given.arguments)

    listed = [f"  {one.name}: {model.help_for(one)}" for one in model.options()]
    function.__doc__ = "\n".join([getdoc(model) or "", "", _KEYWORDS, *listed])
    function.__name__ = function.__qualname__ = model.KIND
    function.__module__ = kind.__module__
    vars(function)["__signature__"] = signature
    return function
