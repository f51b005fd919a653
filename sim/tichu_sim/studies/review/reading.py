"""The deals of a review, from a log or a run. They go into its manifest, so the source may go."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rows import GAME_GOES_ON
from tichu_sim.engine.scoring import game_result
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.logs.logged_deal import LoggedDeal
from tichu_sim.logs.one_log import deals_of, numbered_deal
from tichu_sim.logs.replayer import replay_deal
from tichu_sim.records.lookup import find_deal, is_run
from tichu_sim.studies.review.jobs import decisions_of
from tichu_sim.studies.review.settings import MAX_DEALS, RUN_DEALS, ReviewSettings


class _Deal(NamedTuple):
    number: int
    names: list[str]
    record: DealRecord


def read_deals(settings: ReviewSettings) -> dict[str, Any]:
    source, wanted = Path(settings.log or "").expanduser(), settings.player
    deals, skipped, everyone = [], list[dict[str, Any]](), set()
    is_a_run = is_run(source, settings.pairing, settings.rules)
    found = _in_run(source, settings) if is_a_run else _in_log(source, settings, skipped)
    for number, given, record in found:
        record = replace(record, game_score=None) if settings.single_deals else record
        everyone.update(names := _told_apart(given))
        seats = [
            seat
            for seat, both in enumerate(zip(names, given, strict=True))
            if not wanted or wanted.casefold() in map(str.casefold, both)
        ]
        count = len(decisions_of(record, tuple(seats)))
        facts = {"deal": number, "names": names, "seats": seats, "decisions": count}
        deals += [facts | {"record": asdict(record)}] if seats else []
    if not everyone:
        reason = skipped[0]["reason"] if skipped else "it holds no deals."
        raise InputError(f"{source}: no deal can be reviewed: {reason}")
    if not deals:
        hint = did_you_mean(str(wanted), sorted(everyone))
        raise InputError(f"{source}: has no player {wanted!r}. {hint}")
    return {"log": source.name or source.resolve().name, "deals": deals, "skipped": skipped}


def _told_apart(names: list[str]) -> list[str]:
    """A name that several seats share, or none at all, is completed by the seat's number."""
    told = [f"{name} (seat {s})" if names.count(name) > 1 else name for s, name in enumerate(names)]
    return [told[seat] if name else f"seat {seat}" for seat, name in enumerate(names)]


def _in_run(folder: Path, settings: ReviewSettings) -> Iterator[_Deal]:
    from tichu_sim.records.replay import only_pairing, replay_all
    from tichu_sim.runs.round_robin import read_round_robin

    if settings.deal is not None:
        named = find_deal(folder, settings.deal, pairing=settings.pairing)
        yield _Deal(settings.deal, list(named.names), named.record)
        return
    run = read_round_robin(folder)
    pairing = only_pairing(run, settings.pairing)
    one_game = run.settings.games and not settings.limit
    most = settings.limit or (MAX_DEALS if one_game else RUN_DEALS)
    for numbers, deals in replay_all(run, pairing, most):
        for number, deal in zip(numbers, deals, strict=True):
            if not one_game or number // DEALS_PER_GAME == numbers[0] // DEALS_PER_GAME:
                yield _Deal(number, list(pairing.names * 2), DealRecord.of(deal, pairing.job.rules))


def _in_log(log: Path, settings: ReviewSettings, skipped: list[dict[str, Any]]) -> Iterator[_Deal]:
    """The score is the one that the players saw. After a deal that has none, it is not known."""
    score: tuple[int, int] | None = (0, 0)
    for logged in _logged_deals(log, settings):
        replayed = replay_deal(logged, settings.rules)
        if settings.deal not in (None, logged.number):
            pass
        elif replayed.record is None or replayed.status == "illegal":
            reason = replayed.flaw.reason if replayed.flaw else replayed.status
            skipped.append({"deal": logged.number, "status": replayed.status, "reason": reason})
        else:
            yield _Deal(logged.number, replayed.names, replace(replayed.record, game_score=score))
        result = logged.score or replayed.score
        score = score and result and (score[0] + result[0], score[1] + result[1])
        if score and game_result(*score, replayed.rules.target_score) != GAME_GOES_ON:
            score = 0, 0


def _logged_deals(log: Path, settings: ReviewSettings) -> Iterator[LoggedDeal]:
    """Those to review, and those before them."""
    if settings.deal is not None:
        numbered_deal(log, settings.deal)  # refuses a number that the log lacks
        return islice(deals_of(log), settings.deal)
    deals = list(islice(deals_of(log), settings.limit or MAX_DEALS + 1))
    if len(deals) > MAX_DEALS:
        raise InputError(
            f"{log}: has more than the limit of {MAX_DEALS} deals. Give --deal or --limit."
        )
    return iter(deals)
