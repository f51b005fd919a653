"""Conditions: text in Python's syntax, held against a list of allowed forms and never executed.

docs/questions.md describes the language. `parse` gives the steps that `evaluator` runs.
"""

import ast
import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from typing import Any, NamedTuple

from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.records.vocabulary import (
    CARDS_FACTS,
    CHOICE_FACTS,
    SEAT_FACTS,
    SEATS,
    TABLE_FACTS,
    WORDS,
    Fact,
    Stage,
    Type,
    any_of,
    needs_of,
)
from tichu_sim.text import printable

MAX_LENGTH = 1000
MAX_DEPTH = 30
LARGEST_NUMBER = 1e15  # what grows beyond it is missing, as is a division by zero

Op = IntEnum(
    "Op",
    "CONSTANT SEAT_FACT TABLE_FACT CHOICE_FACT CARDS_FACT COUNT SAME_CARDS "
    "ADD SUBTRACT MULTIPLY DIVIDE FLOOR_DIVIDE MODULO EQUAL LESS AT_MOST AND OR NOT",
)
_ARITHMETIC = {
    **{ast.Add: Op.ADD, ast.Sub: Op.SUBTRACT, ast.Mult: Op.MULTIPLY},
    **{ast.Div: Op.DIVIDE, ast.FloorDiv: Op.FLOOR_DIVIDE, ast.Mod: Op.MODULO},
}
_HINTS = {Type.CARDS: " Try its .rank or .size.", Type.SEAT: " Try me.dealt.has(...), say."}
_NUMERIC = (Type.NUMBER, Type.TRUTH)
_LAST_STAGE_AT = {"grand": Stage.FIRST_EIGHT, "exchange": Stage.DEALT}
# What a word processor, a chat or a second line makes of quotes, spaces and minus signs.
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u201e\xa0\n\r\t\u2212", '\'\'"""    -')
_SLIPS = {
    "&&": "Write `and`.",
    "||": "Write `or`.",
    "!": "Write `not`, or `!=`.",
    "=": "Compare with `==`.",
}


class Step(NamedTuple):
    """`a` and `b` are earlier steps, but for a fact `b` is its code."""

    op: int
    a: int = 0
    b: int = 0
    cards: int = 0
    number: float = 0.0


@dataclass(frozen=True)
class Expression:
    """Its value is that of its last step."""

    text: str
    steps: tuple[Step, ...]
    type: Type
    stage: Stage  # the latest of its facts'
    sees_hidden: bool

    def word_for(self, number: float, names: Sequence[str]) -> bool | int | float | str | None:
        """A value as JSON holds it."""
        if not math.isfinite(number):
            return None
        if self.type is Type.NUMBER:
            return int(number) if number.is_integer() else number
        return bool(number) if self.type is Type.TRUTH else WORDS.get(self.type, names)[int(number)]

    def rank_of(self, value: Any) -> tuple[bool, Any]:
        """For sorting such values: words in the order of the game, and a missing one last."""
        if value is None:
            return True, 0
        return False, WORDS[self.type].index(value) if self.type in WORDS else value


class Scope(NamedTuple):
    """What a condition may ask about."""

    at: str | None = None  # a kind of decision, or None for a finished deal
    has_choice: bool = False
    sees_hidden: bool = True


# The types that each use takes. A call or a kind of play is true unless it is none.
USES = {
    "condition": (Type.TRUTH, Type.NUMBER, Type.CARDS, Type.CALL, Type.KIND),
    "measure": (Type.TRUTH, Type.NUMBER, Type.CALL),
    "breakdown": (Type.NUMBER, Type.TRUTH, Type.CALL, Type.KIND, Type.SEAT, Type.NAME),
}


def parse(text: str, scope: Scope, names: list[str], use: str) -> Expression:
    """Players' names in it are added to `names`."""
    parser = _Parser(text, scope, names)
    value = parser.typed(parser.tree(), *USES[use])
    if use == "measure" and value.type is Type.CALL:
        value = parser.joined(Op.AND, [value])
    return parser.expression(text, value)


def part_before_play(condition: Expression, names: list[str]) -> Expression:
    """The parts of its `and` that the dealt cards decide. It holds wherever the whole does."""
    parser = _Parser(condition.text, Scope(), names)

    def early_parts(node: ast.expr) -> list[ast.expr]:
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
            return [part for value in node.values for part in early_parts(value)]
        trial = _Parser(condition.text, Scope(), names)
        trial.value(node)
        return [node] if trial.stage <= Stage.DEALT else []

    early = parser.joined(Op.AND, map(parser.value, early_parts(parser.tree())))
    return parser.expression(condition.text, early)


class _Value(NamedTuple):
    step: int
    type: Type


class _Parser:
    def __init__(self, text: str, scope: Scope, names: list[str]) -> None:
        self._text, self._scope, self._names = text.translate(_TYPOGRAPHY).strip(), scope, names
        self._depth = 0
        self.steps: list[Step] = []
        self.stage, self.sees_hidden = Stage.FIRST_EIGHT, False

    def tree(self) -> ast.expr:
        if len(self._text) > MAX_LENGTH:
            raise InputError(f"it is longer than the limit of {MAX_LENGTH:,} characters.")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._text, mode="eval").body
        except SyntaxError as error:
            start = min((error.offset or len(self._text) + 1) - 1, len(self._text))
            rest = (
                self._text[start:]
                if self._text[start - 1 : start + 1] not in _SLIPS
                else self._text[start - 1 :]
            )
            hint = next((one for slip, one in _SLIPS.items() if rest.startswith(slip)), "")
            raise self._pointing(
                f"{error.msg.partition('.')[0]}. {hint}", start, start + 1
            ) from None
        except (ValueError, RecursionError, MemoryError):
            raise self._pointing("this cannot be read.", 0, len(self._text)) from None

    def _pointing(self, problem: str, start: int, stop: int) -> InputError:
        before, marked = printable(self._text[:start]), printable(self._text[start:stop])
        marks = " " * len(before) + "^" * max(len(marked), 1)
        return InputError(f"{problem.strip()}\n  {printable(self._text)}\n  {marks}")

    def _error(self, node: ast.expr, problem: str) -> InputError:
        encoded = self._text.encode()  # a node counts bytes
        start, stop = (len(encoded[:at].decode()) for at in (node.col_offset, node.end_col_offset))
        is_attribute = isinstance(node, ast.Attribute) and problem.startswith(("unknown", "a set"))
        return self._pointing(
            problem, stop - len(getattr(node, "attr", "")) if is_attribute else start, stop
        )

    def _unknown(self, node: ast.expr, what: str, word: str, known: Iterable[str]) -> InputError:
        return self._error(node, f"unknown {what} {word!r:.40}. {did_you_mean(word, known)}")

    def _add(self, kind: Type, op: Op, a: int = 0, b: int = 0) -> _Value:
        self.steps.append(Step(op, a, b))
        return _Value(len(self.steps) - 1, kind)

    def _constant(self, kind: Type, number: float = 0, cards: int = 0) -> _Value:
        self.steps.append(Step(Op.CONSTANT, cards=cards, number=float(number)))
        return _Value(len(self.steps) - 1, kind)

    def joined(self, op: Op, values: Iterable[_Value]) -> _Value:
        start = self._constant(Type.TRUTH, op is Op.AND)
        return reduce(lambda a, b: self._add(Type.TRUTH, op, a.step, b.step), values, start)

    def _negated(self, value: _Value) -> _Value:
        return self._add(Type.TRUTH, Op.NOT, value.step)

    def expression(self, text: str, value: _Value) -> Expression:
        steps = tuple(self.steps[: value.step + 1])
        return Expression(text, steps, value.type, self.stage, self.sees_hidden)

    def value(self, node: ast.expr) -> _Value:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._error(node, f"this is nested more deeply than the limit of {MAX_DEPTH}.")
        value = self._form(node)
        self._depth -= 1
        return value

    def _form(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(int() | float() as number) if abs(number) <= LARGEST_NUMBER:
                return self._constant(Type.TRUTH if type(number) is bool else Type.NUMBER, number)
            case ast.Constant(str()):
                raise self._error(node, "quoted text needs something to be compared with.")
            case ast.Name(name) if name in SEATS:
                return self._constant(Type.SEAT, SEATS.index(name))
            case ast.Name("table" | "choice" as name):
                raise self._error(node, f"say what about it, as in {name}.kind.")
            case ast.Name(name):
                known = (*SEATS, "table", "choice", "True", "False")
                if name in SEAT_FACTS:
                    raise self._error(node, f"say whose, as in me.{name}.")
                raise self._unknown(node, "name", name, known)
            case ast.Attribute(ast.Name("table" | "choice")):
                return self._fact_of_decision(node)
            case ast.Attribute():
                return self._fact(node)
            case ast.Call(ast.Attribute(of, "has" | "count" as asked), [text], []):
                return self._cards_named(self.typed(of, Type.CARDS), asked, text)
            case ast.Call(ast.Attribute() as function):
                self.value(function)
                raise self._error(node, f"{function.attr} takes no brackets.")
            case ast.BoolOp(op, parts):
                return self.joined(
                    Op.AND if type(op) is ast.And else Op.OR, map(self._truth, parts)
                )
            case ast.UnaryOp(ast.Not(), operand):
                return self._negated(self._truth(operand))
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                a, b = self._constant(Type.NUMBER), self.typed(operand, *_NUMERIC)
                signed = Op.SUBTRACT if type(sign) is ast.USub else Op.ADD
                return self._add(Type.NUMBER, signed, a.step, b.step)
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                a, b = self.typed(left, *_NUMERIC), self.typed(right, *_NUMERIC)
                return self._add(Type.NUMBER, _ARITHMETIC[type(op)], a.step, b.step)
            case ast.Compare(left, ops, rights):
                return self.joined(Op.AND, map(self._compared, [left, *rights], ops, rights))
        raise self._error(
            node,
            "a condition has only facts, numbers, and, or, not, in, comparisons and + - * / // %.",
        )

    def typed(self, node: ast.expr, *kinds: Type) -> _Value:
        if (value := self.value(node)).type not in kinds:
            hint = _HINTS.get(value.type, "")
            raise self._error(node, f"this is {value.type.value}, not {kinds[0].value}.{hint}")
        return value

    def _truth(self, node: ast.expr) -> _Value:
        return self.typed(node, *USES["condition"])

    def _fact(self, node: ast.Attribute) -> _Value:
        of, name = self.typed(node.value, Type.SEAT, Type.CARDS), node.attr
        if of.type is Type.CARDS and name in ("has", "count"):
            raise self._error(node, f"a set's {name} takes cards in quotes, as in {name}('A').")
        known = CARDS_FACTS if of.type is Type.CARDS else tuple(SEAT_FACTS)
        if of.type is Type.SEAT and name in ("has", "count", *CARDS_FACTS) and name not in known:
            raise self._error(node, f"say of which cards, as in me.dealt.{name} or me.held.{name}.")
        if name not in known:
            raise self._unknown(
                node, "fact", name, (*known, *["has", "count"] * (known is CARDS_FACTS))
            )
        if of.type is Type.CARDS:
            return self._add(Type.NUMBER, Op.CARDS_FACT, of.step, known.index(name))
        self._admit(node, SEAT_FACTS[name])
        return self._add(SEAT_FACTS[name].type, Op.SEAT_FACT, of.step, known.index(name))

    def _admit(self, node: ast.Attribute, fact: Fact) -> None:
        at, whose = self._scope.at, getattr(node.value, "id", "")
        if at is None and fact.stage is Stage.NOW:
            raise self._error(
                node, "this is a fact of a decision. Of a deal, ask for dealt or held."
            )
        is_unsettled = fact.stage is Stage.EXCHANGED and at in _LAST_STAGE_AT
        if at is not None and (fact.stage is Stage.END or is_unsettled):
            raise self._error(node, "this is settled only later, and the choice may change it.")
        is_dealt_later = at == "grand" and fact.stage is Stage.DEALT
        if at is not None and (
            is_dealt_later or (fact.known_to != SEATS and whose not in fact.known_to)
        ):
            if not self._scope.sees_hidden:
                raise self._error(
                    node, "the seat that decides cannot know this. Only `by` may look."
                )
            self.sees_hidden = True
        self.stage = max(self.stage, fact.stage)

    def _fact_of_decision(self, node: ast.Attribute) -> _Value:
        at, name, is_table = self._scope.at, node.attr, getattr(node.value, "id", "") == "table"
        if at is None or not (is_table or self._scope.has_choice):
            place = "at an experiment's decision" if is_table else "in an experiment's option"
            raise self._error(node.value, f"this is known only {place}.")
        self.stage = max(self.stage, Stage.NOW)
        choices = {word: kind for word, (kind, ats) in CHOICE_FACTS.items() if at in ats}
        if name not in (known := TABLE_FACTS if is_table else choices):
            raise self._unknown(
                node, "fact" if is_table else f"fact of a choice at {at},", name, known
            )
        code = list(TABLE_FACTS if is_table else CHOICE_FACTS).index(name)
        return self._add(known[name], Op.TABLE_FACT if is_table else Op.CHOICE_FACT, b=code)

    def _cards_named(self, cards: _Value, asked: str, node: ast.expr) -> _Value:
        def count(some: int) -> _Value:
            return self._add(
                Type.NUMBER, Op.COUNT, cards.step, self._constant(Type.CARDS, cards=some).step
            )

        def at_least(some: int, least: int) -> _Value:
            needed = self._constant(Type.NUMBER, least)
            return self._add(Type.TRUTH, Op.AT_MOST, needed.step, count(some).step)

        if (
            not isinstance(node, ast.Constant)
            or not isinstance(node.value, str)
            or not node.value.strip()
        ):
            raise self._error(node, f"name the cards in quotes, as in {asked}('Dragon A').")
        try:
            needs = needs_of(node.value)
        except InputError as error:
            raise self._error(node, str(error)) from None
        if asked == "count":
            return count(any_of(node.value))
        return self.joined(Op.AND, (at_least(*need) for need in needs if need[1]))

    def _compared(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> _Value:
        if isinstance(op, ast.NotIn | ast.NotEq):
            return self._negated(
                self._compared(left, ast.In() if type(op) is ast.NotIn else ast.Eq(), right)
            )
        if isinstance(op, ast.Is | ast.IsNot):
            raise self._error(right, "compare with == or !=, not with `is`.")
        if isinstance(op, ast.In) and isinstance(right, ast.Tuple | ast.List | ast.Set):
            return self.joined(Op.OR, (self._equal(left, one) for one in right.elts))
        if isinstance(op, ast.In):
            return self._cards_named(self.typed(right, Type.CARDS), "has", left)
        if isinstance(op, ast.Eq):
            return self._equal(left, right)
        sides = [self.typed(side, *_NUMERIC).step for side in (left, right)]
        a, b = reversed(sides) if isinstance(op, ast.Gt | ast.GtE) else sides
        return self._add(
            Type.TRUTH, Op.LESS if isinstance(op, ast.Lt | ast.Gt) else Op.AT_MOST, a, b
        )

    def _equal(self, left: ast.expr, right: ast.expr) -> _Value:
        left, right = (right, left) if isinstance(left, ast.Constant) else (left, right)
        a, constant = self.value(left), right.value if isinstance(right, ast.Constant) else None
        if isinstance(constant, str):
            b = self._word(a.type, constant, right)
        elif a.type is Type.CALL and isinstance(constant, bool):
            a, b = self._negated(a), self._constant(Type.TRUTH, not constant)
        elif a.type is Type.SEAT and type(constant) is int:  # counted from `me`, as a view counts
            b = self.value(right)
        else:
            b = self.typed(right, *((a.type,) if a.type not in _NUMERIC else _NUMERIC))
        return self._add(
            Type.TRUTH, Op.SAME_CARDS if a.type is Type.CARDS else Op.EQUAL, a.step, b.step
        )

    def _word(self, kind: Type, word: str, node: ast.expr) -> _Value:
        if kind is Type.NAME:
            self._names += [word] * (word not in self._names)
            return self._constant(kind, self._names.index(word))
        if kind not in WORDS:
            hint = f"Write has({word!r:.40})." if kind is Type.CARDS else "A Jack is 11, an Ace 14."
            raise self._error(node, f"{kind.value} cannot be compared with text. {hint}")
        folded = word.strip().casefold().replace(" ", "_")
        folded = "pass" if kind is Type.KIND and folded == "none" else folded
        if folded not in WORDS[kind]:
            raise self._unknown(node, "word", word, WORDS[kind])
        return self._constant(kind, WORDS[kind].index(folded))
