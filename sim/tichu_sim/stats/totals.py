"""Integer sums over swapped pairs: all that the statistics need to know of a pairing's rows.

Sums of integers are exact, so totals do not depend on how the rows were cut into chunks. Each sum
is kept in buckets by pair number: every pairing of a run plays the same cards, so a bucket holds
the same cards in all of them, and different buckets are independent.
"""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.rows import A_WON, CAPPED, GAME_GOES_ON, GRAND_CALL, TICHU_CALL
from tichu_sim.errors import InputError

Array: TypeAlias = NDArray[Any]

BUCKETS = 256
SWINGS_KEPT = 5
TEAMS = ("a", "b")

# Wins are counted in halves: 2 for a win, 1 for a tied deal or a capped game. A name with a star
# is a product taken pair by pair. A deal's margin is at most 800 and a game has at most 10,000
# deals, so an int64 bucket holds the squares of 10**11 deals in the longest games, 10**15 outside.
SUMS = (
    *("pairs", "deals", "games", "capped", "margin", "deal_halves", "game_halves"),
    *("deals*deals", "margin*margin", "margin*deals", "deal_halves*deal_halves"),
    *("deal_halves*deals", "game_halves*game_halves", "deal_margin_squared"),
    *("a_tichu", "a_tichu_made", "a_grand", "a_grand_made", "a_double_wins"),
    *("b_tichu", "b_tichu_made", "b_grand", "b_grand_made", "b_double_wins"),
)

# Stored: this header, then zlib of a line with the sums' names and of little-endian int64s: those
# sums by bucket, then the swings. A name keeps its meaning for ever, but not its place in SUMS.
_HEADER = struct.Struct("<4sH")
_MAGIC = b"TSTO"
FORMAT_VERSION = 2
# Format 1 has no such line.
_NAMES_IN_FORMAT_1 = (
    b"pairs deals games capped margin deal_halves game_halves deals*deals margin*margin "
    b"margin*deals deal_halves*deal_halves deal_halves*deals game_halves*game_halves "
    b"deal_margin_squared a_tichu a_tichu_made a_grand a_grand_made a_double_wins "
    b"b_tichu b_tichu_made b_grand b_grand_made b_double_wins\n"
)

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class UnknownSum(LookupError):
    """Some of the deals were stored before this sum was kept."""


def none_if_unknown(
    statistic: Callable[_Arguments, _Result],
) -> Callable[_Arguments, _Result | None]:
    """Make a statistic None wherever a sum that it reads is unknown."""

    @wraps(statistic)
    def guarded(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result | None:
        try:
            return statistic(*arguments, **options)
        except UnknownSum:
            return None

    return guarded


class Swing(NamedTuple):
    """Two deals with the same cards in the other team's hands, and a's margin in each."""

    deal: int
    twin: int
    margin: int
    twin_margin: int

    @property
    def points(self) -> int:
        """How much better the same cards did for a than for b."""
        return self.margin + self.twin_margin


@dataclass(frozen=True, eq=False, repr=False)
class Totals:
    """The sums of one pairing. Add them with `+`, in any order."""

    sums: NDArray[np.int64]  # [index in SUMS, bucket]
    swings: tuple[Swing, ...]  # the largest first
    unknown: frozenset[str] = frozenset()  # the sums that some of the deals lack

    @classmethod
    def empty(cls) -> "Totals":
        return cls(np.zeros((len(SUMS), BUCKETS), np.int64), ())

    @classmethod
    def from_rows(cls, rows: Array) -> "Totals":
        """Sum up a ROW array of whole swapped pairs, of deals or of games, in playing order."""
        sums = cls.empty().sums
        if len(rows) == 0:
            return cls(sums, ())
        layout = _GamePairs(rows) if rows["game"][0] >= 0 else _DealPairs(rows)
        margin = rows["score"][:, 0].astype(np.int32) - rows["score"][:, 1]
        bucket = layout.numbers & (BUCKETS - 1)
        for name, values in _values_by_pair(rows, margin, layout):
            np.add.at(sums[SUMS.index(name)], bucket, values)
        return cls(sums, _largest_swings(rows["deal"], margin, *layout.twins()))

    def __add__(self, other: "Totals") -> "Totals":
        if self.pairs and other.pairs and bool(self.games) != bool(other.games):
            raise ValueError("totals of single deals and of whole games cannot be added")
        swings = _keep_largest(self.swings + other.swings)
        return Totals(self.sums + other.sums, swings, self.unknown | other.unknown)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Totals):
            return NotImplemented
        return self._contents() == other._contents()

    def __repr__(self) -> str:
        return f"<Totals of {self.deals:,} deals in {self.pairs:,} swapped pairs>"

    def __getitem__(self, name: str) -> int:
        """One of SUMS over all buckets, as a Python int so that products of sums stay exact."""
        return sum(self.by_bucket(name).tolist())

    def by_bucket(self, name: str) -> NDArray[np.int64]:
        if name in self.unknown:
            raise UnknownSum(name)
        buckets: NDArray[np.int64] = self.sums[SUMS.index(name)]
        return buckets

    @property
    def pairs(self) -> int:
        return self["pairs"]

    @property
    def deals(self) -> int:
        return self["deals"]

    @property
    def games(self) -> int:
        return self["games"]

    def to_bytes(self) -> bytes:
        return _HEADER.pack(_MAGIC, FORMAT_VERSION) + zlib.compress(self._contents(), 1)

    def _contents(self) -> bytes:
        known = {name: row for row, name in enumerate(SUMS) if name not in self.unknown}
        numbers = np.append(self.sums[list(known.values())], np.array(self.swings, np.int64))
        return " ".join(known).encode() + b"\n" + numbers.astype("<i8").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Totals":
        """Read what `to_bytes` wrote. Raises InputError if it is damaged or of a newer format."""
        if len(data) < _HEADER.size or not data.startswith(_MAGIC):
            raise InputError("these are not stored totals.")
        _, version = _HEADER.unpack_from(data)
        if not 1 <= version <= FORMAT_VERSION:
            raise InputError(
                f"these totals have format {version}, and this tichu-sim reads format "
                f"{FORMAT_VERSION}. Upgrade tichu-sim."
            )
        try:
            contents = zlib.decompress(data[_HEADER.size :])
            return cls._from_contents(_NAMES_IN_FORMAT_1 + contents if version == 1 else contents)
        except (zlib.error, ValueError, IndexError) as error:
            raise InputError(f"the stored totals are damaged ({error}).") from error

    @classmethod
    def _from_contents(cls, contents: bytes) -> "Totals":
        line, numbers = contents.split(b"\n", 1)
        rows = {name: row for row, name in enumerate(line.decode().split())}
        sums, swings = np.split(np.frombuffer(numbers, "<i8"), [len(rows) * BUCKETS])
        return cls(
            # An unknown sum's row is never read, so any will do.
            sums.reshape(len(rows), BUCKETS)[[rows.get(name, 0) for name in SUMS]],
            tuple(Swing(*swing) for swing in swings.reshape(-1, len(Swing._fields)).tolist()),
            frozenset(SUMS).difference(rows),
        )


class _DealPairs:
    """Where the swapped pairs lie in rows of single deals."""

    def __init__(self, rows: Array) -> None:
        self.numbers = _pair_numbers(rows["deal"], "deals")

    def add_up(self, by_row: Array) -> Array:
        by_pair: Array = np.add(by_row[0::2], by_row[1::2], dtype=np.int64)
        return by_pair

    def twins(self) -> tuple[Array, Array]:
        first = np.arange(0, 2 * len(self.numbers), 2)
        return first, first + 1


class _GamePairs:
    """Where the swapped pairs lie in rows of whole games."""

    def __init__(self, rows: Array) -> None:
        self.starts = np.flatnonzero(np.diff(rows["game"], prepend=-1))
        self.lengths = np.diff(self.starts, append=len(rows))
        self.numbers = _pair_numbers(rows["game"][self.starts], "games")
        self.ends = rows["game_end"][self.starts + self.lengths - 1]
        if (self.ends == GAME_GOES_ON).any():
            raise ValueError("the rows hold a game that has not ended")

    def add_up(self, by_row: Array) -> Array:
        by_pair: Array = np.add.reduceat(by_row, self.starts[0::2], dtype=np.int64)
        return by_pair

    def twins(self) -> tuple[Array, Array]:
        """The rows that have the same cards: deal for deal, as far as the shorter game goes."""
        shared = np.minimum(self.lengths[0::2], self.lengths[1::2])
        within_game = np.arange(shared.sum()) - np.repeat(shared.cumsum() - shared, shared)
        first = np.repeat(self.starts[0::2], shared) + within_game
        return first, np.repeat(self.starts[1::2], shared) + within_game

    def count_ends(self, end: int) -> Array:
        by_pair: Array = (self.ends == end).reshape(-1, 2).sum(axis=1)
        return by_pair


def _pair_numbers(numbers: Array, what: str) -> Array:
    first, second = numbers[0::2].copy(), numbers[1::2]
    if (first & 1).any() or not np.array_equal(first + 1, second):
        raise ValueError(f"the rows are not whole swapped pairs of {what}")
    return first >> 1


def _values_by_pair(
    rows: Array, margin: Array, layout: _DealPairs | _GamePairs
) -> Iterator[tuple[str, Array]]:
    values = {
        "pairs": np.ones(len(layout.numbers), np.int64),
        "deals": layout.add_up(np.ones(len(rows), np.int8)),
        "margin": layout.add_up(margin),
        "deal_halves": layout.add_up(np.sign(margin) + 1),
        "deal_margin_squared": layout.add_up(margin * margin),
    }
    if isinstance(layout, _GamePairs):
        values["games"] = 2 * values["pairs"]
        values["capped"] = layout.count_ends(CAPPED)
        values["game_halves"] = 2 * layout.count_ends(A_WON) + values["capped"]
    yield from values.items()
    for name in SUMS:
        left, _, right = name.partition("*")
        if left in values and right in values:
            yield name, values[left] * values[right]
    for team in range(2):
        for name, by_row in _team_counts(rows, team):
            yield f"{TEAMS[team]}_{name}", layout.add_up(by_row)


def _team_counts(rows: Array, team: int) -> Iterator[tuple[str, Array]]:
    # Copies, because NumPy is many times quicker on adjacent bytes than on a column of records.
    calls = np.stack([rows["call"][:, seat] for seat in (team, team + 2)])
    made = np.stack([rows["made"][:, seat] for seat in (team, team + 2)])
    for name, kind in (("tichu", TICHU_CALL), ("grand", GRAND_CALL)):
        called = calls == kind
        yield name, called.sum(axis=0, dtype=np.int8)
        yield f"{name}_made", (called & made).sum(axis=0, dtype=np.int8)
    yield "double_wins", rows["double_win"][:, team]


def _largest_swings(numbers: Array, margin: Array, first: Array, twin: Array) -> tuple[Swing, ...]:
    size = np.abs(margin[first] + margin[twin])
    cut = max(len(size) - SWINGS_KEPT, 0)
    least = max(np.partition(size, cut)[cut], 1)
    first, twin, size = (column[size >= least] for column in (first, twin, size))
    best = np.lexsort((numbers[first], -size))[:SWINGS_KEPT]
    return tuple(
        Swing(int(numbers[one]), int(numbers[other]), int(margin[one]), int(margin[other]))
        for one, other in zip(first[best], twin[best], strict=True)
    )


def _keep_largest(swings: Iterable[Swing]) -> tuple[Swing, ...]:
    """Ties go to the earlier deal, so that the order of adding does not matter."""
    return tuple(sorted(swings, key=lambda swing: (-abs(swing.points), swing))[:SWINGS_KEPT])
