"""The settings of a review: docs/analysis.md describes each option."""

from typing import Annotated

from tichu_sim.runs.schema import Count, whole_number
from tichu_sim.runs.settings import option
from tichu_sim.studies.analyze.settings import FileName, PlayoutSettings

LEAST_LAYOUTS = 100  # with fewer, Student's t is not to be trusted as far out as is needed here


class ReviewSettings(PlayoutSettings):
    """List each player's costliest decisions in a logged game.

    Every decision with a choice is tried on layouts of the cards that the player
    could not see. A mistake is reported only if a fresh sample confirms it.

    Example:
      tichu-sim review game.tch --player Anna
    """

    KIND = "review"
    POSITIONAL = REQUIRED = ("log",)

    log: FileName | None = option(None, "a BrettspielWelt log", "FILE")
    deal: Count | None = option(None, "only this deal, counted from 1", "N")
    player: str | None = option(None, "only this player's decisions", "NAME")
    deals: Annotated[int, whole_number(LEAST_LAYOUTS, 1_000_000)] = option(
        2000, "layouts that confirm a mistake", "N"
    )

    @property
    def unit(self) -> str:
        return "decisions"
