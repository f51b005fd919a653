"""What a check found, and how the terminal shows it."""

import io
from dataclasses import asdict, dataclass, field
from typing import Any, TextIO

from tichu_sim.reports.display import Column, Table
from tichu_sim.reports.terminal import Printer
from tichu_sim.text import counted


@dataclass(frozen=True)
class Problem:
    kind: str
    """load, fault (an exception, an illegal answer, a hang or a crash) or repeat."""
    message: str
    hook: str | None = None
    position: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Check:
    """What `check` found. Printing it gives the command's report; None means "not tried"."""

    strategy: str
    problems: list[Problem]
    deals: int = 0
    hooks: list[dict[str, Any]] = field(default_factory=list)
    situations: dict[str, int] = field(default_factory=dict)
    repeats: bool | None = None
    deals_per_second: float | None = None

    @property
    def passed(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.passed

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"passed": self.passed, **asdict(self)}

    def __repr__(self) -> str:
        print_check(self, text := io.StringIO())
        return text.getvalue().rstrip()


def print_check(check: Check, file: TextIO | None = None) -> None:
    printer = Printer(file)
    if check.hooks:
        printer.say(
            f"Tried {check.strategy} on {counted(check.deals, 'deal')}, most of them rigged."
        )
        printer.table(_hooks_table(check))
        if check.passed:
            printer.table(_situations_table(check))
        printer.say()
    for problem in check.problems:
        _print_problem(printer, problem)
    if check.repeats:
        printer.say(
            "Every answer was the same in another process, with the deals in reverse order."
        )
    if check.deals_per_second:
        speed = float(f"{check.deals_per_second:.2g}")
        printer.say(f"Self-play runs at roughly {speed:,g} deals a second on one core.")
    unasked = [
        row["hook"] for row in check.hooks if row["runs_as"] != "default" and not row["asked"]
    ]
    if unasked and check.passed:
        printer.say(f"Never asked, and so not checked: {', '.join(unasked)}. Try more --deals.")
    verdict = "passed" if check.passed else f"FAILED: {counted(len(check.problems), 'problem')}"
    printer.say(f"{check.strategy} {verdict}.", style="bold")


def _hooks_table(check: Check) -> Table:
    columns = [
        Column("Hook", [row["hook"] for row in check.hooks], is_text=True),
        Column("Runs as", [row["runs_as"] for row in check.hooks], is_text=True),
        Column("Asked", [f"{row['asked']:,}" for row in check.hooks]),
    ]
    return Table("Hooks", columns)


def _situations_table(check: Check) -> Table:
    columns = [
        Column("Position", list(check.situations), is_text=True),
        Column("Asked", [f"{count:,}" for count in check.situations.values()]),
    ]
    return Table("Rare positions that reached its own hooks", columns)


def _print_problem(printer: Printer, problem: Problem) -> None:
    for line in problem.message.split("\n"):
        if line.startswith("  "):  # quoted code
            printer.command(line[2:])
        else:
            printer.say(line)
    for label, text in problem.position.items():
        for at, line in enumerate(text.split("\n")):
            printer.command(f"{'' if at else f'view.{label}':12}{line}")
    printer.say()
