"""The settings of a review: docs/review.md describes each option."""

from typing import Annotated

from tichu_sim.runs.schema import whole_number
from tichu_sim.runs.settings import SWITCH, option
from tichu_sim.studies.playouts.settings import DealNumber, FileName, PlayoutSettings

LEAST_LAYOUTS = 100  # with fewer, Student's t is not to be trusted as far out as is needed here
MAX_DEALS, RUN_DEALS = 200, 10


class ReviewSettings(PlayoutSettings):
    """Find each player's mistakes in a game, and tell luck from skill.

    Every decision with a choice is tried on layouts of the cards that the player
    could not see. A mistake is one that two strategies both confirm.

    Examples:
      tichu-sim review game.tch --player Anna
      tichu-sim review results/round-robin --pairing caller greedy
    """

    KIND = "review"
    POSITIONAL = REQUIRED = ("log",)
    RIVALS = (*PlayoutSettings.RIVALS, ("deal", "limit"))

    log: FileName | None = option(None, "a BrettspielWelt log, or a run's folder", "FILE")
    deal: DealNumber | None = option(None, "only this deal, numbered as for `show`", "N")
    limit: Annotated[int, whole_number(1, MAX_DEALS)] | None = option(
        None,
        f"only the first deals (default: all of a log; a run's first game, or {RUN_DEALS})",
        "N",
    )
    pairing: tuple[str, str] | None = option(None, "if the run has several", ("A", "B"), nargs=2)
    player: str | None = option(None, "only this player's decisions", "NAME")
    single_deals: bool = option(False, "the deals are no game, so follow no score", **SWITCH)
    least_cost: Annotated[int, whole_number(0, 1000)] = option(
        20, "points that a mistake must cost; for a call, tenths of a percent of the game", "N"
    )
    deals: Annotated[int, whole_number(LEAST_LAYOUTS, 1_000_000)] = option(
        1000, "layouts that confirm a mistake", "N"
    )

    @property
    def unit(self) -> str:
        return "verdicts"
