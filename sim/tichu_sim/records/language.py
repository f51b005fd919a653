"""Conditions: text in Python's syntax, held against a list of allowed forms and never executed.

docs/questions.md describes the language. `parse` gives the steps that `evaluator` runs.
"""

import ast
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.records.condition_text import ConditionText
from tichu_sim.records.expressions import LARGEST_NUMBER, Expression, Op, Step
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

MAX_DEPTH = 30

_ARITHMETIC = {
    **{ast.Add: Op.ADD, ast.Sub: Op.SUBTRACT, ast.Mult: Op.MULTIPLY},
    **{ast.Div: Op.DIVIDE, ast.FloorDiv: Op.FLOOR_DIVIDE, ast.Mod: Op.MODULO},
}
_HINTS = {Type.CARDS: " Try its .rank or .size.", Type.SEAT: " Try me.dealt.has(...), say."}
_NUMERIC = (Type.NUMBER, Type.TRUTH)
_BEFORE_THE_EXCHANGE = ("grand", "exchange")
_OTHER_WORDS = {(Type.KIND, "none"): "pass", (Type.CALL, "grand_tichu"): "grand"}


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
    tree = parser.text.tree()
    if use == "breakdown" and getattr(tree, "attr", "").startswith(("gave_", "got_")):
        return parser.expression(text, parser.face(tree))
    value = parser.typed(tree, *USES[use])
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

    early = parser.joined(Op.AND, map(parser.value, early_parts(parser.text.tree())))
    return parser.expression(condition.text, early)


class _Value(NamedTuple):
    step: int
    type: Type


class _Parser:
    def __init__(self, text: str, scope: Scope, names: list[str]) -> None:
        self.text, self._scope, self._names = ConditionText(text), scope, names
        self._error, self._depth = self.text.error, 0
        # A chain of comparisons uses an operand twice, which nesting would multiply.
        self._values: dict[ast.expr, _Value] = {}
        self.steps: list[Step] = []
        self.stage, self.sees_hidden = Stage.FIRST_EIGHT, False

    def _unknown(self, node: ast.expr, what: str, word: str, known: Iterable[str]) -> InputError:
        problem = f"unknown {what} {word!r:.40}. {did_you_mean(word, known)}"
        return self._error(node, problem, getattr(node, "attr", ""))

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
        if node not in self._values:
            self._values[node] = self._form(node)
        self._depth -= 1
        return self._values[node]

    def face(self, node: ast.expr) -> _Value:
        return self._add(Type.FACE, Op.FACE, self.typed(node, Type.CARDS).step)

    def _form(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(int() | float() as number) if abs(number) <= LARGEST_NUMBER:
                return self._constant(Type.TRUTH if type(number) is bool else Type.NUMBER, number)
            case ast.Constant(int() | float()):
                raise self._error(node, f"this is beyond the limit of {LARGEST_NUMBER:.0e}.")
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
            raise self._error(node, f"say which cards, as in {name}('A').", name)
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
        is_unsettled = fact.stage is Stage.EXCHANGED and at in _BEFORE_THE_EXCHANGE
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
        def count(some: _Value) -> _Value:
            return self._add(Type.NUMBER, Op.COUNT, cards.step, some.step)

        def at_least(some: _Value, least: _Value) -> _Value:
            return self._add(Type.TRUTH, Op.AT_MOST, least.step, count(some).step)

        def named(some: int) -> _Value:
            return self._constant(Type.CARDS, cards=some)

        if not isinstance(node, ast.Constant | ast.Name):
            some = self.typed(node, Type.CARDS, Type.NUMBER)
            if some.type is Type.NUMBER:
                some = self._add(Type.CARDS, Op.OF_RANK, some.step)
                least = self._constant(Type.NUMBER, 1)
            else:
                least = self._add(Type.NUMBER, Op.CARDS_FACT, some.step, CARDS_FACTS.index("size"))
            return count(some) if asked == "count" else at_least(some, least)
        text = getattr(node, "value", None)
        try:
            needs = [need for need in needs_of(text) if need[1]] if isinstance(text, str) else []
        except InputError as error:
            raise self._error(node, str(error)) from None
        if not needs:
            raise self._error(node, f"name the cards in quotes, as in {asked}('Dragon A').")
        if asked == "count":
            return count(named(any_of(str(text))))
        enough = (at_least(named(some), self._constant(Type.NUMBER, n)) for some, n in needs)
        return self.joined(Op.AND, enough)

    def _compared(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> _Value:
        is_denied = isinstance(op, ast.NotIn | ast.NotEq)
        if isinstance(op, ast.Is | ast.IsNot):
            raise self._error(right, "compare with == or !=, not with `is`.")
        if isinstance(op, ast.Eq | ast.NotEq):
            return self._equal(left, right, is_denied)
        if isinstance(op, ast.In | ast.NotIn):
            if isinstance(right, ast.Tuple | ast.List | ast.Set):
                each = (self._equal(left, one, is_denied) for one in right.elts)
                return self.joined(Op.AND if is_denied else Op.OR, each)
            if isinstance(right, ast.Constant):
                raise self._error(right, "this is one value, not a list. Compare with `==`.")
            has = self._cards_named(self.typed(right, Type.CARDS), "has", left)
            return self._negated(has) if is_denied else has
        sides = [self.typed(side, *_NUMERIC).step for side in (left, right)]
        a, b = reversed(sides) if isinstance(op, ast.Gt | ast.GtE) else sides
        return self._add(
            Type.TRUTH, Op.LESS if isinstance(op, ast.Lt | ast.Gt) else Op.AT_MOST, a, b
        )

    def _equal(self, left: ast.expr, right: ast.expr, is_denied: bool) -> _Value:
        left, right = (right, left) if isinstance(left, ast.Constant) else (left, right)
        a, constant = self.value(left), right.value if isinstance(right, ast.Constant) else None
        if isinstance(constant, str):
            b = self._word(a.type, constant, right)
        elif a.type is Type.CALL and isinstance(constant, bool):
            a, b = self._negated(a), self._constant(Type.TRUTH, not constant)
        elif a.type is Type.SEAT and type(constant) is int and constant < len(SEATS):
            b = self.value(right)  # counted from `me`, as a view counts
        else:
            b = self.typed(right, *((a.type,) if a.type not in _NUMERIC else _NUMERIC))
        if a.type is Type.CARDS:
            a = self._add(Type.NUMBER, Op.DIFFERENT_CARDS, a.step, b.step)
            b = self._constant(Type.NUMBER)
        return self._add(Type.TRUTH, Op.UNEQUAL if is_denied else Op.EQUAL, a.step, b.step)

    def _word(self, kind: Type, word: str, node: ast.expr) -> _Value:
        if kind is Type.NAME:
            self._names += [word] * (word not in self._names)
            return self._constant(kind, self._names.index(word))
        if kind not in WORDS:
            hint = f"Write has({word!r:.40})." if kind is Type.CARDS else "A Jack is 11, an Ace 14."
            raise self._error(node, f"{kind.value} cannot be compared with text. {hint}")
        folded = word.strip().casefold().replace(" ", "_")
        folded = _OTHER_WORDS.get((kind, folded), folded)
        if folded not in WORDS[kind]:
            raise self._unknown(node, "word", word, WORDS[kind])
        return self._constant(kind, WORDS[kind].index(folded))
