"""What an experiment says."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil, floor
from typing import Any

from tichu_sim.reports import style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Interval, Table, against_zero, percent, plus_minus
from tichu_sim.reports.page import (
    Alert,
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
from tichu_sim.studies.breakdown_rows import (
    by_columns,
    label_of,
    largest,
    note_on_the_rest,
    spelled,
)
from tichu_sim.studies.breakdowns import Value
from tichu_sim.studies.examples import where_lines_part
from tichu_sim.studies.experiment.summary import Option, OptionExample, Row, Summary
from tichu_sim.text import counted, shorten

_ROWS_SHOWN = 30
_DECISIONS = {
    "grand": "whether to call Grand Tichu",
    "tichu": "whether to call Tichu",
    "exchange": "the exchange",
    "play": "what to play",
    "bomb": "whether to bomb out of turn",
    "wish": "the wish",
    "gift": "who gets the Dragon's trick",
}


def path_of(example: OptionExample, summary: Summary, line: str) -> str:
    """Where the viewer shows the `usual` or the `tried` line of play, from the report's folder."""
    option = list(summary["conditions"]).index(example["option"]) + 1
    return f"examples/option-{option}-{'gain' if example['gain'] > 0 else 'loss'}-{line}.html"


def page(summary: Summary) -> Page:
    when = "" if summary["when"] == "True" else f" when {summary['when']}"
    overview = (
        f"{counted(summary['decisions'], 'decision')} on {_DECISIONS[summary['at']]}{when}, in "
        f"{counted(summary['deals'], 'deal')} with {summary['strategy']} in all seats."
    )
    blocks: list[Block] = [Text(overview), *status_alerts(summary)]
    if summary["fault"] and summary["at"] in ("play", "bomb"):
        blocks.append(Alert("To force an option, only the plays that meet it are offered."))
    blocks += [
        Alert(
            f"{text} looks at cards that the seat cannot see, so no player can act on those rows."
        )
        for text in summary["hidden"]
    ]
    if summary["decisions"]:
        blocks += [Findings(list(_findings(summary))), Picture("points"), _options_table(summary)]
        blocks.append(_rows_table(summary) if summary["by"] else None)
        examples = [_example(one, summary) for one in summary["examples"]]
        blocks.append(in_report("Examples", Links(examples)) if examples else None)
        blocks.append(in_report("Method", *map(Text, _method(summary))))
    elif summary["complete"]:
        blocks.append(Findings(["No decision met the condition. Check it, or deal more deals."]))
    rows = {"options": flat_options(summary["options"]), "rows": flat_rows(summary)}
    return Page("What if?", blocks, rows, partial(_draw, summary))


def flat_options(options: Sequence[Option]) -> Rows:
    return [
        {"option": one["name"]}
        | flatten(one, ["changed", "points", "points_if_changed"], ["unfit"])
        for one in options
    ]


def flat_rows(summary: Summary) -> Rows:
    return [
        dict(zip(summary["by"], row["by"], strict=True)) | {"decisions": row["decisions"], **option}
        for row in summary["rows"]
        for option in flat_options(row["options"])
    ]


def _per(summary: Summary, *, of_rows: bool = False) -> str:
    if not summary["always"]:
        return "each time"
    return "per such deal" if of_rows else "per deal"


def _amount(points: Interval, sign: int = 1) -> str:
    low, high = sorted(sign * points[end] for end in ("low", "high"))
    return against_zero({"value": sign * points["value"], "low": low, "high": high}) + " points"


def _quoted(option: Option) -> str:
    return f'"{option["name"]}"'


def _best(options: Sequence[Option]) -> list[tuple[str, Interval]]:
    known = [(_quoted(one), one["points"]) for one in options if one["points"]]
    return sorted(known, key=lambda one: -one[1]["value"])


def _findings(summary: Summary) -> Iterator[str]:
    own, per = f"{summary['strategy']}'s own choice", _per(summary)
    ranked, lead = _best(summary["options"]), summary["lead_of_best"]
    if len(ranked) > 1 and lead and ranked[0][1]["low"] > 0:
        (best, _), (second, _) = ranked[:2]
        if lead["low"] > 0:
            yield f"{best} is best: it beats the next, {second}, by {_amount(lead)} {per}."
        else:
            yield f"{best} did best, but it is too close to {second} to tell them apart."
    elif len(ranked) > 1 and all(points["high"] < 0 for _, points in ranked):
        yield f"{own} is best: every option loses to it."
    for name, points in ranked:
        if points["low"] > 0:
            yield f"{name} gains {_amount(points)} {per} over {own}."
        elif points["high"] < 0:
            yield f"{name} loses {_amount(points, -1)} {per} against {own}."
        elif points["low"] == points["high"]:
            yield f"{name} never changed {own}, so it gains nothing."
        else:
            low, high = floor(10 * points["low"]) / 10, ceil(10 * points["high"]) / 10
            span = f"{low:+z.1f} to {high:+z.1f} points {per}"
            yield f"{name} is too close to {own} to tell ({span})."
    yield from _leaders(summary)
    for at, option in enumerate(summary["options"] if summary["by"] else ()):
        yield from _by_rows(summary, _quoted(option), at)
    own_shares = [f"{_quoted(o)} in {percent(o['own'])}" for o in summary["options"] if o["own"]]
    if own_shares:
        shares = ", ".join(own_shares)
        yield f"By itself, {summary['strategy']} chooses {shares} of these decisions."
    for option in summary["options"]:
        if option["unfit"]:
            times = counted(option["unfit"], "decision")
            yield f"At {times} no legal answer met {_quoted(option)}, so {own} stood, for 0 points."
    if summary["decisions"] > summary["hands"] and not summary["always"]:
        yield (
            f"These decisions came from {counted(summary['hands'], 'hand')}, and a hand that "
            "faced several counts at each. With --once, only its first counts."
        )


def _leaders(summary: Summary) -> Iterator[str]:
    """For each option, the largest row in which it beats the others and the strategy's choice."""
    led: dict[str, list[Row]] = {}
    for row in summary["rows"] if summary["by"] else ():
        if (lead := row["lead_of_best"]) and lead["low"] > 0:
            name, points = _best(row["options"])[0]
            led.setdefault(name, []).extend([row] * (points["low"] > 0))
    for name, rows in led.items():
        if rows:
            row = max(rows, key=lambda one: one["decisions"])
            others = f", and in {counted(len(rows) - 1, 'other row')}" * (len(rows) > 1)
            yield f"{name} is clearly the best option where {_where(summary, row)}{others}."


def _by_rows(summary: Summary, name: str, at: int) -> Iterator[str]:
    """Where an option does best and worst, of the rows in which its points are clear."""
    found = [(points, row) for row in summary["rows"] if (points := row["options"][at]["points"])]
    for verb, sign, end in (("gains", 1, "low"), ("loses", -1, "high")):
        if clear := [one for one in found if sign * one[0][end] > 0]:
            points, row = max(clear, key=lambda one: sign * one[0][end])
            others = f" It clearly {verb} in {counted(len(clear) - 1, 'other row')} too."
            others *= len(clear) > 1
            amount = f"{_amount(points, sign)} {_per(summary, of_rows=True)}"
            yield f"Where {_where(summary, row)}, {name} {verb} {amount}.{others}"


def _where(summary: Summary, row: Row) -> str:
    return " and ".join(map(_in_words, summary["by"], row["by"]))


def _in_words(by: str, value: Value) -> str:
    whole = f"({by})" if " " in by else by
    if isinstance(value, bool):
        return whole if value else f"not {whole}"
    return f"{whole} is {spelled(value)}"


def _largest(summary: Summary) -> list[Row]:
    return largest(summary["rows"], lambda row: row["decisions"], _ROWS_SHOWN)


def _options_table(summary: Summary) -> Table:
    options = summary["options"]
    columns = [
        Column("Option", [one["name"] for one in options], is_text=True),
        Column("Points", plus_minus((one["points"] for one in options), signed=True)),
        Column("Changed %", plus_minus((one["changed"] for one in options), percent=True)),
    ]
    if not summary["always"]:
        if_changed = plus_minus((one["points_if_changed"] for one in options), signed=True)
        columns.append(Column("Points if changed", if_changed))
    conditions = list(summary["conditions"].values())
    columns.append(Column("Its answer meets", conditions, is_text=True, is_detail=True))
    note = (
        f"Points: what the team gains by the option {_per(summary)}, changed or not. Changed: "
        f"the decisions at which it differs from {summary['strategy']}'s own choice."
    )
    return Table("Options", columns, note)


def _rows_table(summary: Summary) -> Table:
    rows = _largest(summary)
    columns = by_columns(summary["by"], rows)
    columns.append(Column("Decisions", [f"{row['decisions']:,}" for row in rows]))
    for at, option in enumerate(summary["options"]):
        cells = plus_minus((row["options"][at]["points"] for row in rows), signed=True)
        columns.append(Column(option["name"], cells))
    note = "A deal counts in the row of the team's first such decision. " * summary["always"]
    note += note_on_the_rest(rows, summary["rows"])
    return Table(f"Points gained {_per(summary, of_rows=True)}", columns, note.strip())


def _example(example: OptionExample, summary: Summary) -> list[Link]:
    where, at = where_lines_part(example, summary["at"])
    return [
        Link(f'"{example["option"]}" {"gains" if example["gain"] > 0 else "loses"} ', None),
        Link(f"{abs(example['gain'])} points in deal {example['deal']}, for {where}: ", None),
        Link("with it", path_of(example, summary, "tried"), at),
        Link(", and ", None),
        Link("without", path_of(example, summary, "usual"), at),
        Link(".", None),
    ]


def _method(summary: Summary) -> Iterator[str]:
    how = (
        "One team keeps the option as a habit from there to the end of the deal, while the other "
        "does not. Each team takes its turn at that."
        if summary["always"]
        else "The option is forced just that once."
    )
    yield (
        f"Each deal is forked where a seat faces the decision. {how} Both forks are played out on "
        "the same cards and chance, and the gain is the change in the team's points minus its "
        "opponents'. The other seats do not know of the experiment, and do not adapt to it."
    )
    yield (
        "The deal is the unit of every interval. Those of the points are widened so that the "
        "options' hold all together with a chance of 95%, and so do those of all the rows. Each "
        "example is the first deal of its sort, and shows luck more than merit."
    )


def _draw(summary: Summary) -> Figures:
    if not summary["decisions"]:
        return {"points": None}
    rows = _largest(summary) if summary["by"] else []
    groups = [(label_of(row["by"]), row["options"]) for row in rows]
    if not (rows and summary["always"]):  # a habit's rows are per such deal, and not per deal
        groups.insert(0, ("all decisions", summary["options"]))
    count = len(summary["options"])
    by = f"By {shorten(', '.join(summary['by']), 70)}. " * bool(rows)
    figure = style.new_figure(
        f"What each option gains over {shorten(summary['strategy'], 30)}'s own choice",
        f"{by}Bars allow for the number of comparisons.",
        height=0.9 + style.ROW_HEIGHT * len(groups) * (0.5 + 0.5 * count),
    )
    axes = figure.add_subplot()
    for at, name in enumerate(style.plot_labels(summary["conditions"])):
        shift = 0.7 * (at - (count - 1) / 2) / count
        dots = ((row + shift, options[at]["points"]) for row, (_, options) in enumerate(groups))
        look: dict[str, Any] = {
            "color": style.COLOURS[at % len(style.COLOURS)],
            "fmt": "os"[at // len(style.COLOURS)],
        }
        style.dots(axes, dots, in_rows=True, label=f" {name}", **look)
    axes.axvline(0, color=style.MUTED, linewidth=1, zorder=1)
    axes.set_yticks(range(len(groups)), style.plot_labels(label for label, _ in groups))
    axes.set_ylim(len(groups) - 0.5, -0.5)
    style.tidy(axes, x=f"Points {_per(summary, of_rows=bool(rows))}", grid="both")
    style.legend(axes, loc="upper left", bbox_to_anchor=(1, 1))
    return {"points": figure}
