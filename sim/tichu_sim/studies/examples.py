"""An example for a report: one deal, played as `usual` and with something else `tried`.

`compare` and `experiment` note them in their kernels, store them, and show them in the viewer.
"""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, TypedDict

from tichu_sim.engine import state
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import Rules
from tichu_sim.files import write_atomically
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import struct
from tichu_sim.records.facts import MOVE, table_fact
from tichu_sim.records.named_deal import NamedDeal, record_to_json

_FACTS, _LINES = ("deal", "seat", "move", "gain"), ("usual", "tried")
EXAMPLE = struct(*((key, state.INT) for key in _FACTS), *((key, state.DEAL) for key in _LINES))


class Example(TypedDict):
    deal: int
    seat: int  # with the move: where the two lines of play part
    move: int
    gain: int


@kernel
def move_of_decision(deal: Record) -> int:
    """As `analyze` counts: a wish or a gift belongs to the last move, all else to the next."""
    is_after = deal.decision == state.WISH or deal.decision == state.GIFT
    return table_fact(deal.table, deal.actor, MOVE) - is_after


def note_of(example: Record, rules: Rules) -> dict[str, Any]:
    """An `EXAMPLE` as a chunk stores it."""
    lines = {key: record_to_json(DealRecord.of(example[key], rules)) for key in _LINES}
    return {key: int(example[key]) for key in _FACTS} | lines


def example_in(note: Mapping[str, Any]) -> Example:
    return Example(deal=note["deal"], seat=note["seat"], move=note["move"], gain=note["gain"])


def where_lines_part(example: Example, decision: str) -> tuple[str, str]:
    """In words, and as the fragment that opens the viewer there."""
    words = f"at move {example['move']}" if example["move"] else "before the play"
    fragment = "step=0" if decision == "grand" else f"move={example['move']}"
    return f"seat {example['seat']} {words}", fragment


def write_twins(folder: Path, twins: Mapping[str, NamedDeal]) -> None:
    """Two deals by their paths, which lead from the report's folder into the same subfolder."""
    from tichu_sim.viewer.frames import frames_of  # workers need no viewer
    from tichu_sim.viewer.page import deal_page

    for (path, named), other in zip(twins.items(), reversed(list(twins)), strict=True):
        links = {"The other choice": PurePosixPath(other).name, "The report": "../report.html"}
        html = deal_page(named, frames_of(named), links=links)
        write_atomically(folder / path, html.encode(), sync=False)
