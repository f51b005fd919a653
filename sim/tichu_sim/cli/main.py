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


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tichu-sim",
        description="A Tichu laboratory: bot tournaments, call studies and position analysis.",
        epilog="Example:\n  tichu-sim tournament --strategies random greedy --deals 100k",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"tichu-sim {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    found: list[tuple[str, str | None, Any]] = [
        (one.KIND, inspect.getdoc(one), StartCommand(one)) for one in kinds.SETTINGS
    ]
    modules = (
        resume,
        extend,
        report,
        show,
        play,
        export,
        replay,
        odds,
        new,
        check,
        strategies,
        serve,
    )
    found += [(one.__name__.rpartition(".")[2], one.__doc__, one) for one in modules]
    for name, about, command in found:
        description, marker, example = (about or "").partition("Example")
        subparser = subparsers.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            epilog=marker + example,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        command.add_arguments(subparser)
        options.add_json(subparser)
        subparser.set_defaults(run=command.run)
    return parser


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
