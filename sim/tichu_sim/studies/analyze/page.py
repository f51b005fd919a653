"""What an analysis says."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.notation import RANK_LETTERS
from tichu_sim.reports import display, style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Table, plus_minus
from tichu_sim.reports.page import Block, Figures, Findings, Page, Picture, Rows, Section, Text
from tichu_sim.runs.result import status_alerts
from tichu_sim.studies.analyze.summary import ESTIMATES, Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLAIN = ("choice", "verdict", "played", "deals")
MOST_ROWS_DRAWN, LONGEST_LABEL = 25, 64
_CALLS = {"grand": "Grand Tichu", "tichu": "Tichu"}
_FITS = {
    "strategy": "holds cards on which {strategy} would call too",
    "high_cards": "holds one of its strongest possible hands, for {strategy} would hardly call",
    "none": "holds any cards: too few layouts fit all the calls",
}


def page(summary: Summary) -> Page:
    blocks: list[Block] = [
        *map(Text, situation(summary["position"])),
        *status_alerts(summary),
        Findings([summary["advice"], *details(summary)]),
        Picture("choices"),
        Picture("exchanges"),
        *tables(summary),
        Section("Method", [Text(method(summary), "note")]),
    ]
    rows = {"choices": flat_rows(summary["choices"]), "exchanges": flat_rows(summary["exchanges"])}
    return Page("Analysis", blocks, rows, partial(draw, summary))


def draw(summary: Summary) -> Figures:
    return {
        "choices": _figure(summary, "choices", summary["choices"]),
        "exchanges": _figure(summary, "exchanges", summary["exchanges"]),
    }


def _figure(summary: Summary, what: str, ranked: Rows) -> "Figure | None":
    if not (rows := ranked[:MOST_ROWS_DRAWN]):
        return None
    is_game = summary["measure"] == "game_win"
    return style.ladder(
        f"The best {what}" if len(rows) < len(ranked) else f"The {what}, ranked",
        f"{summary['position']['hand']}. Played on by {summary['strategy']}; paired 95% intervals.",
        style.plot_labels(_names(rows), LONGEST_LABEL),
        [row[f"{summary['measure']}_behind"] or display.ZERO for row in rows],
        f"{'Percentage points of the game' if is_game else 'Points'} behind the best",
        scale=100 if is_game else 1,
    )


def _names(rows: Rows) -> list[str]:
    return [row["choice"] + " (played)" * row["played"] for row in rows]


def flat_rows(rows: Rows) -> Rows:
    return [flatten(row, ESTIMATES, PLAIN) for row in rows]


def details(summary: Summary) -> Iterator[str]:
    if summary["success"]:
        yield f"Chance of making the call: {display.percent(summary['success'])}."
    if summary["game_gain"] and summary["gain"]:
        yield f"In this deal's points, calling gains {display.points(summary['gain'])}."


def tables(summary: Summary) -> Iterator[Table]:
    if summary["choices"]:
        yield _table("Choices", "choice", summary["choices"], summary["measure"])
    if summary["exchanges"]:
        title = f"The best exchanges, on {summary['exchanges'][0]['deals']:,} layouts"
        title += ", if you have not called" if summary["choices"] else ""
        yield _table(title, "next / partner / previous", summary["exchanges"], summary["measure"])


def method(summary: Summary) -> str:
    if not summary["complete"]:
        return f"{summary['strategy']} is to play all seats on layouts of the hidden cards."
    return " ".join(_method(summary))


def situation(position: Mapping[str, Any]) -> Iterator[str]:
    if position["origin"]:
        yield position["origin"]
    yield f"Hand: {position['hand'] or 'empty'}"
    if position["trick"]:
        yield f"Trick: {', '.join(position['trick'])}"
    if position["wish"]:
        yield f"Wish: {RANK_LETTERS[position['wish'] - 2]}"
    if set(position["cards"].values()) not in ({8}, {14}) or position["trick"]:
        held = list(position["cards"].items())[1:]
        yield f"Cards held: {', '.join(f'{seat} {count}' for seat, count in held)}"
    if calls := position["calls"]:
        yield "Calls: " + ", ".join(f"{one['seat']} {_CALLS[one['call']]}" for one in calls)
    if position["score"]:
        yield "Score: {} to {}".format(*position["score"])


def _table(title: str, heading: str, rows: Rows, measure: str) -> Table:
    def figures(key: str, **form: bool) -> list[str]:
        return plus_minus((row[key] for row in rows), **form)

    columns = [
        Column(heading, _names(rows), is_text=True),
        Column("points", figures("points", signed=True)),
    ]
    is_game = measure == "game_win"
    if is_game:
        columns.append(Column("game won %", figures(measure, percent=True)))
    columns.append(Column("behind best", figures(f"{measure}_behind", percent=is_game)))
    columns.append(Column("", [row["verdict"] for row in rows], is_text=True))
    return Table(title, columns)


def _method(summary: Summary) -> Iterator[str]:
    strategy, position = summary["strategy"], summary["position"]
    yield f"{strategy} played all seats on {summary['deals']:,} layouts of the hidden cards."
    yield "Points are your team's minus the other's; ± or a range is a 95% interval."
    if position["score"]:
        yield "The rest of the game is drawn from its ordinary deals."
    for call in position["calls"]:
        if call["seat"] != "me":
            yield f"In every layout, {call['seat']} {_FITS[call['fit']].format(strategy=strategy)}."
    if position["unclaimed_points"]:
        yield f"Earlier tricks with {position['unclaimed_points']} points count for nobody."
