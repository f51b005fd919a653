"""What an analysis is asked, and how it is played: docs/analysis.md describes each option."""

from functools import partial
from typing import Annotated, Any

from tichu_sim.runs.schema import BY_NAME, Read, whole_number
from tichu_sim.runs.settings import SWITCH, option
from tichu_sim.studies.analyze import typed
from tichu_sim.studies.playouts.settings import DealNumber, FileName, PlayoutSettings
from tichu_sim.studies.shared_settings import Score

MAX_PLAYOUTS = 50_000_000  # their outcomes are held in memory
_DECISIONS = ("grand", "tichu", "exchange", "play", "bomb", "wish", "gift")
_MOST_MOVES = 10_000


def _by_seat(about: str, metavar: str) -> Any:
    return option({}, f"{about}; repeatable", metavar, action="append")


class AnalyzeSettings(PlayoutSettings):
    """Advise on a hand or a position, by playing every choice out many times.

    Give 8 cards for Grand Tichu, or 14 for Tichu and the exchange. Or give a
    position file, or a log or a run with a deal and a move. Seats are named in the
    order of play: me, next, partner, previous. It plays in this process unless
    --workers or --address is given, and writes nothing without --out.

    Examples:
      tichu-sim analyze --hand "Dragon Phoenix A A Q 8 6 2"
      tichu-sim analyze --hand "Dr A K K 9 9 4 3" --score 650 0 --called next=grand
      tichu-sim analyze configs/position.toml
      tichu-sim analyze game.tch --deal 3 --move 17
    """

    KIND = "analyze"
    POSITIONAL = ("source",)
    PLAYS_HERE = True
    IS_ALWAYS_KEPT = False

    source: FileName | None = option(None, "a position (.toml), a log, or a run's folder", "FILE")
    hand: typed.CardsOrText | None = option(
        None, "8 or 14 cards; suits optional", "CARDS", nargs="+"
    )
    exchanged: bool = option(False, "the exchange is already over", **SWITCH)
    called: Annotated[dict[str, typed.Call], BY_NAME] = _by_seat(
        "a call that was heard, as partner=grand or next=tichu", "SEAT=CALL"
    )
    known: Annotated[dict[str, typed.CardsOrText], BY_NAME] = _by_seat(
        'cards of another seat, as partner="Dragon A"', "SEAT=CARDS"
    )
    score: Score | None = option(
        None, "the game's score: rank by the chance to win the game", ("OURS", "THEIRS"), nargs=2
    )
    deal: DealNumber | None = option(None, "of a log or a run: the deal's number", "N")
    move: Annotated[int, whole_number(0, _MOST_MOVES)] | None = option(
        None, "its plays and passes count, from 1", "N"
    )
    decide: Annotated[str, Read(partial(typed.one_of, _DECISIONS))] | None = option(
        None, "grand, exchange, tichu, bomb, wish or gift, instead of the move itself", "WHAT"
    )
    seat: Annotated[int, whole_number(0, 3)] | None = option(None, "whose decision, 0 to 3", "S")
    pairing: tuple[str, str] | None = option(None, "if the run has several", ("A", "B"), nargs=2)
    deals: Annotated[int, whole_number(2, MAX_PLAYOUTS)] | None = option(
        None, "layouts of the hidden cards (default: up to 3000)", "N"
    )
