"""What a tuning run says."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NotRequired

from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Table, plus_minus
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
from tichu_sim.text import counted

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
    def draw() -> Figures:
        from tichu_sim.studies.tune.figure import progress_figure

        gains, means = [one.gain for one in done], [values_at(axes, one.next_mean) for one in done]
        return {"progress": progress_figure(summary, gains, axes, means) if done else None}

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
    rows = {"progress": progress_rows(done)}
    return Page(f"Tuning {summary['strategy']}", blocks, rows, draw, is_flat=True)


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
