"""What a comparison says."""

from collections.abc import Iterator, Sequence
from functools import partial

from tichu_sim.reports import style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import ZERO, Column, Interval, Table, percent, plus_minus, points
from tichu_sim.reports.page import (
    Block,
    Figures,
    Findings,
    Link,
    Links,
    Page,
    Picture,
    Rows,
    Text,
    in_report,
)
from tichu_sim.runs.result import status_alerts
from tichu_sim.studies.compare.summary import Row, Summary
from tichu_sim.studies.examples import where_lines_part
from tichu_sim.text import counted, shorten

DECISIONS = {
    "grand": "the Grand Tichu calls",
    "tichu": "the Tichu calls",
    "exchange": "the exchange",
    "lead": "the leads",
    "follow": "the plays that follow",
    "bomb": "the bombs out of turn",
    "wish": "the wish",
    "gift": "the Dragon's gift",
}
_OVERRULED = (
    "Both strategies are asked at every decision, and only one is followed. A bot that keeps notes "
    "must learn what happened from its view, not from its own answers."
)


def path_of(kind: str, place: int, line: str) -> str:
    """Where the viewer shows the `usual` or the `tried` line of play, from the report's folder."""
    return f"examples/{kind}-{place + 1}-{line}.html"


def page(summary: Summary) -> Page:
    a, b, deals = summary["a"], summary["b"], counted(summary["deals"], "deal")
    overview = f"{a} and {b} each play the same {deals} against {summary['opponent']}."
    blocks: list[Block] = [Text(overview) if summary["deals"] else None, *status_alerts(summary)]
    if (fault := summary["fault"]) and fault.get("seat") in (0, 2):
        blocks.append(Text(_OVERRULED, "note"))
    if summary["deals"]:
        examples = [_examples(summary, row) for row in summary["decisions"] if row["examples"]]
        blocks += [Findings(list(_findings(summary))), _table(summary), Picture("points")]
        if examples:
            blocks.append(
                in_report("The costliest deals", _about_examples(summary), Links(examples))
            )
        blocks.append(in_report("Method", *map(Text, _method(summary))))
    rows = {"decisions": flat_rows(summary)}
    return Page(f"{a} compared with {b}", blocks, rows, partial(_draw, summary))


def flat_rows(summary: Summary) -> Rows:
    estimates = ["differ", "points", "points_last", "dependence"]
    return [flatten(row, estimates, ["kind", "asked"]) for row in summary["decisions"]]


def _side(estimate: Interval | None) -> int:
    return (estimate["low"] > 0) - (estimate["high"] < 0) if estimate else 0


def _size(estimate: Interval | None) -> str:
    return points(estimate or ZERO).lstrip("+-")


def _listed(rows: Sequence[Row]) -> str:
    *others, last = (DECISIONS[row["kind"]] for row in rows)
    return f"{', '.join(others)} and {last}" if others else last


def _findings(summary: Summary) -> Iterator[str]:
    a, b, whole, rows = summary["a"], summary["b"], summary["points_per_deal"], summary["decisions"]
    differing = [row for row in rows if row["differ"] and row["differ"]["value"]]
    if not differing:
        yield f"{a} and {b} decided alike every time."
        return
    if whole is None:
        yield "These are too few deals to tell anything."
        return
    if side := _side(whole):
        word = "more" if side > 0 else "less"
        yield f"{a} scores {_size(whole)} points per deal {word} than {b}."
    else:
        yield f"{a} and {b} cannot be told apart: the gap is {points(whole)} points per deal."
    if len(differing) == 1:
        yield f"They differ only in {_listed(differing)}."
    ranked = sorted(differing, key=lambda row: -(row["points"] or ZERO)["value"])
    for at, row in enumerate(row for row in ranked if _side(row["points"]) > 0):
        gain, what = _size(row["points"]), DECISIONS[row["kind"]]
        how_often = f"They differ at {percent(row['differ'] or ZERO)} of those decisions."
        if at == 0:
            yield f"Mend {what} first: {a} gains {gain} points per deal with {b}'s. {how_often}"
        else:
            yield f"It gains {gain} when {b} decides {what}."
    for row in (row for row in ranked if _side(row["points"]) < 0):
        yield f"{a} loses {_size(row['points'])} when {b} decides {DECISIONS[row['kind']]} for it."
    if close := [row for row in differing if not _side(row["points"])]:
        yield f"Taken alone, the gain in {_listed(close)} is too close to zero to tell."
    yield from _dependence(summary)


def _dependence(summary: Summary) -> Iterator[str]:
    b, added, rest = summary["b"], summary["sum_of_rows"], summary["only_together"]
    if added and (side := _side(rest)):
        why = "some changes pay only together" if side > 0 else "some rows mend the same loss"
        yield (
            f"The rows add up to {points(added)}, but all of {b}'s decisions together are worth "
            f"{_size(rest)} {'more' if side > 0 else 'less'} than that: {why}."
        )
    dependent = [row for row in summary["decisions"] if _side(row["dependence"])]
    dependent.sort(key=lambda row: -abs((row["dependence"] or ZERO)["value"]))
    if dependent:
        first, *others = dependent
        alone, last = plus_minus([first["points"], first["points_last"]], signed=True)
        yield (
            f"What {b} gains in {DECISIONS[first['kind']]} depends on who makes the other "
            f"decisions: {alone} alone, but {last} once it makes all of those too."
        ) + (f" So does its gain in {_listed(others)}." if others else "")


def _table(summary: Summary) -> Table:
    a, b, rows = summary["a"], summary["b"], summary["decisions"]
    columns = [
        Column("Decision", [row["kind"] for row in rows], is_text=True),
        Column("Points", plus_minus((row["points"] for row in rows), signed=True)),
        Column("Differ %", plus_minus((row["differ"] for row in rows), percent=True)),
        Column("Points if last", plus_minus((row["points_last"] for row in rows), signed=True)),
        Column("Asked", [f"{row['asked']:,}" for row in rows]),
    ]
    note = (
        f"Points: what {a} gains per deal when {b} takes just this kind of decision for it. "
        f"If last: what that gains when {b} has already taken all the others."
    )
    return Table("By kind of decision", columns, note)


def _about_examples(summary: Summary) -> Text:
    return Text(
        f"The deals in which each row's change made the most difference: as {summary['a']} plays "
        f"them, and with {summary['b']} taking that kind of decision. The two go alike up to the "
        "move that is named. One deal shows luck as well as merit."
    )


def _examples(summary: Summary, row: Row) -> list[Link]:
    parts = [Link(f"{row['kind']}: ", None)]
    for place, one in enumerate(row["examples"]):
        where, at = where_lines_part(one, row["kind"])
        parts += [
            Link(f"deal {one['deal']}", path_of(row["kind"], place, "usual"), at),
            Link(f", {where}, ", None),
            Link(f"{one['gain']:+} with {summary['b']}", path_of(row["kind"], place, "tried"), at),
            Link(". " if one is row["examples"][-1] else "; ", None),
        ]
    return parts


def _method(summary: Summary) -> Iterator[str]:
    a, b = summary["a"], summary["b"]
    yield (
        f"Each deal is played by {a}, by {b}, and by mixtures in which {b} takes some kinds of "
        f"decision in both seats of the team. The cards and the opponents stay the same. Differ is "
        f"counted in the deals as {a} plays them, wherever a seat has a choice. {_OVERRULED}"
    )
    yield (
        "Every deal is also played with the teams' cards swapped, and that pair is the unit of "
        "every interval. Those of the points are widened so that a column's hold all together "
        "with a chance of 95%."
    )


def _draw(summary: Summary) -> Figures:
    if not summary["deals"]:
        return {"points": None}
    a, b, rows = shorten(summary["a"], 20), shorten(summary["b"], 20), summary["decisions"]
    figure = style.new_figure(
        f"What {a} gains when {b} decides for it",
        "Where a kind's two dots differ, it depends on other kinds.",
        height=1.1 + 1.3 * style.ROW_HEIGHT * len(rows),
    )
    axes = figure.add_subplot()
    alone = ((at - 0.16, row["points"]) for at, row in enumerate(rows))
    last = ((at + 0.16, row["points_last"]) for at, row in enumerate(rows))
    style.dots(axes, alone, in_rows=True, label="just this kind")
    style.dots(axes, last, in_rows=True, label="after all others", color=style.ORANGE, fmt="s")
    axes.axvline(0, color=style.MUTED, linewidth=1, zorder=1)
    axes.set_yticks(range(len(rows)), [row["kind"] for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    style.tidy(axes, x="Points per deal", grid="both")
    style.legend(axes, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return {"points": figure}
