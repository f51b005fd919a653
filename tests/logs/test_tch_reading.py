import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from reference.logs import NAMES, random_log
from scripted_logs import parse_log
from tichu_sim.engine.rules import PRESETS, Rules
from tichu_sim.errors import InputError
from tichu_sim.logs.tch_splitting import MAX_LINES_PER_DEAL
from tichu_sim.logs.tch_words import rules_line
from tichu_sim.logs.tch_writing import format_deal

SHARED_LOGS = Path(__file__).parents[3] / "shared" / "bsw-logs"
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("TICHU_SIM_EXAMPLES", 150)),
)


def parse(text):
    return list(parse_log((f"{line}\n" for line in text.split("\n")), "test.tch"))


def facts(deal):
    """What a deal says, without names and line numbers."""
    hands = [hand.cards for dealt in (deal.first_eight, deal.hands) for hand in dealt.values()]
    return hands, [action[1:] for action in deal.actions], deal.score, deal.flaw


def test_every_kind_of_line_is_read_with_its_number():
    (deal,) = parse(
        "---------------Gr.Tichukarten------------------\n"
        "(2)Cy Dr Ph RA GK BD SB R10 Hu \n"
        "Grosses Tichu: (2)Cy\n"
        "Schupfen:\n"
        "(1)Bo gibt: Cy: S10 - Di: Ma - Al: B2 - \n"
        "BOMBE: (0)Al (3)Di \n"
        "---------------Rundenverlauf------------------\n"
        "Tichu: (3)Di\n"
        "(3)Di: Ph G2 \n"
        "Wunsch:D\n"
        "(0)Al passt.\n"
        "(1)Bo passt\n"
        "Drache an: (2)Cy\n"
        "Ergebnis: -125 - -75\n"
    )
    assert deal.first_eight == {2: (2, ("Dragon", "Phoenix", "Ar", "Kg", "Qb", "Js", "Tr", "Dog"))}
    assert deal.actions == [
        (3, "grand", 2, (), 0),
        (5, "give", 1, ("Ts", "Mahjong", "2b"), 0),
        (8, "tichu", 3, (), 0),
        (9, "play", 3, ("Phoenix", "2g"), 0),
        (10, "wish", -1, (), 12),
        (11, "pass", 0, (), 0),
        (12, "pass", 1, (), 0),
        (13, "dragon", 2, (), 0),
    ]
    assert (deal.names[2], deal.bomb_holders, deal.score) == ("Cy", (0, 3), (-125, -75))
    assert (deal.line, deal.last_line, deal.flaw) == (1, 14, None)


@pytest.mark.parametrize("seed", range(4))
def test_what_is_read_is_written_back_unchanged(seed):
    (deal,) = parse(random_log(seed))
    assert deal.names == NAMES
    assert format_deal(deal) == random_log(seed)


def test_the_writer_gives_the_servers_own_bytes():
    if not SHARED_LOGS.is_dir():
        pytest.skip("the BrettspielWelt logs are not here")
    text = (SHARED_LOGS / "game_02.tch").read_text(encoding="utf-8")
    assert "".join(map(format_deal, parse(text))) == text


@pytest.mark.parametrize(
    "name",
    [
        *("", "Dr", "B2", "passt", "gibt", "a-", "-", "---", "x:y", "(1)", "Tichu:", "[red]$x$"),
        *("Mr\N{NO-BREAK SPACE}Dr", "\N{NO-BREAK SPACE}x", "two words", "Ergebnis", "İß"),
    ],
)
def test_only_the_seat_number_is_trusted(name):
    (clean,) = parse(random_log(0))
    (renamed,) = parse(format_deal(replace(clean, names=[name] * 4)))
    assert facts(renamed) == facts(clean)
    assert renamed.names == [name.strip()] * 4


@seeded
@given(st.lists(st.text("aBDr2äß.-!_\N{NO-BREAK SPACE}", max_size=8), min_size=4, max_size=4))
def test_any_names_leave_the_deal_the_same(names):
    (clean,) = parse(random_log(1))
    (renamed,) = parse(format_deal(replace(clean, names=names)))
    assert facts(renamed) == facts(clean)


def test_a_deal_restarted_before_the_exchange_counts_once():
    abandoned = random_log(0).partition("Schupfen:")[0]
    for length in range(1, abandoned.count("\n") + 1):
        start = "".join(abandoned.splitlines(keepends=True)[:length])
        deals = parse(start + random_log(1) + random_log(2))
        assert [(deal.number, deal.restarts) for deal in deals] == [(1, 1), (2, 0)]
        assert facts(deals[0]) == facts(parse(random_log(1))[0])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("(0)Anna: X7", "'X7' is not a card"),
        ("(0)Anna:", "neither plays nor passes"),
        ("(4)Eve passt.", "not a line of a BrettspielWelt log"),
        ("(0)Anna gibt: b: R2 - c: R3 - ", "must give 3 cards, not 2"),
        ("Wunsch:1", "'1' cannot be wished for"),
        ("Ergebnis: " + "9" * 500 + " - 0", "not a line of a BrettspielWelt log"),
    ],
)
def test_a_bad_line_is_named_and_costs_only_its_own_deal(line, reason):
    lines = random_log(0).splitlines(keepends=True)
    first, second = parse("".join([*lines[:30], f"{line}\n", *lines[30:]]) + random_log(1))
    assert first.flaw.line == 31
    assert reason in first.flaw.reason
    assert facts(second) == facts(parse(random_log(1))[0])


def test_a_deal_that_lost_its_start_is_still_counted():
    tail = "".join(random_log(0).splitlines(keepends=True)[30:])
    assert [bool(deal.hands) for deal in parse(tail + random_log(1))] == [False, True]


@pytest.mark.parametrize("rules", [PRESETS["greek"], PRESETS["czech"], Rules(wish=False)])
def test_stated_house_rules_hold_for_one_deal(rules):
    deals = parse(f"{rules_line(rules).upper()}\n{random_log(0)}{random_log(1)}")
    assert [deal.rules for deal in deals] == [rules, None]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("House rules (tichu-sim format 2): wish = false", "newer"),
        ("House rules (tichu-sim format 1): whish = false", "Did you mean 'wish'"),
        ("House rules (tichu-sim format 1): wish", "option = value"),
        ("House rules (tichu-sim format 1): wish = " + "[" * 1500, "option = value"),
    ],
)
def test_house_rules_that_cannot_be_read_are_not_taken_as_official(line, reason):
    (deal,) = parse(f"{line}\n{random_log(0)}")
    assert deal.flaw.line == 1
    assert reason in deal.flaw.reason


def test_endless_text_is_refused_at_the_stated_limit():
    with pytest.raises(InputError, match=f"line {MAX_LINES_PER_DEAL + 1}: .* 10,000 lines"):
        list(parse_log(iter(lambda: "\n", None), "endless"))


def test_an_endless_deal_is_refused_at_the_stated_limit():
    with pytest.raises(InputError, match=f"line {MAX_LINES_PER_DEAL + 2}: .* 10,000 lines"):
        list(parse_log(iter(lambda: "(0)Anna passt.\n" * 777, None), "endless"))


@seeded
@given(st.integers(0, 4000), st.integers(0, 1500), st.text("-(0)\n", max_size=8))
def test_lines_may_come_one_by_one_or_all_at_once(start, length, junk):
    text = random_log(0) + random_log(1)
    text = text[:start] + junk + text[start + length :] + random_log(2)
    assert list(parse_log([text], "test.tch")) == parse(text)


@seeded
@given(st.integers(0, 2000), st.integers(0, 300), st.text(max_size=30))
def test_damage_to_one_deal_never_reaches_the_next(start, length, junk):
    text = random_log(0)
    deals = parse(text[:start] + junk + text[start + length :] + random_log(1))
    assert facts(deals[-1]) == facts(parse(random_log(1))[0])
