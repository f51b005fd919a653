"""What a check found, with the position of each problem in words, and its page."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from tichu_sim.engine import state
from tichu_sim.engine.deal import gift_in
from tichu_sim.engine.facts import describe_play
from tichu_sim.engine.notation import format_cards
from tichu_sim.engine.position import DealRecord, Position
from tichu_sim.engine.rules import changed_rules
from tichu_sim.engine.scoring import POINTS_PER_CALL
from tichu_sim.reports.display import Column, Table
from tichu_sim.reports.page import Block, Page, Text
from tichu_sim.reports.terminal import page_text
from tichu_sim.text import counted

_PLAYS_SHOWN = 8


@dataclass(frozen=True)
class Problem:
    kind: str
    """load, fault (an exception, an illegal answer, a hang or a crash), repeat or leak."""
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
    keeps_seats_apart: bool | None = None
    warnings: list[str] = field(default_factory=list)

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
        return page_text(page(self))


def page(check: Check) -> Page:
    return Page(f"Check of {check.strategy}", list(_blocks(check)))


def _blocks(check: Check) -> Iterator[Block]:
    if check.hooks:
        deals = counted(check.deals, "deal")
        yield Text(
            f"Tried {check.strategy} on {deals}{', most of them rigged' * (check.deals > 2)}."
        )
        yield _hooks_table(check)
        if check.passed:
            yield _situations_table(check)
    for problem in check.problems:
        yield from _problem_lines(problem)
    if check.repeats:
        yield Text("Every answer was the same in another process, with the deals in reverse order.")
    if check.keeps_seats_apart:
        yield Text("Every answer was the same when no other seat was asked.")
    if check.deals_per_second:
        speed = float(f"{check.deals_per_second:.2g}")
        yield Text(f"Self-play runs at roughly {speed:,g} deals a second on one core.")
    unasked = [
        row["hook"] for row in check.hooks if row["runs_as"] != "default" and not row["asked"]
    ]
    if unasked and check.passed:
        yield Text(f"Never asked, and so not checked: {', '.join(unasked)}. Try more --deals.")
    yield from (Text(f"Warning: {warning}", "strong") for warning in check.warnings)
    verdict = "passed" if check.passed else f"FAILED: {counted(len(check.problems), 'problem')}"
    yield Text(f"{check.strategy} {verdict}.", "strong")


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
    has_base = any(row["runs_as"] == "base" for row in check.hooks)
    whose = "its hooks or its base's" if has_base else "its own hooks"
    return Table(f"Rare positions that reached {whose}", columns)


def _problem_lines(problem: Problem) -> Iterator[Text]:
    for line in problem.message.split("\n"):
        yield Text(line[2:], "line") if line.startswith("  ") else Text(line)  # code is indented
    for label, text in problem.position.items():
        for at, line in enumerate(text.split("\n")):
            yield Text(f"{'' if at else f'view.{label}':12}{line}", "line")
    yield Text("")


def position_after(start: DealRecord, answers: Iterable[int]) -> Position:
    position = Position(start)
    for answer in answers:
        position.answer(answer)
    return position


def describe_position(position: Position) -> dict[str, str]:
    """As the seat that was asked saw it. Labels are the view's own names."""
    now, me, table = position.now, position.actor, position.deal["table"]
    seats = [(me + step) % state.SEATS for step in range(state.SEATS)]
    facts = {"hand": format_cards(position.hands[me])}
    if now["exchanged"]:
        facts["top"] = repr(describe_play(int(now["top_cards"]), int(now["top"])))
        facts["owner"] = str(seats.index(now["owner"]) if now["top"] else -1)
        facts["wish"] = str(now["wish"])
    facts["plays"] = _describe_plays(position)
    facts["counts"] = str(tuple(now["counts"][seats].tolist()))
    facts["calls"] = str(tuple((POINTS_PER_CALL * now["calls"][seats]).tolist()))
    if now["seats_out"]:
        facts["places"] = str(tuple(now["places"][seats].tolist()))
    if table["in_game"]:
        facts["score"] = str(tuple(table["game_score"][[me % 2, 1 - me % 2]].tolist()))
    changed = changed_rules(position.rules)
    facts["rules"] = ", ".join(f"{key}={changed[key]}" for key in sorted(changed)) or "official"
    return facts


def _describe_plays(position: Position) -> str:
    plays = position.plays()
    shown = [f"{at} {describe_play(*play)!r}" for at, play in enumerate(plays[:_PLAYS_SHOWN])]
    if len(plays) > len(shown):
        shown.append(f"and {len(plays) - len(shown)} more")
    return "\n".join(shown) or "none"


def describe_answer(position: Position, answer: int) -> str:
    if position.decision in (state.PLAY, state.BOMB_OFFER):
        return repr(describe_play(*position.plays()[answer]))
    if position.decision == state.EXCHANGE:
        return " ".join(format_cards(gift_in(answer, gift)) for gift in range(3))
    return str(answer if position.decision in (state.WISH, state.GIFT) else bool(answer))
