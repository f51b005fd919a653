import os
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from reference.cards import RULE_SETS
from reference.logs import NAMES, random_log
from reference.twins import as_rules
from scripted_logs import ALL_OUT_OF_0, judge, judge_all, script
from tichu_sim import Rules, parse_cards
from tichu_sim.engine import keys, state
from tichu_sim.logs.narrator import narrate
from tichu_sim.logs.tch_writing import format_deal

EXAMPLES = int(os.environ.get("TICHU_SIM_EXAMPLES", 150))
QUIRKS = Path(__file__).with_name("quirks")
FLUSH = "S2 S3 S4 S5 S6"
# Seat 0 goes out at once, seat 1 leads the Dog, and seat 2 takes the lead and never loses it.
DOUBLE_WIN = (
    f"{ALL_OUT_OF_0}; 123; (1): Hu; (3): B7; 1; (2): RA; 312; "
    "(2): G2 B2 R3 B3 G4 B4 G5 B5 R6 B6; 312; (2): G7; 312; (2): BA; 312; (2): Dr"
)


def plays_of(deal, cards):
    return [key for _, played, key in deal.record.events if played == parse_cards(cards)]


@pytest.mark.parametrize("name", RULE_SETS)
def test_deals_that_the_slow_implementation_played_are_ok(name):
    rules = RULE_SETS[name]
    for seed in range(3):
        deal = judge(random_log(f"{name} {seed}", rules), as_rules(rules))
        assert (deal.status, deal.flaw, deal.names) == ("ok", None, NAMES)


@pytest.mark.parametrize("seed", range(6))
def test_a_replayed_deal_can_be_stepped_through_and_told_again(seed):
    deal = judge(random_log(seed))
    *_, (position, _) = deal.record.steps()
    assert position.decision == state.OVER
    assert position.record() == deal.record
    assert judge(format_deal(narrate(deal.record, NAMES))).record == deal.record


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("(1): S2", "seat 1 plays, but it is seat 0's turn."),
        ("(0): R2; 2", "seat 2 passes, but it is seat 1's turn."),
        ("0", "seat 0 passes, but it must lead."),
        ("(0): Dr", "seat 0 plays Dragon, which it does not hold."),
        ("(0): R2; 1230; (0): R2", "seat 0 plays 2r, which it does not hold."),
        ("(0): R2 R2", "seat 0 plays a card twice."),
        ("(0): R2 G3", "seat 0 plays 2r 3g, which is no combination."),
        ("(0): RK; (1): S2", "seat 1 plays 2s, which does not beat Kr."),
        ("(0): R2; (1): R9 B9", "seat 1 plays 9r 9b, which does not beat 2r."),
        ("(0): R2; (1): Hu", "seat 1 plays Dog, which can only be led."),
        ("(0): Ma; Wunsch:9; 1", "seat 1 passes, but it can meet the wish for 9 and so must."),
        ("(0): Ma; Wunsch:10; (1): SA", "seat 1 plays As, but it can meet the wish for T"),
        ("(0): R2; Wunsch:9", "a wish is made, but not right after the Mahjong."),
        ("(0): Ma; 1; Wunsch:9", "a wish is made, but not right after the Mahjong."),
        (f"(1): {FLUSH}", "but only the leader, seat 0, may bomb an empty table."),
        (f"(0): R2; 1230; (1): {FLUSH}", "but only the leader, seat 0, may bomb an empty table."),
        ("(0): R2; 1; (2): Dr; 3012; Drache an: (0)", "to seat 0, but it must go to an opponent."),
        ("(0): R2; 1; (2): Dr; 3012; (2): G2", "must first give the Dragon's trick"),
        ("(0): R2; 1; (2): Dr; 3012; (2): G2; Drache an: (0)", "it must go to an opponent."),
        ("(0): R2; 1; (2): Dr; 3012; (2): G2; Drache an: (1); Drache an: (1)", "has not won one."),
        ("(0): R2; 1230; Drache an: (1)", "but the Dragon has not won one."),
        ("(0): R2; 1; Tichu: (0)", "seat 0 calls Tichu after its first play."),
        ("(0): R2; 1230; (0): G3; Tichu: (0)", "seat 0 calls Tichu after its first play."),
        ("Grosses Tichu: (1)", "seat 1 calls Grand Tichu after the exchange began."),
        ("(2) gibt: : Dr - : G2 - : B2 - ", "seat 2 gives cards a second time."),
        (f"{DOUBLE_WIN}; 3", "seat 3 passes, but the deal is over."),
    ],
)
def test_an_illegal_move_gets_its_line_and_its_rule(moves, reason):
    text = script(moves)
    deal = judge(text)
    assert (deal.status, deal.flaw.line, deal.score) == ("illegal", text.count("\n"), None)
    assert reason in deal.flaw.reason


@pytest.mark.parametrize(
    ("old", "new", "line", "reason"),
    [
        ("(1) S2 S3", "(1) S2 R2", 3, "the card 2r is dealt twice."),
        ("R9 B9 S9 S10", "R9 B9 S9 R10", 8, "the card Tr is dealt twice."),
        ("G4 B4 G5\n", "G4 B4 G7\n", 9, "seat 2 no longer has 7g of its first eight cards."),
        ("R7 R8\n", "R7\n", 2, "seat 0 must be dealt 8 cards, not 7."),
        ("(0) gibt: : SA", "(0) gibt: : Dr", 12, "seat 0 gives Dragon, which it does not hold."),
        ("(0) gibt: : SA", "(0) gibt: : RA", 12, "seat 0 gives a card twice."),
        ("---------------Start", "Tichu: (0)\n---------------Start", 6, "before it has 14 cards"),
    ],
)
def test_a_fault_before_the_play_gets_its_line_and_its_rule(old, new, line, reason):
    deal = judge(script(f"{DOUBLE_WIN}; Ergebnis: 200 - 0").replace(old, new, 1))
    assert (deal.status, deal.flaw.line) == ("illegal", line)
    assert reason in deal.flaw.reason


@pytest.mark.parametrize(
    ("calls", "moves", "score"),
    [
        ("", DOUBLE_WIN, (200, 0)),
        ("Grosses Tichu: (3); Grosses Tichu: (0)", DOUBLE_WIN, (400, -200)),
        ("Tichu: (0); Tichu: (0)", f"Tichu: (0); {DOUBLE_WIN}", (300, 0)),
        ("", f"Tichu: (3); Tichu: (3); {DOUBLE_WIN}", (200, -100)),
        ("", DOUBLE_WIN.replace("; 123", "; Tichu: (0); 123"), (300, 0)),
        (
            "",
            DOUBLE_WIN.replace("; 123", "; Wunsch:8; Tichu: (0); 123").replace("B7", "B8"),
            (300, 0),
        ),
        ("", DOUBLE_WIN.replace("; 123", "; 12; Tichu: (2); 3"), (100, 0)),
        ("", DOUBLE_WIN.replace("312", "31"), (200, 0)),
        ("Grosses Tichu: (0); Tichu: (0)", DOUBLE_WIN, (400, 0)),
        ("Grosses Tichu: (0)", f"Tichu: (0); {DOUBLE_WIN}", (400, 0)),
        ("Grosses Tichu: (3)", f"{DOUBLE_WIN}; Tichu: (3)", (200, -200)),
    ],
    ids=[
        "the Dragon wins double and is not given away",
        "Grand Tichus in any order",
        "a Tichu before the exchange, repeated",
        "a Tichu off turn",
        "a Tichu just after the first play",
        "a Tichu just after the first play and its wish",
        "a Tichu after a seat is out",
        "no pass by the trick's winner",
        "a Tichu on top of a Grand Tichu",
        "the same after the exchange",
        "the same after the last play",
    ],
)
def test_what_the_server_logs_is_accepted(calls, moves, score):
    deal = judge(script(f"{moves}; Ergebnis: {score[0]} - {score[1]}", calls))
    assert (deal.status, deal.score) == ("ok", score)
    *_, (position, _) = deal.record.steps()
    assert position.record() == deal.record


@pytest.mark.parametrize(
    ("name", "score"),
    [("dragon-gift-logged-late", (25, 75)), ("pass-after-final-dragon", (50, 50))],
)
def test_the_servers_quirks_around_the_dragon_are_accepted(name, score):
    deal = judge((QUIRKS / f"{name}.tch").read_text())
    assert (deal.status, deal.score) == ("ok", score)
    *_, (position, _) = deal.record.steps()
    assert position.record() == deal.record


def test_the_dragons_gift_may_be_logged_anywhere_later():
    moved = 0
    for seed in range(8):
        lines = random_log(seed).splitlines(keepends=True)
        record = judge(random_log(seed)).record
        for at in (at for at, line in enumerate(lines) if line.startswith("Drache")):
            for end in range(at + 1, len(lines), 3):
                late = [*lines[:at], *lines[at + 1 : end], lines[at], *lines[end:]]
                assert judge("".join(late)).record == record
                moved += 1
    assert moved > 30


def test_a_bomb_before_a_late_gift_is_the_next_lead():
    lines = script(f"(0): R2; (1): Dr; 230; (1): {FLUSH}; Drache an: (2)").splitlines(keepends=True)
    swap = {"Hu": "Dr", "Dr": "Hu"}  # in the opening, so that seat 1 has the Dragon and the bomb
    opening = re.sub("Hu|Dr", lambda card: swap[card[0]], "".join(lines[:16]))
    deal = judge(opening + "".join(lines[16:]))
    kinds = [keys.kind_of(event.key) for event in deal.record.events]
    assert (deal.status, kinds[-2:]) == ("incomplete", [keys.TRICK_GIVEN, keys.BOMB])


@pytest.mark.parametrize("move", ["(3): B7", "3", "2"])
def test_only_the_next_lead_may_come_before_the_dragons_gift(move):
    deal = judge(script(f"(0): R2; 1; (2): Dr; 3012; {move}; Drache an: (1)"))
    assert "seat 2 must first give the Dragon's trick" in deal.flaw.reason


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("(2)P2 passt.; (3)P3 passt.; Drache an: (2)P2", "ok"),
        ("Drache an: (2)P2; (2)P2 passt.", "ok"),
        ("(0)P0 passt.; Drache an: (2)P2", "illegal"),
        ("(2)P2 passt.", "incomplete"),
    ],
)
def test_only_the_seats_in_the_last_trick_may_pass_after_its_last_play(ending, status):
    text = (QUIRKS / "pass-after-final-dragon.tch").read_text()
    assert (
        judge(text.replace("(2)P2 passt.\nDrache an: (2)P2", ending.replace("; ", "\n"))).status
        == status
    )


def test_a_tichu_logged_with_a_grand_tichu_before_the_last_six_cards_is_that_grand_tichu():
    heading, text = "---------------Start", script(f"{DOUBLE_WIN}; Ergebnis: 400 - 0")
    assert judge(text.replace(heading, f"Grosses Tichu: (0)\nTichu: (0)\n{heading}")).status == "ok"


def test_an_impossible_score_differs_and_both_are_kept():
    deal = judge(script(f"{DOUBLE_WIN}; Ergebnis: 7 - -3"))
    assert (deal.status, deal.score, deal.logged.score) == ("score_differs", (200, 0), (7, -3))


def test_a_result_without_the_last_moves_is_incomplete():
    deal = judge(script("(0): R2; Ergebnis: 200 - 0"))
    assert (deal.status, deal.score) == ("incomplete", None)


def test_the_rules_asked_for_are_applied():
    text = script("(0): Ma; Wunsch:2")
    assert judge(text).status == "incomplete"
    assert "have none" in judge(text, Rules(wish=False)).flaw.reason


@pytest.mark.parametrize(
    ("printed", "reply", "rank"),
    [
        ("Ph S10 G10 R9 B9", "", 10),
        ("S10 G10 Ph R9 B9", "", 9),
        ("S10 G10 Ph R9 B9", "; 2; (3): GB BB SB B7 S7", 9),
    ],
)
def test_the_place_of_the_phoenix_suggests_its_reading(printed, reply, rank):
    deal = judge(script(f"(0): R2; (1): SA; 2301; (1): {printed}{reply}"))
    assert list(map(keys.whole_rank_of, plays_of(deal, "Ts Tg 9r 9b Phoenix"))) == [rank]


def test_the_phoenix_is_read_low_where_only_that_makes_the_deal_legal():
    moves = "(0): R2; (1): SA; 2301; (1): Ph S6 S5 S4 S3; (2): G7 R6 G5 G4 R3"
    deal = judge(script(moves))
    assert deal.status == "incomplete"
    assert list(map(keys.whole_rank_of, plays_of(deal, "3s 4s 5s 6s Phoenix"))) == [6]


@pytest.mark.parametrize(("score", "tricks_of_0"), [((25, 75), 1), ((0, 100), 0)])
def test_the_score_decides_whether_a_bomb_fell_on_a_finished_seats_trick(score, tricks_of_0):
    moves = (
        f"{ALL_OUT_OF_0}; 123; (1): {FLUSH}; 231; (1): R9 B9 S9 S10 G10; 231; (1): B10 Ph; 231; "
        "(1): SA; 231; (1): Hu; (3): B7 S7 G8 B8 S8; 23; (3): GB BB SB; 23; (3): RD BD SD; 23; "
        "(3): GK BK SK"
    )
    deal = judge(script(f"{moves}; Ergebnis: {score[0]} - {score[1]}"))
    taken = [seat for seat, _, key in deal.record.events if keys.kind_of(key) == keys.TRICK_TAKEN]
    assert (deal.status, taken.count(0)) == ("ok", tricks_of_0)


def test_a_log_cut_off_anywhere_is_incomplete_and_costs_no_other_deal():
    text, after = random_log(2).rstrip(), script(f"{DOUBLE_WIN}; Ergebnis: 200 - 0")
    play_starts = text.index("Schupfen:\n") + len("Schupfen:\n")
    cuts = random.Random(0).sample(range(50, len(text)), 60)
    for cut in [*cuts, *range(len(text) - 20, len(text))]:
        assert judge(text[:cut]).status == "incomplete", text[:cut]
    for cut in cuts[:20]:
        statuses = [deal.status for deal in judge_all(text[:cut] + after)]
        assert statuses == ["incomplete"] * (cut >= play_starts) + ["ok"]


@settings(derandomize=True, database=None, deadline=None, max_examples=EXAMPLES)
@given(st.integers(0, 5), st.lists(st.tuples(st.integers(0, 150), st.integers(0, 150)), max_size=3))
def test_lines_moved_or_dropped_never_break_the_replay(seed, changes):
    lines = random_log(seed).splitlines(keepends=True)
    for source, target in changes:
        line = lines.pop(source % len(lines))
        lines[target:target] = [line] if target < len(lines) else []
    for deal in judge_all("".join(lines)):
        assert (deal.status == "ok") == (deal.flaw is None)
        assert deal.flaw is None or 1 <= deal.flaw.line <= len(lines)
        if deal.status == "ok":
            *_, (position, _) = deal.record.steps()
            assert position.record().score == deal.logged.score
