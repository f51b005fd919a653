"""A deal's frames as one page that needs nothing else. Its script only displays them."""

import base64
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from tichu_sim.engine.state import SEATS
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.reports.html import deck_html, render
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
    data = drawn(named, frames) | {
        "seat": seat,
        "notes": {int(move): note.as_json() for move, note in (notes or {}).items()},
    }
    context = {"named": named, "seat": seat, "links": links or {}, "data": data}
    templates = ("deal.html", "deal.css", "deal.js")
    return page_with_table(__package__, templates, [named.team(0), named.team(1)], **context)


def page_with_table(
    package: str, templates: Sequence[str], teams: Sequence[str], **context: Any
) -> str:
    """A package's page, with its styles and scripts after those that draw the table."""
    page, *own = templates
    parts = [(__package__, "table.css"), (__package__, "table.js"), *((package, n) for n in own)]

    def joined(suffix: str) -> Markup:
        paths = (files(home) / "templates" / name for home, name in parts if name.endswith(suffix))
        return Markup("\n".join(path.read_text("utf-8") for path in paths))

    script = joined("js")
    return render(
        package,
        page,
        deck=deck_html(),
        felt=Markup(render(__package__, "felt.html", teams=teams)),
        style=joined("css"),
        script=script,
        # The page lets this script run and no other, whatever a name may hold.
        script_digest=base64.b64encode(sha256(script.encode()).digest()).decode(),
        **context,
    )


def drawn(named: NamedDeal, frames: Sequence[Frame]) -> dict[str, Any]:
    """What table.js draws from."""
    # Most seats stay as they were from one frame to the next, so each state is written once.
    states: dict[SeatFrame, int] = {}
    shown = [
        {
            "kind": frame.kind,
            "seat": frame.seat,
            "move": frame.move,
            "caption": caption(named, frame),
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
        "marks": list(range(SEATS)),
        "teams": ["0 & 2", "1 & 3"],
        "names": [printable(name) for name in named.names],
        "labels": [named.who(one) for one in range(SEATS)],
        "states": [state._asdict() for state in states],
        "frames": shown,
    }


def caption(named: NamedDeal, frame: Frame) -> str:
    if frame.seat is None:
        return frame.text
    remark = f" ({frame.remark})" if frame.remark else ""
    return f"{named.who(frame.seat)} {frame.text}{remark}. {frame.why}".rstrip()
