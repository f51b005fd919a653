"""The job that plays a pairing, and the Parquet file that each of its chunks becomes.

Workers import this, so it keeps clear of pandas: pyarrow's `array` and `table` would import it.
"""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tichu_sim.engine.rows import ROW
from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.stats.totals import TEAMS, Totals
from tichu_sim.workers.jobs import Chunk, Heartbeat, Job, Series, T

if TYPE_CHECKING:
    from tichu_sim.plugins.lineup import Lineup
    from tichu_sim.plugins.seating import Player

DEALS_AT_ONCE = 1 << 17
CALLS = ("none", "tichu", "grand")
GAME_ENDS = ("none", "a", "b", "capped")

_LARGEST_WITHOUT_ROWS = 1 << 24  # only the time that a chunk takes bounds it
_TOTALS_KEY = b"tichu_sim.totals"


def seats_of(a: Sequence[PlayerSpec], b: Sequence[PlayerSpec]) -> tuple[PlayerSpec, ...]:
    """Team a holds seats 0 and 2."""
    return a[0], b[0], a[1], b[1]


@dataclass(frozen=True)
class TeamsJob(Job[T]):
    """Its numbers are those of deals, or with `max_game_deals` of games."""

    seats: tuple[PlayerSpec, ...]
    rules: Rules
    seed: int
    max_game_deals: int | None

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return self.seats

    @property
    def at_once(self) -> int:
        """The deals or games whose rows may be in memory together."""
        if self.max_game_deals is None:
            return DEALS_AT_ONCE
        return 2 * min(4096, 8 * DEALS_AT_ONCE // self.max_game_deals)

    def warm_up(self) -> None:
        from tichu_sim.plugins.lineup import plain_lineup

        self.rows(plain_lineup(), 0, 1)

    def lineup(self, players: Sequence["Player"], heartbeat: Heartbeat) -> "Lineup":
        from tichu_sim.plugins.lineup import Lineup

        return Lineup(players, self.rules, self.seed, heartbeat)

    def rows(self, lineup: "Lineup", first: int, count: int) -> NDArray[Any]:
        """Play them. The fields are those of `engine.rows.ROW`."""
        if self.max_game_deals is None:
            return lineup.play_deals(first, count)
        return lineup.play_games(first, count, self.max_game_deals)


@dataclass(frozen=True)
class PairingJob(TeamsJob[bytes]):
    names: tuple[str, str]
    totals_only: bool

    def series(self, name: str, count: int, start: int = 0) -> Series[bytes]:
        largest = _LARGEST_WITHOUT_ROWS if self.totals_only else self.at_once
        return Series(name, self, start=start, stop=start + count, largest=largest)

    def run(
        self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int
    ) -> bytes:
        lineup = self.lineup(players, heartbeat)
        if not self.totals_only:
            rows = self.rows(lineup, first, count)
            return self.encode(rows, Totals.from_rows(rows))
        totals = Totals.empty()
        for start in range(first, first + count, self.at_once):
            rows = self.rows(lineup, start, min(self.at_once, first + count - start))
            totals += Totals.from_rows(rows)
        return self.encode(np.empty(0, ROW), totals)

    def encode(self, rows: NDArray[Any], totals: Totals) -> bytes:
        table = _table(rows, self.names, in_games=self.max_game_deals is not None)
        words = [one.name for one in table.schema if pa.types.is_dictionary(one.type)]
        numbers = [one.name for one in table.schema if pa.types.is_integer(one.type)]
        sink = pa.BufferOutputStream()
        with pq.ParquetWriter(
            sink,
            table.schema,
            compression="zstd",
            use_dictionary=words,
            column_encoding=dict.fromkeys(numbers, "DELTA_BINARY_PACKED"),
            write_statistics=False,
        ) as writer:
            writer.write_table(table)
            writer.add_key_value_metadata({_TOTALS_KEY: base64.b64encode(totals.to_bytes())})
        return bytes(sink.getvalue())


def _table(rows: NDArray[Any], names: Sequence[str], in_games: bool) -> pa.Table:
    same = np.zeros(len(rows), np.int8)
    columns = {team: _words(same, [name]) for team, name in zip(TEAMS, names, strict=True)}
    columns["deal"] = _numbers(rows["deal"])
    columns["pair"] = _numbers(rows["game" if in_games else "deal"] >> 1)
    if in_games:
        columns["game"] = _numbers(rows["game"])
        columns["game_end"] = _words(rows["game_end"], GAME_ENDS)
    for field in ("score", "double_win", "bombs"):
        columns |= {f"{field}_{t}": _numbers(rows[field][:, i]) for i, t in enumerate(TEAMS)}
    columns |= {f"call_{seat}": _words(rows["call"][:, seat], CALLS) for seat in range(4)}
    for field in ("made", "place"):
        columns |= {f"{field}_{seat}": _numbers(rows[field][:, seat]) for seat in range(4)}
    columns["turns"] = _numbers(rows["turns"])
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def empty_table(in_games: bool) -> pa.Table:
    return _table(np.empty(0, ROW), TEAMS, in_games)


def _numbers(column: NDArray[Any]) -> pa.Array:
    values = np.ascontiguousarray(column)
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else values
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(data)])


def _words(codes: NDArray[Any], words: Sequence[str]) -> pa.Array:
    encoded = [word.encode(errors="replace") for word in words]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    dictionary = pa.Array.from_buffers(pa.string(), len(words), buffers)
    return pa.DictionaryArray.from_arrays(_numbers(codes), dictionary, safe=False)


def totals_in(chunks: Iterable[Chunk[bytes]]) -> Totals:
    footers = (pq.read_metadata(pa.BufferReader(chunk.value)).metadata for chunk in chunks)
    parts = (Totals.from_bytes(base64.b64decode(footer[_TOTALS_KEY])) for footer in footers)
    return sum(parts, Totals.empty())


def table_in(chunk: bytes, columns: Sequence[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(chunk)).read(columns, use_threads=False)
