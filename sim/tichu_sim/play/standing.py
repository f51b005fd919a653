"""How the person stands: in the game, and against a bot that played the same cards."""

from collections.abc import Sequence

from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rows import A_WON, GAME_GOES_ON
from tichu_sim.engine.scoring import game_result
from tichu_sim.play.folder import SavedDeal
from tichu_sim.reports import display
from tichu_sim.studies.playouts.comparing import BY_POINTS, Mean
from tichu_sim.text import counted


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
    bots = " and ".join(dict.fromkeys(deal.bots[1] for deal, _ in compared))
    hinted = sum(deal.has_hints for deal, _ in compared)
    over = counted(len(leads), "deal") + (f", {hinted} with hints" if hinted else "")
    opening = f"You against {bots} on the same cards:"
    if len(leads) == 1:
        return f"{opening} {leads[0]:+} points ({over}). That is too few to tell."
    estimate = Mean.of(leads).estimate(BY_POINTS)
    verdict = ("The bot plays better.", "Too close to tell.", "You play better.")
    amount = display.points(estimate.to_json())
    return f"{opening} {amount} points a deal ({over}). {verdict[estimate.side_of(0) + 1]}"
