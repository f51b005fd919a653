"""What a training run says."""

from pathlib import Path
from typing import Any

from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Table, plus_minus
from tichu_sim.reports.page import Block, Figures, Page, Picture, Rows, Text, in_terminal
from tichu_sim.runs.result import Status, status_alerts

_ROUNDS_PRINTED = 15


class Summary(Status):
    """docs/neural.md describes each key."""

    teacher: str
    method: str
    match: int
    rounds: list[dict[str, Any]]


def page(summary: Summary, file: Path) -> Page:
    def draw() -> Figures:
        from tichu_sim.studies.train.figure import progress_figure

        return {"progress": progress_figure(summary) if summary["rounds"] else None}

    blocks: list[Block] = [*status_alerts(summary)]
    if summary["rounds"]:
        overview = Text(f"Trained neural, with {summary['teacher']} as its teacher.")
        weights = in_terminal(Text("The last accepted weights:"), Text(str(file), "line"))
        blocks = [overview, *blocks, Picture("progress"), _rounds_table(summary), weights]
    return Page("Training neural", blocks, {"progress": progress_rows(summary)}, draw, is_flat=True)


def progress_rows(summary: Summary) -> Rows:
    return [
        {"round": one["number"]}
        | {key: one[key] for key in ("deals", "cpu_hours", "accepted")}
        | flatten(one, ["over_teacher", "over_champion"])
        for one in summary["rounds"]
    ]


def _rounds_table(summary: Summary) -> Table:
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
