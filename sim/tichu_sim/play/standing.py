"""How the person stands: in the game, and against a bot that played the same cards."""

import math
from collections.abc import Sequence

from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rows import A_WON, GAME_GOES_ON
from tichu_sim.engine.scoring import game_result
from tichu_sim.play.folder import SavedDeal
from tichu_sim.reports import display
from tichu_sim.stats.estimates import ALPHA
from tichu_sim.stats.sequential import mixture_boundary
from tichu_sim.studies.playouts.comparing import BY_POINTS, Mean
from tichu_sim.text import counted, printable

_MIXTURE = 10  # deals: a verdict comes most readily near ten times as many


def game_score(deal: SavedDeal) -> tuple[int, int]:
    """With this deal's score, once it has one."""
    before = deal.start.record.game_score or (0, 0)
    gained = (deal.record and deal.record.score) or (0, 0)
    return before[0] + gained[0], before[1] + gained[1]


def winner(deal: SavedDeal) -> int | None:
    """The team that has won the game with this deal."""
    result = game_result(*game_score(deal), deal.start.record.rules.target_score)
    return None if result == GAME_GOES_ON else int(result != A_WON)


def lead_over_bot(deal: SavedDeal) -> int | None:
    return _margin(deal.record) - _margin(deal.twin) if deal.record and deal.twin else None


def _margin(record: DealRecord) -> int:
    assert record.score is not None
    return record.score[0] - record.score[1]


def tally(deals: Sequence[SavedDeal]) -> str:
    compared = [(deal, lead) for deal in deals if (lead := lead_over_bot(deal)) is not None]
    if not compared:
        return "After each deal, a bot plays your cards too, so that luck can be taken out."
    leads = [lead for _, lead in compared]
    bots = " and ".join(dict.fromkeys(printable(deal.bots[1]) for deal, _ in compared))
    hinted = sum(deal.has_hints for deal, _ in compared)
    over = counted(len(leads), "deal") + (f", {hinted} with hints" if hinted else "")
    opening = f"You against {bots} on the same cards:"
    if len(leads) == 1:
        return f"{opening} {leads[0]:+} points ({over}). That is too few to tell."
    amount = display.points(Mean.of(leads).estimate(BY_POINTS).to_json())
    return f"{opening} {amount} points a deal ({over}). {verdict(leads)}"


def verdict(leads: Sequence[int]) -> str:
    """It is read after every deal, so it needs more than an interval that is right once."""
    mean, boundary = Mean.of(leads), mixture_boundary(len(leads), _MIXTURE, ALPHA)
    if side := mean.estimate(BY_POINTS, math.erfc(boundary / math.sqrt(2))).side_of(0):
        return "You play better." if side > 0 else "The bot plays better."
    if side := mean.estimate(BY_POINTS).side_of(0):
        return f"You are {'ahead' if side > 0 else 'behind'}, but that may still be luck."
    return "Too close to tell."
