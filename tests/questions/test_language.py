"""The compiled evaluator against a slow twin, and the parser against whatever can be typed."""

import math
import operator
from functools import cache

import pytest
from hypothesis import given, settings, strategies as st

import tichu_sim as ts
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import Rules
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.records.condition_text import MAX_LENGTH
from tichu_sim.records.evaluator import assemble, evaluate
from tichu_sim.records.facts import CONTEXT
from tichu_sim.records.language import MAX_DEPTH, Scope, parse, part_before_play

SEATS = ("me", "next", "partner", "previous")
RANKS = {"Dog": 0, "Mahjong": 1, "Phoenix": 15, "Dragon": 15}
RANKS |= {rank + suit: 2 + at for at, rank in enumerate("23456789TJQKA") for suit in "rgbs"}


@cache
def deals():
    lineup = Lineup([build_player(PlayerSpec("caller"))] * 4, Rules(), seed=1)
    played = lineup.replay(range(0, 400, 2), in_game=False)
    return played[played["table"]["now"]["calls"].any(axis=1)][:8]


@cache
def twin_seats(index):
    """Each seat's facts as plain Python values, worked out from the deal's record alone."""
    record, seats = DealRecord.of(deals()[index], Rules()), []
    for seat in range(4):
        facts = {"first_eight": record.first_eight[seat], "dealt": record.dealt[seat]}
        for step, other in enumerate(SEATS[1:], 1):
            facts[f"gave_{other}"] = record.gifts[seat][step - 1]
            facts[f"got_{other}"] = record.gifts[(seat + step) % 4][3 - step]
        sets = {name: set(ts.format_cards(cards).split()) for name, cards in facts.items()}
        gave, got = (
            set().union(*(sets[f"{way}_{s}"] for s in SEATS[1:])) for way in ("gave", "got")
        )
        points = record.score[seat % 2] - record.score[1 - seat % 2]
        call = ("none", "tichu", "grand")[deals()[index]["table"]["now"]["calls"][seat]]
        seats.append(sets | {"held": sets["dealt"] - gave | got, "points": points, "call": call})
    return seats


def fact(names):
    def of(seat, name):
        return f"{SEATS[seat]}.{name}", lambda at: at[seat][name]

    return st.builds(of, st.integers(0, 3), st.sampled_from(names))


def applied(form, function, *parts):
    def of(*chosen):
        text = form.format(*(part[0] for part in chosen))
        return text, lambda at: function(*(part[1](at) for part in chosen))

    return st.builds(of, *parts)


def constant(values):
    return values.map(lambda value: (repr(value), lambda _: value))


def named(cards, word):
    return {
        card
        for card in cards
        if card == word or (len(word) == 1 == len(card) - 1 and card[0] == word)
    }


def has(cards, text):
    words = text.split()
    ranks = (word for word in words if len(word) == 1)
    return all(word in cards for word in words if len(word) > 1) and all(
        len(named(cards, rank)) >= sum(w[0] == rank and len(w) < 3 for w in words) for rank in ranks
    )


def of_rank(cards, rank):
    return [card for card in cards if RANKS[card] == rank and len(card) == 2]


def unequal(a, b):
    return a < b or a > b


def arithmetic(function):
    def safely(a, b):
        try:
            return float(value) if abs(value := function(a, b)) <= 1e15 else math.nan
        except ZeroDivisionError:
            return math.nan

    return safely


def truth(value):
    return value == value and bool(value)


GIFTS = [f"{way}_{seat}" for way in ("gave", "got") for seat in SEATS[1:]]
CARDS = fact(["first_eight", "dealt", "held", *GIFTS])
WORDS = constant(st.sampled_from(["A", "A A", "Dragon", "Ar A", "K K 2", "Dog 5g", "Phoenix A 9"]))
CALLS = constant(st.sampled_from(["none", "tichu", "grand"]))
LEAVES = st.one_of(
    constant(st.integers(0, 15) | st.sampled_from([0.5, 1e9, True, False])),
    fact(["points"]),
    applied("{}.size", len, CARDS),
    applied("{}.rank", lambda cards: max(map(RANKS.get, cards)), CARDS),
    applied("{}.has({})", has, CARDS, WORDS),
    applied("({1} in {0})", has, CARDS, WORDS),
    applied(
        "{}.count({})",
        lambda c, t: len(set().union(*(named(c, w) for w in t.split()))),
        CARDS,
        WORDS,
    ),
    applied("{}.lowest", lambda cards: min(map(RANKS.get, cards)), CARDS),
    applied("{}.has({})", operator.ge, CARDS, CARDS),
    applied("{}.count({})", lambda a, b: len(a & b), CARDS, CARDS),
    applied(
        "{}.count({}.rank)", lambda a, b: len(of_rank(a, max(map(RANKS.get, b)))), CARDS, CARDS
    ),
    applied(
        "{}.has({}.lowest)", lambda a, b: any(of_rank(a, min(map(RANKS.get, b)))), CARDS, CARDS
    ),
    applied("({} == {})", operator.eq, CARDS, CARDS),
    applied("({} != {})", operator.ne, CARDS, CARDS),
    applied("({} != {})", operator.ne, fact(["call"]), CALLS),
    applied("({} in ({}, {}))", lambda a, *b: a in b, fact(["call"]), CALLS, CALLS),
)
SIGNS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod"}
COMPARISONS = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">=": "ge", ">": "gt"}


def grown(part):
    return st.one_of(
        *(
            applied(f"({{}} {s} {{}})", arithmetic(getattr(operator, f)), part, part)
            for s, f in SIGNS.items()
        ),
        *(
            applied(f"({{}} {s} {{}})", unequal if f == "ne" else getattr(operator, f), part, part)
            for s, f in COMPARISONS.items()
        ),
        applied("({} < {} <= {})", lambda a, b, c: a < b <= c, part, part, part),
        applied("({} and {})", lambda a, b: truth(a) and truth(b), part, part),
        applied("({} or {})", lambda a, b: truth(a) or truth(b), part, part),
        applied(
            "({} not in ({}, {}))",
            lambda a, b, c: unequal(a, b) and unequal(a, c),
            part,
            part,
            part,
        ),
        applied("(not {})", lambda a: not truth(a), part),
        applied("(-{})", operator.neg, part),
    )


@given(st.recursive(LEAVES, grown, max_leaves=10))
@settings(max_examples=400, deadline=None, derandomize=True)
def test_an_expression_has_the_value_that_its_twin_gives(expression):
    (text, twin), context = expression, new_record(CONTEXT)
    parsed = parse(text, Scope(), [], "condition")
    program = assemble(parsed, part_before_play(parsed, []))
    for index, deal in enumerate(deals()):
        context.me = index % 4
        expected = float(twin([twin_seats(index)[(index + step) % 4] for step in range(4)]))
        assert evaluate(program, 0, deal, context) == pytest.approx(expected, nan_ok=True)
        assert evaluate(program, 1, deal, context) or not truth(expected)


TOKENS = (
    "me next table choice . . hand dealt has count rank call kind owner player ( ) ( ) [ ] , 'A' "
    "'none' ' \" 1 1e999 0x1f 2j and or not in is if else lambda : = == < + - * ** % ~ & ! \\ \n "
    "\0 é \ud800 __class__ None ... f'{1}' b'x' * @ := ; #"
)
SOUP = st.lists(st.sampled_from(TOKENS.split(" ")), max_size=14).map(" ".join)


@given(SOUP | st.text(max_size=40), st.sampled_from([None, "grand", "exchange", "play"]))
@settings(max_examples=3000, deadline=2000, derandomize=True)
def test_any_text_is_parsed_or_refused(text, at):
    try:
        parsed = parse(text, Scope(at, has_choice=True), [], "condition")
    except ts.InputError as error:
        assert "^" in str(error).splitlines()[-1]
    else:
        assert all(step.a < at for at, step in enumerate(parsed.steps) if step.a)


@pytest.mark.parametrize(
    ("text", "words", "marked"),
    [
        ("partnr.call == 'grand'", "Did you mean 'partner'?", "partnr"),
        ("me.dealt.sise > 1", "Did you mean 'size'?", "sise"),
        ("me.player == 'Jäger' and me.cal", "Did you mean 'call'?", "cal"),
        ("me.call == 'grnd'", "Did you mean 'grand'?", "'grnd'"),
        ("me.dealt.has('Dragn')", "unknown card 'Dragn'", "'Dragn'"),
        ("me.dealt.has(Dragon)", "in quotes", "Dragon"),
        ("me.has('Dog')", "me.dealt.has", "me"),
        ("made", "say whose", "made"),
        ("me.call = 'grand'", "Compare with `==`", "="),
        ("me.made && next.made", "Write `and`", "&"),
        ("me.wish == 'A'", "an Ace 14", "'A'"),
        ("me.dealt > 3", "a set of cards, not a number", "me.dealt"),
        ("me.dealt.size()", "takes no brackets", "me.dealt.size()"),
        ("me.hand.size", "a fact of a decision", "me.hand"),
        ("table.kind == 'pair'", "only at an experiment's decision", "table"),
        ("__import__('os').getcwd()", "a condition has only", "__import__('os')"),
        ("me.dealt.__class__", "unknown fact", "__class__"),
        ("me.made  # a call\n and next.made", "cannot hold a comment", "#"),
        ("me.dealt.has(',')", "name the cards", "','"),
        ("me == 7", "a number, not a seat", "7"),
        ("me.points < 1e99", "beyond the limit", "1e99"),
        ("me.call in ('grand')", "Compare with `==`", "'grand'"),
        ("2 ** 99", "a condition has only", "2 ** 99"),
    ],
)
def test_an_error_points_at_its_place(text, words, marked):
    with pytest.raises(ts.InputError) as refusal:
        ts.simulate(given=text)
    problem, line, marks = str(refusal.value).splitlines()
    assert problem.startswith("given: ") and words in problem
    assert line[marks.index("^") : len(marks)] == marked


@pytest.mark.parametrize(
    "text", ["1 + " * MAX_LENGTH + "1", "not " * MAX_DEPTH + "1", "(" * 400 + "1" + ")" * 400]
)
def test_text_past_the_limits_is_refused(text):
    with pytest.raises(ts.InputError, match=r"the limit of|too many nested"):
        ts.simulate(given=text)


def test_quotes_and_line_ends_from_a_word_processor_are_read():
    typed = " me.call\u00a0== \u2018Grand Tichu\u2019\nand me.dealt.has(\u201cdragon\u201d) "
    clean = "me.call == 'grand' and me.dealt.has('Dragon')"
    assert (
        parse(typed, Scope(), [], "condition").steps == parse(clean, Scope(), [], "condition").steps
    )


@pytest.mark.parametrize(
    "text", ["0<(" * 25 + "1" + ")<2" * 25, "(" * 25 + "1" + " in (1,2,3))" * 25]
)
def test_steps_grow_with_the_text_and_not_with_its_nesting(text):
    assert len(parse(text, Scope(), [], "condition").steps) < 2 * len(text)
