"""A tuning run as the terminal shows it."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tichu_sim.reports.display import Column, Table, counted, plus_minus
from tichu_sim.reports.terminal import Printer
from tichu_sim.studies.tune.results import PLOT, Tuning
from tichu_sim.studies.tune.space import Axis

_PARAMETERS_PRINTED = 15


def print_tuning(tuning: Tuning) -> None:
    printer, summary = Printer(), tuning.summary
    unit = "games" if "games" in summary else "deals"
    if summary["generations"]:
        printer.say(
            f"Tuned {counted(len(summary['params']), 'parameter')} of {summary['strategy']}: "
            f"{counted(summary['generations'], 'generation')} of {summary['population']} "
            f"candidates, each playing {summary[unit]:,} {unit} against each opponent."
        )
        printer.table(_moves_table(summary))
    if check := summary["check"]:
        printer.table(_check_table(check, unit))
        printer.say()
        printer.say(_verdict(check["gain"], unit))
    elif fault := summary["fault"]:
        printer.say(f"{Path(fault['source']).name} failed: {fault['reason']}", style="bold")
        if fault["command"]:
            printer.say("To repeat the fault:")
            printer.command(fault["command"])
    else:
        printer.say("This run is not finished, and its values are not checked. To go on:")
        printer.command(f"tichu-sim resume {shlex.quote(str(tuning.folder))}")
    if summary["generations"]:
        printer.say()
        printer.say("The progress plot, and the parameters for a config or --strategies:")
        printer.command(str(tuning.folder / PLOT))
        printer.command(str(tuning.file))


def _moves_table(summary: Mapping[str, Any]) -> Table:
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
