"""A training run as the terminal shows it."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tichu_sim.reports.display import Column, Table, plus_minus
from tichu_sim.reports.terminal import Printer
from tichu_sim.studies.train.results import PLOT, Training

_ROUNDS_PRINTED = 15


def print_training(training: Training) -> None:
    printer, summary = Printer(), training.summary
    if summary["rounds"]:
        printer.say(f"Trained neural, with {summary['teacher']} as its teacher.")
        printer.table(_rounds_table(summary))
        printer.say()
        printer.say("The progress plot, and the last accepted weights:")
        printer.command(str(training.folder / PLOT))
        printer.command(str(training.file))
    if fault := summary["fault"]:
        printer.say(f"{Path(fault['source']).name} failed: {fault['reason']}", style="bold")
    elif not summary["complete"]:
        printer.say("This run is not finished. To go on:")
        printer.command(f"tichu-sim resume {shlex.quote(str(training.folder))}")


def _rounds_table(summary: Mapping[str, Any]) -> Table:
    rows = summary["rounds"][-_ROUNDS_PRINTED:]
    columns = [
        Column("Round", [str(row["number"]) for row in rows]),
        Column("Deals", [f"{row['deals']:,}" for row in rows]),
        Column("CPU hours", [f"{row['cpu_hours']:.2f}" for row in rows]),
        Column("Over teacher", plus_minus([row["over_teacher"] for row in rows], signed=True)),
        Column("Over champion", plus_minus([row["over_champion"] for row in rows], signed=True)),
        Column("Accepted", ["yes" if row["accepted"] else "no" for row in rows]),
    ]
    title = "Rounds" if len(rows) == len(summary["rounds"]) else f"The last {len(rows)} rounds"
    note = f"Points per deal in {summary['match']:,} fresh deals, with 95% intervals."
    return Table(title, columns, f"{note} Round 0 is the imitation.")
