"""Which of a review's measured costs are mistakes, and the tables that list them."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from tichu_sim.reports import style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Table, plus_minus
from tichu_sim.reports.page import Alert, Block, Figures, Findings, Page, Picture, Section, Text
from tichu_sim.runs.result import status_alerts
from tichu_sim.studies.analyze.page import LONGEST_LABEL, MOST_ROWS_DRAWN
from tichu_sim.studies.review.summary import Summary
from tichu_sim.text import counted

_PLAIN = ("deal", "move", "seat", "player", "decision", "hand", "on", "played", "alternative")
_VERDICTS, _COSTS = ("mistake", "disputed"), ("cost", "game_cost", "second_cost")
KINDS = dict.fromkeys(_VERDICTS, "bool") | dict.fromkeys(
    flatten(dict.fromkeys(_COSTS), _COSTS), "float64"
)
COLUMNS = (*_PLAIN, *KINDS)


def flat_rows(summary: Summary) -> list[dict[str, Any]]:
    return [
        flatten(
            row | {"second_cost": row["second"] and row["second"]["cost"]},
            _COSTS,
            (*_PLAIN, *_VERDICTS),
        )
        for row in summary["decisions"]
    ]


def page(summary: Summary) -> Page:
    players, strategy = summary["players"], summary["strategy"]
    deals = len({row["deal"] for row in summary["decisions"]})
    decisions = counted(len(summary["decisions"]), "decision")
    skipped = [f"Deal {one['deal']} was left out: {one['reason']}" for one in summary["skipped"]]
    method = (
        f"In {summary['comparisons']:,} of the {decisions} an alternative looked better "
        f"at first, and its gain was measured on {summary['deals']:,} fresh layouts of the cards "
        "that the player could not see. The intervals of these costs are wide enough to hold all "
        "together with a chance of 95%. A cost is in points of the deal, whatever the game's "
        f"score. A choice that is only good with better play than {strategy}'s afterwards counts "
        "as a mistake too."
    )
    faultless = [
        f"{one['name']}: no mistake was confirmed in {counted(one['decisions'], 'decision')}."
        for one in players
        if not one["mistakes"]
    ]
    blocks: list[Block] = [
        Text(
            f"{summary['log']}: {decisions} in {counted(deals, 'deal')}, judged by playing on with "
            f"{strategy} in all seats."
        ),
        *map(Alert, skipped),
        *status_alerts(summary),
        Findings(faultless),
        Picture("mistakes"),
        *(_table(one) for one in players if one["mistakes"]),
        Section("Method", [Text(method, "note")]),
    ]
    rows = {"decisions": flat_rows(summary)}
    return Page(f"Review of {summary['log']}", blocks, rows, partial(draw, summary))


def draw(summary: Summary) -> Figures:
    rows = [row for player in summary["players"] for row in player["costliest"]][:MOST_ROWS_DRAWN]
    if not rows:
        return {"mistakes": None}
    labels = (f"{r['player']}, deal {r['deal']}, move {r['move']}: {r['played']}" for r in rows)
    figure = style.ladder(
        "Each player's costliest mistakes",
        f"Judged with {summary['strategy']}. The intervals hold together with a chance of 95%.",
        style.plot_labels(labels, LONGEST_LABEL),
        [row["cost"] for row in rows],
        "Points lost",
    )
    return {"mistakes": figure}


def _table(player: Mapping[str, Any]) -> Table:
    rows = player["costliest"]
    played = [row["played"] + (f" on {row['on']}" if _follows(row) else "") for row in rows]
    return Table(
        f"{player['name']}: {counted(player['mistakes'], 'mistake')} in "
        f"{counted(player['decisions'], 'decision')}",
        [
            *(Column(key, [str(row[key]) for row in rows]) for key in ("deal", "move", "seat")),
            Column("decision", [row["decision"] for row in rows], is_text=True),
            Column("played", played, is_text=True),
            Column("better", [row["alternative"] for row in rows], is_text=True),
            Column("cost", plus_minus(row["cost"] for row in rows)),
        ],
        " ".join(_notes(player)),
    )


def _notes(player: Mapping[str, Any]) -> Iterator[str]:
    listed = player["costliest"]
    kinds = {row["decision"] for row in listed}
    if player["mistakes"] > len(listed):
        yield f"The {len(listed)} costliest. tables/decisions.csv has all, with the hands."
    if "exchange" in kinds:
        yield "Gifts go to the next seat, the partner and the previous seat."
    if "bomb" in kinds:
        yield "A bomb's chance came just before that move: analyze it with --decide bomb."


def _follows(row: Mapping[str, Any]) -> bool:
    return bool(row["on"]) and row["decision"] in ("play", "bomb")
