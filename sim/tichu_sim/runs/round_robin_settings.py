"""The settings of a tournament and of a match: docs/tournaments.md describes each key."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import field, replace
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from annotated_types import Gt, Lt

from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.errors import InputError
from tichu_sim.plugins.strategy import MAX_NAME_LENGTH
from tichu_sim.runs.counts import MAX_COUNT
from tichu_sim.runs.entries import ENTRY_HELP, Entry, Name
from tichu_sim.runs.schema import folded, validate, whole_number, whole_pairs
from tichu_sim.runs.settings import SEVERAL, SWITCH, Settings, option

# Those of configs/round-robin.toml but `neural`, which takes longer than all the others together.
DEFAULT_STRATEGIES = ("random", "greedy", "caller", "heuristic")
MAX_STRATEGIES = 100
MAX_GAMES = 10**9

Deals = Annotated[int, whole_pairs(1, MAX_COUNT)] | None
Games = Annotated[int, whole_pairs(1, MAX_GAMES)] | None


class Contest(Settings):
    """Teams play swapped pairs of deals, or of whole games."""

    DEFAULT_DEALS: ClassVar[int]

    deals: Deals = None
    games: Games = None
    max_game_deals: Annotated[int, whole_number(1, DEALS_PER_GAME)] = 1000

    @property
    def unit(self) -> str:
        return "deals" if self.games is None else "games"

    @property
    def count(self) -> int:
        """Deals or games between two teams."""
        return self.games or self.deals or self.DEFAULT_DEALS

    @property
    def game_cap(self) -> int | None:
        """The most deals of a game; None for single deals."""
        return self.games and self.max_game_deals

    def one_pair(self, teams: Sequence[Entry], deal: int | None, **changes: Any) -> Settings:
        """A tournament of just the swapped pair that holds this deal."""
        number = (deal or 0) // (1 if self.games is None else DEALS_PER_GAME)
        kept = {
            key: getattr(self, key) for key in ("seed", "rules", "max_game_deals", "time_limit")
        }
        changes = kept | {self.unit: 2, "start": number - number % 2} | changes
        return TournamentSettings(strategies=tuple(teams), **changes)


class RoundRobinSettings(Contest):
    title: Name | None = None
    start: Annotated[int, whole_number(0, MAX_COUNT)] = 0
    gauntlet: bool = False
    totals_only: bool = False
    strategies: tuple[Entry, ...] = ()
    skip_unloadable: bool = False
    left_out: dict[str, str] = field(default_factory=dict)  # by name: why it could not be read

    @property
    def opponents(self) -> list[tuple[int, int]]:
        """The pairings, as indices into `strategies`."""
        everyone = combinations(range(len(self.strategies)), 2)
        return [(a, b) for a, b in everyone if a == 0 or not self.gauntlet]

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        if self.start % 2:
            raise InputError("start must be even, for it begins a swapped pair.")
        if len(self.strategies) < 2:
            why = " ".join(f"{name} is left out: {one}" for name, one in self.left_out.items())
            advice = why or "For self-play, name the same one twice."
            raise InputError(f"strategies: at least two are needed. {advice}")
        if len(self.strategies) > MAX_STRATEGIES:
            raise InputError(f"strategies: more than the limit of {MAX_STRATEGIES}.")
        return self if self.games else replace(self, deals=self.count)


class TournamentSettings(RoundRobinSettings):
    """Play strategies against each other and write a report.

    Every deal is played twice, with the teams' cards swapped. Flags override the
    config. With neither, the built-in strategies play a round robin.

    Examples:
      tichu-sim tournament --strategies random greedy my_bot.py --deals 100k
      tichu-sim tournament configs/quick.toml --rules greek --workers 0
    """

    KIND = "tournament"
    DEFAULT_DEALS = 200_000

    strategies: tuple[Entry, ...] = option(
        tuple(Entry(source=name) for name in DEFAULT_STRATEGIES),
        "names, .py files, .toml parameters or .npz weights",
        "A",
        **SEVERAL,
    )
    deals: Deals = option(None, "deals per pairing, as 50000, 50k or 1e6", "N")
    games: Games = option(None, "whole games per pairing", "N")
    gauntlet: bool = option(False, "play only the first strategy against each other one", **SWITCH)
    totals_only: bool = option(False, "keep no row for each deal", **SWITCH)
    skip_unloadable: bool = option(
        False, "name and leave out a strategy that cannot be loaded, and play on", **SWITCH
    )

    @classmethod
    def sift(cls, chosen: dict[str, Any], written: dict[str, Any], config: Path) -> None:
        """A missing file or an unknown name is met here, long before anything is loaded."""
        given = folded(written) | chosen
        entries = given.get("strategies")
        is_short_list = isinstance(entries, list | tuple) and len(entries) <= MAX_STRATEGIES
        if given.get("skip_unloadable") is not True or not is_short_list:
            return
        is_chosen = "strategies" in chosen
        table, base = (chosen, Path.cwd()) if is_chosen else (written, config.absolute().parent)
        kept, left_out = [], dict[str, str]()
        for at, entry in enumerate(given["strategies"]):
            try:
                validate(Entry, entry, "", base=base)
                kept.append(entry)
            except InputError as error:
                if at == 0 and given.get("gauntlet"):
                    return  # or the second strategy would run the gauntlet in its place
                name = _name_in(entry)
                left_out[f"{name}-{at}" if name in left_out else name] = str(error)
        table[next(key for key in table if "strategies" in folded({key: None}))] = kept
        table |= {"left_out": left_out} if left_out else {}


def _name_in(entry: Any) -> str:
    """What to call an entry that could not be read."""
    table = {str(k).casefold(): v for k, v in entry.items()} if isinstance(entry, Mapping) else {}
    name = table.get("name") or Path(str(table.get("source", entry))).stem
    return str(name)[:MAX_NAME_LENGTH] or "unnamed"


class MatchSettings(RoundRobinSettings):
    """Play two strategies until it is clear which is better.

    A sequential test looks at fixed points and stops the match as soon as it can
    tell, so a clear difference takes few deals. The limit is 1M deals unless given.
    To learn how large a lead is, play a tournament of the two instead.

    Examples:
      tichu-sim match my_bot.py greedy
      tichu-sim match my_bot.py heuristic --tolerance 2
      tichu-sim match caller greedy --games 20k --precision 0.01
    """

    KIND = "match"
    POSITIONAL = ("a", "b")
    RIVALS = (*Contest.RIVALS, ("a", "strategies"))
    DEFAULT_DEALS = 1_000_000

    a: Entry | None = option(None, ENTRY_HELP, "A")
    b: Entry | None = option(None, ENTRY_HELP, "B")
    deals: Deals = option(None, "deals at most, as 50000, 50k or 1e6", "N")
    games: Games = option(None, "whole games at most", "N")
    precision: Annotated[float, Gt(0)] | None = option(
        None,
        "also stop once the result is known to within X points per deal, "
        "or to within a share X of the games",
        "X",
    )
    tolerance: Annotated[float, Gt(0)] | None = option(
        None,
        "test instead that A is no worse than B by more than X points per deal, "
        "or by more than a share X of the games",
        "X",
    )
    alpha: Annotated[float, Gt(0), Lt(1)] = option(
        0.05, "the chance of naming a winner between equals", "P"
    )

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        from tichu_sim.stats.sequential import LEAST_ALPHA

        two = tuple(filter(None, (self.a, self.b))) or self.strategies
        if len(two) != 2:
            raise InputError("a match needs two strategies, or a config that names two.")
        for key in ("precision", "tolerance"):
            if self.games and (getattr(self, key) or 0) >= 0.5:
                raise InputError(f"{key}: over games it is a share of the games, such as 0.02.")
        if self.alpha < LEAST_ALPHA:
            raise InputError(f"alpha: {self.alpha:g} is below the limit of {LEAST_ALPHA:g}.")
        settings = replace(self, a=None, b=None, strategies=two)
        return super(MatchSettings, settings).settled(chosen, written)


class Extension(Settings):
    """What is added to a tournament."""

    deals: Deals = option(None, "deals per pairing in all, as 50000, 50k or 1e6", "N")
    games: Games = option(None, "whole games per pairing in all", "N")
    add: tuple[Entry, ...] = option((), "strategies to enter", "A", **SEVERAL)
