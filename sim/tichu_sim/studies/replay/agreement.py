"""How often strategies pick the plays that were made in logged deals."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import state
from tichu_sim.engine.position import DealRecord
from tichu_sim.logs.replayer import ReplayedDeal
from tichu_sim.plugins.seating import Player
from tichu_sim.runs.driver import pool_for
from tichu_sim.runs.entries import Entry, LoneEntry, labelled
from tichu_sim.runs.settings import Settings, read_settings
from tichu_sim.stats.estimates import grouped_proportion, to_json
from tichu_sim.studies.playouts.choices import Choice, card_words, legal_choices
from tichu_sim.studies.playouts.decision_points import decision_points
from tichu_sim.studies.playouts.jobs import SamplingJob
from tichu_sim.studies.playouts.sampling import own_play, seed_for
from tichu_sim.text import notice
from tichu_sim.workers.jobs import Fault, Heartbeat, Series
from tichu_sim.workers.pool import Pool

# A deal's counts are indexed [LEADS or FOLLOWS, AGREED or ASKED].
LEADS, FOLLOWS = AGREED, ASKED = range(2)
_DEALS_AT_ONCE = 100  # logs are streamed, and only so many records are held


class AgreementSettings(Settings):
    PLAYS_HERE = True

    strategies: tuple[LoneEntry, ...] = ()


@dataclass(frozen=True)
class AgreementJob(SamplingJob[NDArray[np.int64]]):
    """Its one number is the deal."""

    record: DealRecord

    def run(
        self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int
    ) -> NDArray[np.int64]:
        counts = np.zeros((2, 2), np.int64)
        for point in decision_points(self.record):
            question = point.question
            if question.decision != state.PLAY:
                continue
            choices = legal_choices(question, point.chosen)
            if len(set(map(_without_suits, choices))) > 1:
                seed = seed_for(self.seed, point.move)
                own = own_play(question, players[0], seed, heartbeat)
                agrees = _without_suits(own) == _without_suits(point.chosen)
                counts[FOLLOWS if question.table.now.top else LEADS] += agrees, 1
        return counts


def _without_suits(play: Choice) -> tuple[int, str]:
    return play.key, card_words(play.answer, suits=False)


@dataclass
class _Candidate:
    entry: Entry
    fault: dict[str, Any] | None = None
    counts: list[NDArray[np.int64]] = field(default_factory=list)

    def ask(self, deals: Sequence[tuple[ReplayedDeal, int]], pool: Pool) -> None:
        """Count its agreement in some deals, each with its seed."""
        places, series = {}, []
        for index, (deal, seed) in enumerate(deals):
            assert deal.record is not None
            name = f"{self.entry.name}, deal {index}"
            places[name] = f"deal {deal.logged.number} of {deal.logged.file}"
            series.append(Series(name, AgreementJob(self.entry.spec, seed, deal.record), 1, step=1))
        try:
            found = {chunk.series.name: chunk.value for chunk in pool.run(series, counted=False)}
            self.counts += [found[name] for name in places]
        except Fault as fault:
            self.fault, self.counts = _told(fault, f"in {places[fault.series]},"), []

    def to_json(self) -> dict[str, Any]:
        counts = np.array(self.counts, np.int64).reshape(-1, 2, 2)
        kinds = {"plays": counts.sum(axis=1), "leads": counts[:, LEADS]}
        kinds["follows"] = counts[:, FOLLOWS]
        row: dict[str, Any] = {"name": self.entry.name, "fault": self.fault}
        for kind, by_deal in kinds.items():
            row[kind] = int(by_deal[:, ASKED].sum())
            row[f"{kind}_agreed"] = to_json(
                grouped_proportion(by_deal[:, AGREED], by_deal[:, ASKED])
            )
        return row


def measure_agreement(
    deals: Iterable[ReplayedDeal], options: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """A row for each strategy. One that fails has its fault, and no figures."""
    settings = read_settings(AgreementSettings, None, options)
    with pool_for(settings, progress=False) as pool:  # the count of replayed deals is shown instead
        candidates, seeded = _loaded(settings.strategies, pool), _seeded(deals, settings.seed)
        while batch := list(islice(seeded, _DEALS_AT_ONCE)):
            for candidate in candidates:
                if candidate.fault is None:
                    candidate.ask(batch, pool)
    for one in candidates:
        if one.fault:
            notice(f"{one.entry.name} failed: {one.fault['reason']}.")
    return [candidate.to_json() for candidate in candidates]


def _loaded(entries: Sequence[Entry], pool: Pool) -> list[_Candidate]:
    specs = {f"strategies[{index}]": entry.spec for index, entry in enumerate(entries)}
    found = list(pool.inspect(specs).values())
    own_names = {
        entry.source: profile.name
        for entry, profile in zip(entries, found, strict=True)
        if not isinstance(profile, Fault)
    }
    return [
        _Candidate(entry, _told(profile, "it") if isinstance(profile, Fault) else None)
        for entry, profile in zip(labelled(entries, own_names), found, strict=True)
    ]


def _told(fault: Fault, opening: str) -> dict[str, Any]:
    return {"reason": f"{opening} {fault.reason}", "hook": fault.hook}


def _seeded(deals: Iterable[ReplayedDeal], seed: int) -> Iterator[tuple[ReplayedDeal, int]]:
    for index, deal in enumerate(deals):
        if deal.record is not None and deal.status != "illegal":
            yield deal, seed_for(seed, index)
