"""What a simulation says."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tichu_sim.reports import style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Interval, Table, percent, plus_minus
from tichu_sim.reports.page import (
    Block,
    Figures,
    Findings,
    Page,
    Picture,
    Rows,
    Text,
    in_report,
)
from tichu_sim.runs.result import status_alerts
from tichu_sim.studies.breakdown_rows import (
    by_columns,
    label_of,
    largest,
    note_on_the_rest,
)
from tichu_sim.studies.log_reading import left_out_alert
from tichu_sim.studies.simulate.summary import Counts, Row, Summary
from tichu_sim.text import counted, shorten

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROWS_SHOWN = 40
_METHOD = (
    'Every seat of every deal is a hand, and is called "me" in turn. The four hands of a deal '
    "depend on each other, so the deal is the unit of every interval. Each interval holds on its "
    "own with a chance of 95%: among many rows, expect a few to miss."
)


def sources(summary: Summary) -> dict[str, Counts]:
    """Where the deals came from, in words."""
    found: dict[str, Counts] = (
        {f"{summary['strategy']}'s play": summary} if summary["strategy"] else {}
    )
    return found | ({"the logs": summary["logs"]} if summary["logs"] else {})


def page(summary: Summary) -> Page:
    which = "All hands" if summary["given"] == "True" else f"Hands with {summary['given']}"
    deals = " and ".join(
        f"{counted(c['deals'], 'deal')} of {n}" for n, c in sources(summary).items()
    )
    blocks: list[Block] = [Text(f"{which}, in {deals}. ± or a range is a 95% interval.")]
    blocks += [*status_alerts(summary), Findings(list(_findings(summary)))]
    blocks.append(left_out_alert(summary["logs"]))
    blocks += [Picture(f"measure-{at}") for at in range(len(summary["overall"]) + 1)]
    blocks += [_table(summary, name, one) for name, one in sources(summary).items() if one["hands"]]
    blocks.append(in_report("Method", Text(_METHOD)))
    return Page("How often?", blocks, {"rows": flat_rows(summary)}, partial(_draw, summary))


def flat_rows(summary: Summary) -> Rows:
    return [
        {"source": summary["strategy"] if counts is summary else "logs"}
        | dict(zip(summary["by"], row["by"], strict=True))
        | flatten(row, ["share"], ["hands"])
        # A measure may be a breakdown too, and has to keep clear of that column.
        | flatten(
            named := {m + " mean" * (m in summary["by"]): e for m, e in row["measures"].items()},
            named,
        )
        for counts in sources(summary).values()
        for row in counts["rows"]
    ]


def _findings(summary: Summary) -> Iterator[str]:
    for name, counts in sources(summary).items():
        if not counts["hands"]:
            bound = f", so their share is {percent(counts['share'])}" if counts["share"] else ""
            yield f"In {name} no hand meets the condition{bound}."
        elif summary["given"] != "True" and counts["share"]:
            yield f"In {name}, {percent(counts['share'])} of all hands meet the condition."
        for text, found in counts["overall"].items():
            if found and text in summary["rates"]:
                yield f"In {name}, {text} is true for {percent(found)} of these hands."
            elif found:
                yield f"In {name}, {text} is {plus_minus([found])[0]} on average."
    asked = " ".join([summary["given"], *summary["by"]])
    if any(text.endswith(".made") for text in summary["rates"]) and ".call" not in asked:
        yield (
            "A hand that did not call counts as not made. For how often a call is made, "
            "add a condition such as me.call."
        )
    if ".player" in asked and not any(counts["hands"] for counts in sources(summary).values()):
        yield "A player's name must be spelled exactly. A breakdown by me.player lists the names."


def _largest(rows: Sequence[Row]) -> list[Row]:
    return largest(rows, lambda row: row["hands"], _ROWS_SHOWN)


def _table(summary: Summary, name: str, counts: Counts) -> Table:
    rows = _largest(counts["rows"])
    columns = by_columns(summary["by"], rows)
    columns.append(Column("Hands", [f"{row['hands']:,}" for row in rows]))
    if summary["by"]:
        columns.append(
            Column("Share of hands %", plus_minus((r["share"] for r in rows), percent=True))
        )
    for text in counts["overall"]:
        is_rate = text in summary["rates"]
        cells = plus_minus((row["measures"][text] for row in rows), percent=is_rate)
        columns.append(Column(text + " %" * is_rate, cells))
    return Table(f"In {name}", columns, note_on_the_rest(rows, counts["rows"]))


def _draw(summary: Summary) -> Figures:
    """Figure 0 has the shares of the rows, and the others a measure each."""
    texts = [None, *summary["overall"]]
    has_hands = any(counts["hands"] for counts in sources(summary).values())
    return {
        f"measure-{at}": _figure(summary, text)
        if has_hands and summary["by"] and (text or len(texts) == 1)
        else None
        for at, text in enumerate(texts)
    }


def _figure(summary: Summary, measure: str | None) -> "Figure":
    def estimates(counts: Counts) -> Mapping[str, Interval | None]:
        rows = {label_of(row["by"]): row for row in counts["rows"]}
        return {
            key: row["measures"][measure] if measure else row["share"] for key, row in rows.items()
        }

    shown = (row for counts in sources(summary).values() for row in _largest(counts["rows"]))
    labels = list(dict.fromkeys(label_of(row["by"]) for row in shown))
    is_rate, several = measure is None or measure in summary["rates"], sources(summary)
    figure = style.new_figure(
        shorten(measure or "The share of the hands", 70),
        f"By {shorten(', '.join(summary['by']), 80)}. Bars are 95% intervals.",
        height=0.9 + style.ROW_HEIGHT * len(labels) * (1 + 0.4 * (len(several) - 1)),
    )
    axes = figure.add_subplot()
    for at, (name, counts) in enumerate(several.items()):
        found, shift = estimates(counts), 0.3 * (at - (len(several) - 1) / 2)
        dots = ((row + shift, found.get(label)) for row, label in enumerate(labels))
        look = {"color": style.COLOURS[at], "label": style.plot_text(name)}
        style.dots(axes, dots, 100 if is_rate else 1, in_rows=True, **look)
    axes.set_yticks(range(len(labels)), style.plot_labels(labels))
    axes.set_ylim(len(labels) - 0.5, -0.5)
    style.tidy(axes, x="% of hands" if is_rate else "Mean", grid="both")
    if len(several) > 1:
        style.legend(axes, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
