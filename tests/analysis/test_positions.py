from dataclasses import replace

import pytest

import tichu_sim as ts
from reference.logs import random_log
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.studies.playouts.choices import legal_choices
from tichu_sim.studies.playouts.decision_points import decision_points

BASE = {
    "hand": '"4r 9g Kg"',
    "trick": '["next: 6s", "previous: 8r"]',
    "unseen": '"3b 5s 7g Jb Qs Ab"',
    **dict.fromkeys(("next.cards", "partner.cards", "previous.cards"), 2),
}


def toml(**changes):
    keys = BASE | {key.replace("_", "."): value for key, value in changes.items()}
    return "".join(f"{key} = {value}\n" for key, value in keys.items() if value is not None)


@pytest.mark.parametrize(
    ("changes", "choices"),
    [
        ({}, {"pass", "9g", "Kg"}),
        ({"hand": '"4 9 9 K"', "trick": None}, {"4", "9", "9 9", "K"}),
        ({"wish": 9}, {"9g"}),
        ({"trick": '["next: 8s", "partner: Phoenix"]'}, {"pass", "9g", "Kg"}),
        (
            {"hand": '"9 T J Q Ph"', "trick": '["previous: 2 3 4 5 6"]'},
            {"pass", "9 T J Q Phoenix (up to Q)", "9 T J Q Phoenix (up to K)"},
        ),
        (
            {"hand": '"2 2 2 2 K"', "trick": '["next: Ar"]', "decide": "bomb"},
            {"no bomb", "2 2 2 2"},
        ),
        ({"trick": '["me: Dragon"]', "decide": "gift"}, {"trick to next", "trick to previous"}),
        (
            {"trick": '["me: Mahjong"]', "decide": "wish"},
            {"no wish", *(f"wish for {rank}" for rank in "23456789TJQKA")},
        ),
        (
            {"hand": '"2 2 3 4 4 5 6 7 8 9 T J K A"', "decide": "tichu"},
            {"call Tichu", "no Tichu", "decide later"},
        ),
    ],
)
def test_every_legal_choice_is_ranked(analyze, position, changes, choices):
    assert set(analyze(position(toml(**changes)), deals=20).choices["choice"]) == choices


def test_a_position_without_hidden_cards_gets_its_exact_score(analyze, position):
    text = """
        hand = "2r Ar"
        out = ["next", "partner"]
        unseen = ""
        me.taken = "Kr Kg"
        previous = {cards = 1, holds = "Tb", taken = "5r"}
    """
    # The Ace first: previous is last, and loses the ten to us and its five to `next`. The two
    # first: previous takes it with the ten, and our Kings go to `next`.
    analysis = analyze(position(text), deals=200)
    assert dict(analysis.choices[["choice", "points"]].values) == {"Ar": 25, "2r": -35}
    assert analysis.summary["verdict"] == "clear"
    assert analysis.summary["position"]["unclaimed_points"] == 65


def test_choices_that_come_to_the_same_are_too_close_to_tell(analyze, position):
    text = 'hand = "Qr Ar"\nout = ["next", "partner"]\nunseen = "3b"\nprevious.cards = 1'
    assert analyze(position(text), deals=200).summary["verdict"] == "too_close"


FIRST_TRICK = {"hand": '"2 2 3 4 4 5 6 7 8 9 T J K A"', "unseen": None}
FIRST_TRICK |= dict.fromkeys(("next_cards", "partner_cards", "previous_cards"))
NEXT_IS_OUT = {"next_cards": 0, "unseen": '"3b 5s 7g Jb"', "trick": None}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"hand": None}, "hand: is missing"),
        ({"hand": '""'}, "nothing to play"),
        ({"hnad": '"4r"'}, "Did you mean 'hand'"),
        ({"hand": '"4r 3b"'}, "'3b' is there twice"),
        ({"next_holds": '"1r"'}, "next.holds: unknown card '1r'"),
        ({"next_cards": 3}, r"hold 3 \+ 2 \+ 2 = 7 cards, but `unseen` and `holds` name 6"),
        ({"next_cards": 14}, "next holds 14 cards and has played 1"),
        ({"next_holds": '"2r 2g 2b"'}, "names 3 cards, but it has 2"),
        ({"trick": '["next: 9s", "previous: 8r"]'}, r"trick\[1\]: 8r does not beat 9s"),
        ({"trick": '["next: 6s 8r"]'}, "is no play"),
        ({"trick": '["next: Dog"]'}, "no trick follows the Dog"),
        ({"trick": '["next: pass"]'}, "not with a pass"),
        ({"trick": '["6s"]'}, "write a seat and what it did"),
        ({"trick": '["me: 6s"]'}, "me has won the trick"),
        ({"trick": '["next: 6s", "me: pass"]'}, "next has won the trick"),
        ({"trick": '["next: 6s", "next: 8r"]'}, "cannot be the turn of next"),
        ({"wish": 8}, "8r met the wish"),
        ({"wish": 15}, "a rank from 2 to A"),
        ({"wish": 9, "hand": '"Mahjong 4r"'}, "Mahjong has not been played"),
        ({"wish": 9, "rules": "{wish = false}"}, "these rules have none"),
        ({"wish": 9, "trick": '["me: 2r", "next: 6s"]'}, "me had to meet the wish"),
        ({"wish": "Q"}, "cannot arise"),
        ({"out": '["next"]'}, r"without cards \(none\)"),
        (NEXT_IS_OUT | {"partner_cards": 0, "previous_cards": 4}, "as they went out"),
        (
            NEXT_IS_OUT | {"previous_cards": 0, "partner_cards": 4, "out": '["next", "previous"]'},
            "first and second",
        ),
        ({"decide": "bomb"}, "a bomb in hand"),
        ({"decide": "gift"}, "your Dragon has won"),
        ({"decide": "wish"}, "your own play of the Mahjong"),
        ({"decide": "tichu"}, "holds 14 cards and has not called"),
        (FIRST_TRICK | {"trick": None}, "cannot lead the first trick without the Mahjong"),
        ({"score": "[1005, 300]"}, "is over"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(analyze, position, changes, reason):
    with pytest.raises(ts.InputError, match=reason):
        analyze(position(toml(**changes)), deals=20)


def test_every_kind_of_decision_in_a_log_can_be_analysed(analyze, tmp_path):
    from tichu_sim.records.lookup import find_deal

    log, seen = tmp_path / "game.tch", set()
    log.write_text("".join(map(random_log, range(12))), encoding="utf-8")
    for deal in range(1, 13):
        for point in decision_points(find_deal(log, deal).record):
            if point.decision != "exchange":
                assert point.chosen in legal_choices(point.question, point.chosen)
            if (kind := (point.question.decision, point.is_move)) not in seen:
                seen.add(kind)
                where = {"move": point.move, "seat": point.question.seat}
                summary = analyze(log, deal=deal, decide=point.decision, deals=8, **where).summary
                assert sum(row["played"] for row in summary["choices"] + summary["exchanges"]) == 1
    assert len(seen) == 9
    with pytest.raises(ts.InputError, match="give a move from 1 to"):
        analyze(log, deal=1, move=200)
    with pytest.raises(ts.InputError, match="several decisions fit"):
        analyze(log, deal=1, decide="grand")


def test_moves_are_the_plays_and_passes_counted_from_one():
    record = Lineup([build_player(PlayerSpec("random"))] * 4, ts.Rules(), 3).record(0)
    played = [(event.seat, event.cards) for event in record.events if event.key >> 24 <= 8]
    moves = [point for point in decision_points(record) if point.is_move]
    assert [(one.question.seat, one.chosen.answer) for one in moves] == played
    assert [one.move for one in moves] == list(range(1, len(played) + 1))


def test_a_question_is_the_same_whatever_the_hidden_cards_are():
    record = Lineup([build_player(PlayerSpec("greedy"))] * 4, ts.Rules(), 3).record(0)
    record = replace(record, events=record.events[:20])
    shown = sum(map(sum, record.gifts)) | ts.MAHJONG
    for event in record.events:
        shown |= event.cards
    swapped = ts.lowest_card(record.dealt[1] & ~shown) | ts.lowest_card(record.dealt[2] & ~shown)
    dealt = tuple(hand ^ swapped * (seat in (1, 2)) for seat, hand in enumerate(record.dealt))
    other = replace(record, dealt=dealt)

    def questions(record, seat):
        return [one.question for one in decision_points(record) if one.question.seat == seat]

    assert len(questions(record, 0)) > 4
    assert questions(other, 0) == questions(record, 0)
    assert questions(other, 1) != questions(record, 1)
