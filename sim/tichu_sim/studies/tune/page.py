"""What a tuning run says."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired

from tichu_sim.reports import style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Interval, Table, plus_minus
from tichu_sim.reports.page import (
    Alert,
    Block,
    Figures,
    Findings,
    Page,
    Picture,
    Rows,
    Text,
    in_terminal,
)
from tichu_sim.runs.result import Status, status_alerts
from tichu_sim.studies.tune.space import Axis, values_at
from tichu_sim.studies.tune.stored import Generation
from tichu_sim.text import counted, shorten

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PARAMETERS_PRINTED = 15


class Summary(Status):
    """docs/author-tools.md describes each key."""

    strategy: str
    opponents: list[str]
    objective: str
    deals: NotRequired[int]
    games: NotRequired[int]
    population: int
    generations: int
    params: list[dict[str, Any]]
    check: dict[str, Any] | None


def page(
    summary: Summary, axes: Sequence[Axis], done: Sequence[Generation], file: Path | None
) -> Page:
    unit, check = "games" if "games" in summary else "deals", summary["check"]
    blocks: list[Block] = [*status_alerts(summary)]
    if done:
        overview = (
            f"Tuned {counted(len(axes), 'parameter')} of {summary['strategy']}: "
            f"{counted(len(done), 'generation')} of {summary['population']} candidates, each "
            f"playing {summary.get(unit):,} {unit} against each opponent."
        )
        verdict = _verdict(check["gain"], unit) if check else "These values are not checked yet."
        blocks = [Text(overview), *blocks, Findings([verdict]), Picture("progress")]
        blocks += [_moves_table(summary), _check_table(check, unit) if check else None]
        about = Text("The parameters, for a config or --strategies:")
        blocks.append(in_terminal(about, Text(str(file), "line")) if file else None)
    if not file:
        blocks.append(Alert("A generation is lost. The files are still those of the whole run."))
    rows, figures = {"progress": progress_rows(done)}, partial(draw, summary, axes, done)
    return Page(f"Tuning {summary['strategy']}", blocks, rows, figures, is_flat=True)


def progress_rows(done: Sequence[Generation]) -> Rows:
    return [{"generation": at, **flatten(vars(one), ["gain"])} for at, one in enumerate(done, 1)]


def _moves_table(summary: Summary) -> Table:
    def distance(row: Mapping[str, Any]) -> float:
        axis = Axis(row["name"], row["start"], row["low"], row["high"])
        return abs(row["tuned"] - axis.start) / axis.span

    rows = sorted(summary["params"], key=distance, reverse=True)[:_PARAMETERS_PRINTED]
    columns = [Column("Parameter", [row["name"] for row in rows], is_text=True)]
    for key in ("start", "tuned", "low", "high"):
        cells = ["-" if row[key] is None else f"{row[key]:g}" for row in rows]
        columns.append(Column(key.capitalize(), cells))
    is_all = len(rows) == len(summary["params"])
    return Table("Parameters" if is_all else f"The {len(rows)} that moved farthest", columns)


def _check_table(check: Mapping[str, Any], unit: str) -> Table:
    rows, in_games = list(check["opponents"]), unit == "games"
    if len(rows) > 1:
        rows.append({**check, "name": "all"})
    columns = [Column("Against", [row["name"] for row in rows], is_text=True)]
    for key in ("start", "tuned", "gain"):
        signed = key == "gain" or not in_games
        cells = plus_minus([row[key] for row in rows], percent=in_games, signed=signed)
        columns.append(Column(key.capitalize(), cells))
    measure = "% of games won" if in_games else "Points per deal"
    return Table(f"On {check[unit]:,} fresh {unit}", columns, f"{measure}, with 95% intervals.")


def _verdict(gain: Mapping[str, float], unit: str) -> str:
    if gain["low"] > 0:
        return "The tuned values beat the start values."
    if gain["high"] < 0:
        return f"The tuned values are WORSE. Keep the old, or try more {unit} and a smaller step."
    return f"The check cannot tell the tuned values from the start. More {unit} may help."


def draw(summary: Summary, axes: Sequence[Axis], done: Sequence[Generation]) -> Figures:
    if not done:
        return {"progress": None}
    figure = style.new_figure(
        f"Tuning {shorten(summary['strategy'], 40)}",
        f"Against {shorten(', '.join(summary['opponents']), 60)}. Intervals are 95%.",
        height=5.6,
    )
    above, below = figure.subplots(2, sharex=True)
    _draw_gains(above, [one.gain for one in done], summary["check"], "games" in summary)
    _draw_moves(below, axes, [values_at(axes, one.next_mean) for one in done])
    below.locator_params("x", integer=True)
    for panel in (above, below):
        panel.axhline(0, color=style.MUTED, linewidth=0.8)
        style.legend(panel, loc="upper left", bbox_to_anchor=(1, 1))
    return {"progress": figure}


def _draw_gains(
    panel: "Axes", gains: Sequence[Interval], check: Mapping[str, Any] | None, in_games: bool
) -> None:
    scale = 100 if in_games else 1
    # A generation measures the mean that the generations before it led to.
    done = range(len(gains))
    value, low, high = ([scale * one[end] for one in gains] for end in ("value", "low", "high"))
    panel.fill_between(done, low, high, color=style.BLUE, alpha=0.18, linewidth=0)
    panel.plot(done, value, color=style.BLUE, label="the search's mean")
    if check:
        label = "the winner, on\nfresh cards"
        style.dots(panel, [(len(gains), check["gain"])], scale, color=style.ORANGE, label=label)
    unit = "% of games" if in_games else "points per deal"
    style.tidy(panel, y=f"Gain over the start, {unit}", grid="both")


def _draw_moves(panel: "Axes", axes: Sequence[Axis], means: Sequence[Mapping[str, float]]) -> None:
    moves = {
        axis.name: [0.0, *(100 * (mean[axis.name] - axis.start) / axis.span for mean in means)]
        for axis in axes
    }
    farthest_first = sorted(moves, key=lambda name: -abs(moves[name][-1]))
    named = farthest_first[: len(style.COLOURS)]
    for name in farthest_first[len(named) :]:
        panel.plot(moves[name], color=style.MUTED, alpha=0.25, linewidth=0.6)
    for name, label, colour in zip(named, style.plot_labels(named), style.COLOURS, strict=False):
        # The space keeps a name with a leading underscore in the legend.
        panel.plot(moves[name], color=colour, label=f" {label}")
    style.tidy(panel, x="Generations played", y="Move from the start, % of range", grid="both")
