"""Hands and moves as DataFrames, the same for a stored run and for people's logs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tichu_sim.engine.cards import DECK
from tichu_sim.engine.keys import PLAY_KINDS
from tichu_sim.engine.notation import format_cards
from tichu_sim.engine.rules import Rules, RulesLike, resolve_rules
from tichu_sim.engine.state import DEAL, SEATS
from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.logs.judging import judge_parcels
from tichu_sim.logs.log_files import Parcel, Unread, cut_logs
from tichu_sim.records.replay import pairings_of, replay_all
from tichu_sim.records.rows import HAND_COLUMNS, hand_rows, move_rows, write_cards_facts
from tichu_sim.records.vocabulary import (
    CARDS_FACTS,
    MISSING,
    SEAT_FACTS,
    WORDS,
    Type,
    any_of,
    needs_of,
)
from tichu_sim.runs.counts import MAX_COUNT, named_count
from tichu_sim.runs.folder import MANIFEST
from tichu_sim.runs.round_robin import read_round_robin
from tichu_sim.text import counted, notice, printable


@dataclass(frozen=True)
class _Part:
    """Some finished deals of one pairing or one file."""

    labels: dict[str, str]  # columns that tell it from other parts
    numbers: NDArray[np.int64]
    names: Sequence[Sequence[str]]  # by deal and seat
    deals: NDArray[Any]

    def __getitem__(self, some: slice) -> "_Part":
        return _Part(self.labels, self.numbers[some], self.names[some], self.deals[some])


class Records:
    """Deals as two DataFrames, read when first asked for. docs/questions.md has the columns."""

    def __init__(self, parts: Callable[[], Iterable[_Part]], labels: Sequence[str]) -> None:
        self._parts, self._labels = parts, labels

    @property
    def hands(self) -> pd.DataFrame:
        """A row for each seat of a deal."""
        return self._frames[0]

    @property
    def moves(self) -> pd.DataFrame:
        """A row for each play or pass."""
        return self._frames[1]

    def batches(self, deals: int | str = 10_000) -> Iterator["Records"]:
        """The same records, so many deals at a time. Only one batch is in memory."""
        size = named_count("deals", deals)

        def cut() -> Iterator[Records]:
            batch, room = list[_Part](), size
            for part in self._parts():
                while len(part.deals):
                    batch.append(part[:room])
                    part, room = part[room:], max(room - len(part.deals), 0)
                    if not room:
                        yield Records(batch.copy, self._labels)
                        batch, room = [], size
            yield from [Records(batch.copy, self._labels)] if batch else []

        return cut()

    @cached_property
    def _frames(self) -> list[pd.DataFrame]:
        nothing = _Part(
            dict.fromkeys(self._labels, ""), np.zeros(0, np.int64), [], np.zeros(0, DEAL)
        )
        pairs = [(_hands(part), _moves(part)) for part in self._parts()]
        return [
            _joined(parts)
            for parts in zip(*pairs or [(_hands(nothing), _moves(nothing))], strict=True)
        ]

    def __repr__(self) -> str:
        return "<Records, with the DataFrames hands and moves>"


def records(
    source: PathArgument | Iterable[PathArgument] | Any,
    *,
    limit: int | str | None = None,
    pairing: Sequence[str] | None = None,
    rules: RulesLike | None = None,
) -> Records:
    """The hands and moves of a tournament's or a match's folder or `Results`, or of logs.

    `limit` takes only the first so many deals, and `pairing` only those of two strategies of a
    run. `rules` judge logs, of which only the finished, legal deals count.
    """
    most = MAX_COUNT if limit is None else named_count("limit", limit)
    source = getattr(source, "folder", source)
    several = list(source) if isinstance(source, Iterable) and type(source) is not str else [source]
    if not all(isinstance(one, str | PathLike) and one for one in several):
        raise InputError(f"give a run's folder, its results, or logs, not {source!r:.60}.")
    paths = [Path(one).expanduser().absolute() for one in several]
    if any((path / MANIFEST).is_file() for path in paths):
        if len(paths) > 1:
            raise InputError("give one run at a time, and join their DataFrames with pd.concat.")
        if rules is not None:
            raise InputError(f"{source}: a run keeps its own rules. Leave the rules out.")
        pairings_of(read_round_robin(paths[0]), pairing)  # what is wrong is refused at once
        return Records(partial(_of_run, paths[0], pairing, most), ("a", "b"))
    if pairing is not None:
        raise InputError("logs have no pairings. Leave the pairing out.")
    cut_logs(paths)
    house_rules = None if rules is None else resolve_rules(rules)
    return Records(partial(_of_logs, paths, Path.cwd(), house_rules, most), ("file",))


def _of_run(folder: Path, names: Sequence[str] | None, most: int) -> Iterator[_Part]:
    run = read_round_robin(folder)
    for pairing in pairings_of(run, names):
        labels = dict(zip("ab", pairing.names, strict=True))
        for numbers, deals in replay_all(run, pairing, most) if most else ():
            most -= len(deals)
            yield _Part(labels, np.array(numbers), [pairing.names * 2] * len(deals), deals)


def _of_logs(paths: Sequence[Path], home: Path, rules: Rules | None, most: int) -> Iterator[_Part]:
    left_out = 0
    for found in cut_logs(paths):
        if isinstance(found, Unread):
            notice(found.message)
        elif isinstance(found, Parcel):
            judged = judge_parcels([found], rules)
            kept = np.flatnonzero(judged.is_finished)[:most]
            left_out, most = left_out + int((~judged.is_finished).sum()), most - len(kept)
            file = printable(found.file.removeprefix(f"{home}/"))
            names = [judged.names[index] for index in kept]
            yield _Part({"file": file}, judged.numbers[kept], names, judged.deals[kept])
        if not most:
            break
    if left_out:
        notice(f"Left out: {counted(left_out, 'deal')}, illegal or incomplete. `replay` says why.")


def _hands(part: _Part) -> dict[str, Any]:
    columns: dict[str, Any] = dict(
        zip(HAND_COLUMNS, hand_rows(part.deals, part.numbers).T, strict=True)
    )
    for name in columns:
        if (kind := SEAT_FACTS[name].type) is Type.CALL:
            columns[name] = pd.Categorical.from_codes(columns[name], pd.Index(WORDS[kind]))
        elif kind is Type.TRUTH:
            columns[name] = columns[name].astype(bool)
    columns["player"] = pd.Categorical([name for names in part.names for name in names])
    columns["call_move"] = _nullable(columns["call_move"])
    return _labelled(part, SEATS * len(part.deals)) | columns


def _moves(part: _Part) -> dict[str, Any]:
    rows = move_rows(part.deals, part.numbers)
    columns: dict[str, Any] = {name: rows[name].copy() for name in rows.dtype.names or ()}
    columns["kind"] = pd.Categorical.from_codes(columns["kind"], pd.Index(PLAY_KINDS))
    columns["taken_by"] = _nullable(columns["taken_by"])
    return _labelled(part, len(rows)) | columns


def _nullable(values: NDArray[Any]) -> Any:
    return pd.arrays.IntegerArray(values.astype(np.int16), values == MISSING)


def _labelled(part: _Part, rows: int) -> dict[str, Any]:
    same = np.zeros(rows, np.int8)
    return {
        key: pd.Categorical.from_codes(same, pd.Index([one])) for key, one in part.labels.items()
    }


def _joined(parts: Sequence[dict[str, Any]]) -> pd.DataFrame:
    def column(pieces: list[Any]) -> Any:
        if isinstance(pieces[0], pd.Categorical):
            return pd.api.types.union_categoricals(
                [one for one in pieces if len(one)] or pieces[:1]
            )
        return pd.concat(map(pd.Series, pieces), ignore_index=True)

    return pd.DataFrame({name: column([part[name] for part in parts]) for name in parts[0]})


@pd.api.extensions.register_series_accessor("cards")
class CardsAccessor:
    """`column.cards`: what a condition can ask of a set of cards, for a whole column of them."""

    def __init__(self, column: "pd.Series[int]") -> None:
        if not pd.api.types.is_integer_dtype(column):
            raise AttributeError(f"sets of cards are ints, and this column holds {column.dtype}.")
        if column.hasnans or not column.between(0, DECK).all():
            raise InputError("this column holds values that are no sets of cards.")
        self._index = column.index
        self._cards: NDArray[Any] = column.to_numpy(np.int64, copy=True)

    def has(self, cards: str) -> "pd.Series[bool]":
        """Whether it holds all of them, as in `has("Dragon A A")`."""
        enough = [np.bitwise_count(self._cards & some) >= least for some, least in needs_of(cards)]
        return pd.Series(np.all(enough, axis=0), self._index, dtype=bool)

    def count(self, cards: str) -> "pd.Series[int]":
        """How many of them it holds, as in `count("A Dragon")`."""
        return pd.Series(np.bitwise_count(self._cards & any_of(cards)), self._index, np.int64)

    @property
    def text(self) -> "pd.Series[str]":
        distinct, places = np.unique(self._cards, return_inverse=True)
        return pd.Series(
            np.array([format_cards(one) for one in distinct], object)[places], self._index
        )

    def __getattr__(self, fact: str) -> "pd.Series[int]":
        if fact not in CARDS_FACTS:
            raise AttributeError(
                f"cards have has, count, text and {', '.join(CARDS_FACTS)}: no {fact}."
            )
        values = np.empty_like(self._cards)
        write_cards_facts(self._cards, CARDS_FACTS.index(fact), values)
        return pd.Series(values, self._index)
