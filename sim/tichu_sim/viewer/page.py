"""A deal's frames as one page that needs nothing else. Its script only displays them."""

import base64
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from tichu_sim.engine.state import SEATS
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.reports.cards import deck_html
from tichu_sim.reports.html import render
from tichu_sim.text import printable
from tichu_sim.viewer.frames import Frame, SeatFrame
from tichu_sim.viewer.notes import Note


def deal_page(
    named: NamedDeal,
    frames: Sequence[Frame],
    seat: int | None = None,
    links: Mapping[str, str] | None = None,
    notes: Mapping[int, Note] | None = None,
) -> str:
    """`seat` is the one that the frames were made for; `links` are relative paths by label.

    `notes` are by move. That of move 0 stands at the last step before the first move.
    """
    script = (files(__package__) / "templates/deal.js").read_text(encoding="utf-8")
    return render(
        __package__,
        "deal.html",
        named=named,
        seat=seat,
        links=links or {},
        deck=deck_html(),
        data=_data(named, frames, seat)
        | {"notes": {int(move): note.as_json() for move, note in (notes or {}).items()}},
        script=Markup(script),
        # The page lets this script run and no other, whatever a name may hold.
        script_digest=base64.b64encode(sha256(script.encode()).digest()).decode(),
    )


def _data(named: NamedDeal, frames: Sequence[Frame], seat: int | None) -> dict[str, Any]:
    # Most seats stay as they were from one frame to the next, so each state is written once.
    states: dict[SeatFrame, int] = {}
    shown = [
        {
            "kind": frame.kind,
            "seat": frame.seat,
            "move": frame.move,
            "caption": _caption(named, frame),
            "seats": [states.setdefault(state, len(states)) for state in frame.seats],
            "trick": frame.trick,
            "trick_points": frame.trick_points,
            "wish": frame.wish,
            "points": frame.points,
            "score_lines": frame.score_lines,
        }
        for frame in frames
    ]
    return {
        "seat": seat,
        "names": [printable(name) for name in named.names],
        "labels": [named.who(one) for one in range(SEATS)],
        "states": [state._asdict() for state in states],
        "frames": shown,
    }


def _caption(named: NamedDeal, frame: Frame) -> str:
    if frame.seat is None:
        return frame.text
    remark = f" ({frame.remark})" if frame.remark else ""
    return f"{named.who(frame.seat)} {frame.text}{remark}."
