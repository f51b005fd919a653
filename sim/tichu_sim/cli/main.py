"""Parse the command line, run one command, and turn what happens into an exit status.

Each kind of run is a command, and so is each module in `commands/`. A docstring is its help: a
summary line, any details, then an example. A module has `add_arguments(parser)` and
`run(args) -> int`, and imports anything slow inside `run`, so that `--help` answers at once.
"""

import argparse
import gc
import inspect
import os
import signal
import sys
import textwrap
from collections.abc import Sequence
from typing import Any

from tichu_sim._version import __version__
from tichu_sim.cli import options
from tichu_sim.cli.commands import (
    check,
    export,
    extend,
    new,
    odds,
    play,
    replay,
    report,
    resume,
    serve,
    show,
    strategies,
)
from tichu_sim.cli.starting import StartCommand
from tichu_sim.errors import InputError
from tichu_sim.studies import kinds

BAD_INPUT = 2
INTERRUPTED = 130

# The commands as `--help` lists them: by what a user wants to do.
GROUPS = {
    "Play, and get advice": ("play", "analyze", "review"),
    "Ask about the game": ("simulate", "experiment", "calls", "odds"),
    "Write a bot": ("new", "check", "match", "compare", "sweep", "tune", "train", "serve"),
    "Run a tournament": ("strategies", "tournament", "extend"),
    "Use a stored run or a log": ("show", "report", "resume", "export", "replay"),
}
_MODULES = (
    *(check, export, extend, new, odds, play),
    *(replay, report, resume, serve, show, strategies),
)


def build_parser() -> argparse.ArgumentParser:
    found: dict[str, tuple[str, Any]] = {
        **{one.KIND: (inspect.getdoc(one) or "", StartCommand(one)) for one in kinds.SETTINGS},
        **{one.__name__.rpartition(".")[2]: (one.__doc__ or "", one) for one in _MODULES},
    }
    parser = argparse.ArgumentParser(
        prog="tichu-sim",
        description=_overview({name: about for name, (about, _) in found.items()}),
        epilog="Example:\n  tichu-sim tournament --strategies random greedy --deals 100k",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"tichu-sim {__version__}")
    subparsers = parser.add_subparsers(
        metavar="COMMAND", required=True, help="one of the above; each has a --help of its own"
    )
    for name, (about, command) in found.items():
        description, marker, example = about.partition("Example")
        subparser = subparsers.add_parser(
            name,
            description=description,
            epilog=marker + example,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        command.add_arguments(subparser)
        options.add_json(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def _overview(docstrings: dict[str, str]) -> str:
    lines = ["A Tichu laboratory: bot tournaments, call studies and position analysis."]
    for title, names in GROUPS.items():
        lines += ["", f"{title}:"]
        for name in names:
            summary = docstrings[name].partition("\n")[0]
            first = f"  {name:12}"
            lines += textwrap.wrap(summary, 80, initial_indent=first, subsequent_indent=" " * 14)
    return "\n".join(lines)


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status: int = args.run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader, `head` say, has seen enough. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        _tell(f"tichu-sim: {error}", error)
        return BAD_INPUT
    except KeyboardInterrupt as interrupt:
        _tell("Interrupted.", interrupt)
        return INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def program() -> int:
    """`main` as a whole process, where the cycle collector is worth less than it costs."""
    gc.set_threshold(50_000)
    try:
        return main()
    finally:
        gc.freeze()  # or Python would search Numba's many objects for cycles as it exits


def _tell(message: str, cause: BaseException) -> None:
    """Print a message with the notes added to its cause, such as how to resume."""
    print(message, *getattr(cause, "__notes__", ()), sep="\n", file=sys.stderr)
