"""The settings of a comparison: docs/compare.md describes each key."""

from collections.abc import Set
from typing import Annotated, Self

from tichu_sim.errors import InputError
from tichu_sim.runs.counts import MAX_COUNT
from tichu_sim.runs.entries import ENTRY_HELP, Entry
from tichu_sim.runs.schema import whole_pairs
from tichu_sim.runs.settings import Settings, option


class CompareSettings(Settings):
    """Find out which kinds of decision make one strategy lose to another.

    Both are asked at every decision, to count how often they differ. Then each
    deal is played again with B taking one kind of decision for A: the calls, the
    exchange, the leads, and so on. The report links to the costliest deals.

    Examples:
      tichu-sim compare my_bot.py heuristic
      tichu-sim compare caller heuristic --opponent greedy --deals 100k
    """

    KIND = "compare"
    POSITIONAL = ("a", "b")

    a: Entry | None = option(None, f"the strategy to mend: {ENTRY_HELP}", "A")
    b: Entry | None = option(None, "the strategy to learn from", "B")
    opponent: Entry | None = option(None, "whom both play against (default: B)", "C")
    deals: Annotated[int, whole_pairs(1, MAX_COUNT)] = option(20_000, "deals to deal", "N")

    @property
    def entries(self) -> tuple[Entry, Entry, Entry]:
        """A, B and their opponent."""
        assert self.a is not None and self.b is not None
        return self.a, self.b, self.opponent or self.b

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        if self.a is None or self.b is None:
            raise InputError("a comparison needs two strategies: `tichu-sim compare A B`.")
        return self
