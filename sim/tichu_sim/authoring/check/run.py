"""Check a strategy before it costs a tournament."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from tichu_sim.authoring.check.examiner import Examiner
from tichu_sim.authoring.check.guard import Guard
from tichu_sim.authoring.check.results import Check
from tichu_sim.errors import InputError
from tichu_sim.runs.entries import Entry, EntryLike
from tichu_sim.runs.schema import Schema, Seconds, Seed, validate, whole_number

MAX_DEALS = 50_000  # each leaves a few kilobytes of trace in a temporary file


class _Options(Schema):
    strategy: Entry
    deals: Annotated[int, whole_number(1, MAX_DEALS)] | None
    seed: Seed
    time_limit: Seconds


def check(
    strategy: EntryLike,
    *,
    deals: int | str | None = None,
    seed: int = 0,
    time_limit: float = 10.0,
    progress: bool = True,
) -> Check:
    """Try every hook on rigged deals, see that its answers repeat, and time it.

    It runs in a process of its own, so a hang or a crash is one more problem in the result.
    Without `deals`, it plays 2,000, or as many as a slow strategy manages in a few seconds.
    """
    given = {"strategy": strategy, "deals": deals, "seed": seed, "time_limit": time_limit}
    options = validate(_Options, given, "", base=Path.cwd())
    if options.strategy.partner is not None:
        raise InputError("check takes one strategy: check its partner separately.")
    with (
        TemporaryDirectory(prefix="tichu-sim-check-") as scratch,
        closing(Guard(options.time_limit, progress)) as guard,
    ):
        examiner = Examiner(options.strategy.spec, options.seed, guard, Path(scratch))
        return examiner.examine(options.deals)
