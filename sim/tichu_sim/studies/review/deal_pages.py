"""The viewer's page for each deal of a review, with the verdicts beside their moves."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from tichu_sim.engine.notation import parse_cards
from tichu_sim.engine.position import DealRecord
from tichu_sim.files import write_atomically
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.reports.files import REPORT
from tichu_sim.studies.playouts.positions import cards_in
from tichu_sim.studies.review.summary import Row, Summary, accusation, gravity
from tichu_sim.studies.review.wording import judgement, short_cost
from tichu_sim.viewer.notes import Note, RankedChoice


def path_of(deal: int) -> str:
    return f"deals/deal-{deal}.html"


def write_deal_pages(folder: Path, summary: Summary, records: Mapping[int, DealRecord]) -> None:
    from tichu_sim.viewer.frames import frames_of
    from tichu_sim.viewer.page import deal_page

    for deal in summary["scores"]:
        number = deal["deal"]
        # The viewer gives each seat's number itself.
        names = tuple(re.sub(r" \(seat \d\)$|^seat \d$", "", name) for name in deal["names"])
        named = NamedDeal(f"Deal {number} of {summary['log']}", records[number], names)
        rows = (row for row in summary["decisions"] if row["deal"] == number and row["position"])
        by_move = groupby(rows, key=lambda row: row["move"])
        notes = {move: _note(list(some), summary) for move, some in by_move}
        page = deal_page(named, frames_of(named), links={"The review": f"../{REPORT}"}, notes=notes)
        write_atomically(folder / path_of(number), page.encode(), sync=False)


def _note(rows: Sequence[Row], summary: Summary) -> Note:
    """Several decisions may belong to one move, such as all the exchanges."""
    rows = sorted(rows, key=lambda row: (row["disputed"], -gravity(row)))
    texts = (
        f"{'Mistake' if row['mistake'] else 'Disputed'}: {judgement(row, summary)}" for row in rows
    )
    choices = [
        RankedChoice(
            f"{row['player']}: " * (len(rows) > 1) + words,
            "0" if words == row["played"] else short_cost(accusation(row), words),
            0 if row["decision"] == "exchange" else parse_cards(" ".join(cards_in(words))),
            {accusation(row)["alternative"]: "advised", row["played"]: "played"}.get(words, ""),
        )
        for row in rows
        for words in (one["choice"] for one in accusation(row)["choices"])
    ]
    return Note(" ".join(texts), choices, "Gain")
