"""The frames and the text of a deal, held against the slow rules and scripted positions."""

import json
import re
from dataclasses import replace

import pytest

import tichu_sim as ts
from reference.logs import random_log
from scripted_logs import ALL_OUT_OF_0, judge, script
from tichu_sim.engine.rules import PRESETS
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.viewer.frames import frames_of
from tichu_sim.viewer.show import ShownDeal

CARD = r"\b(?:[2-9TJQKA][rgbs]|Dog|Mahjong|Phoenix|Dragon)\b"


def story_of(replayed):
    return NamedDeal("A deal", replayed.record, ("",) * 4, replayed.status)


def scripted(moves, calls=""):
    return story_of(judge(script(moves, calls)))


def names_in(seat):
    return {card.name for card in seat.hand} - {None}


@pytest.fixture(scope="module", params=["official", "greek"])
def logs(request):
    rules = PRESETS[request.param]
    replayed = [judge(random_log(seed, rules), rules) for seed in range(8)]
    assert {one.status for one in replayed} == {"ok"}
    return [(one.logged, story_of(one)) for one in replayed]


def test_moves_count_plays_and_passes_and_hands_follow_them(logs):
    for log, named in logs:
        frames = frames_of(named)
        assert [names_in(seat) for seat in frames[0].seats] == [
            set(log.first_eight[seat].cards) for seat in range(4)
        ]
        moves = [frame for frame in frames if frame.move]
        assert [frame.move for frame in moves] == list(range(1, len(moves) + 1))
        assert [(frame.seat, set(frame.cards)) for frame in moves if frame.cards] == [
            (action.seat, set(action.cards)) for action in log.actions if action.verb == "play"
        ]
        start = [frame.kind for frame in frames].index("exchange")
        held = [names_in(seat) for seat in frames[start].seats]
        for frame in frames[start:]:
            if frame.move:
                assert set(frame.cards) <= held[frame.seat]
                held[frame.seat] -= set(frame.cards)
            assert [names_in(seat) for seat in frame.seats] == held


def test_points_run_with_the_tricks_and_the_score_sheet_adds_up(logs):
    for log, named in logs:
        frames, taken = frames_of(named), [0, 0]
        for frame in frames:
            if frame.kind in ("trick", "gift"):
                taken[frame.seat % 2] += ts.card_points(ts.parse_cards(" ".join(frame.cards)))
            assert frame.points == tuple(taken)
        *parts, total = frames[-1].score_lines
        assert total == ("Score", log.score)
        assert tuple(sum(line.points[t] or 0 for line in parts) for t in (0, 1)) == log.score
        cards = [p or 0 for line in parts if "Tichu" not in line.label for p in line.points]
        assert sum(cards) == (200 if parts[0].label == "Double win" else 100)


def test_a_seat_sees_its_own_cards_and_those_that_it_gave_and_no_others(logs):
    for seed, (log, named) in enumerate(logs):
        viewer, is_exchanged = seed % 4, False
        [gave] = [a.cards for a in log.actions if (a.verb, a.seat) == ("give", viewer)]
        for true, seen in zip(frames_of(named), frames_of(named, viewer), strict=True):
            is_exchanged |= true.kind == "exchange"
            for seat in range(4):
                held = names_in(true.seats[seat])
                known = held if seat == viewer else held & set(gave if is_exchanged else ())
                assert names_in(seen.seats[seat]) == known
                assert len(seen.seats[seat].hand) == len(held)


def test_nothing_made_for_a_seat_depends_on_what_it_cannot_know():
    named = scripted("(0): Ma; 123; (0): R2; 123")
    record = named.record
    # Seat 1 loses its bomb, and so the offers to throw it; seats 1 and 2 give other cards.
    swapped = ts.parse_cards("4s 4b")

    def swap(hands):
        return tuple(hand ^ swapped if hand & swapped else hand for hand in hands)

    gifts = list(record.gifts)
    gifts[1] = (gifts[1][1], gifts[1][0], gifts[1][2])
    other = replace(
        record, first_eight=swap(record.first_eight), dealt=swap(record.dealt), gifts=tuple(gifts)
    )
    for seat, is_same in ((0, True), (1, False), (None, False)):
        one, two = ShownDeal(named, seat), ShownDeal(replace(named, record=other), seat)
        assert [one.text == two.text, one.html == two.html] == [is_same] * 2
        assert (one.summary == two.summary) == is_same


def test_a_seats_text_and_json_name_no_card_that_stayed_hidden():
    shown = ShownDeal(scripted("(0): Ma"), 0)
    known = set(shown.summary["dealt"][0].split() + shown.summary["hands"][0].split())
    assert len(known) == 17
    assert set(re.findall(CARD, shown.text)) == known
    assert set(re.findall(CARD, json.dumps(shown.summary))) == known


def test_calls_the_wish_and_a_bomb_out_of_turn_are_told_in_order():
    moves = "(0): Ma; Wunsch:7; (1): S9; (2): RA; 3"
    named = scripted(
        f"{moves}; Tichu: (3); (1): S2 S3 S4 S5 S6; 2301; (1): Hu; (3): B7 S7",
        calls="Grosses Tichu: (2)",
    )
    frames = frames_of(named)
    assert [(f.move, f.seat, f.text, f.wish) for f in frames if f.seat is not None] == [
        (None, 2, "calls Grand Tichu", ""),
        (1, 0, "leads the Mahjong", ""),
        (None, 0, "wishes for a 7", "7"),
        (2, 1, "plays a 9", "7"),
        (3, 2, "plays an Ace", "7"),
        (4, 3, "passes", "7"),
        (None, 3, "calls Tichu", "7"),
        (5, 1, "plays a bomb, 2 to 6, out of turn", "7"),
        (6, 2, "passes", "7"),
        (7, 3, "passes", "7"),
        (8, 0, "passes", "7"),
        (None, 1, "takes the trick: 5 points", "7"),
        (9, 1, "leads the Dog", "7"),
        (10, 3, "leads a pair of 7s", ""),
    ]
    assert [len(seat.hand) for seat in frames[1].seats] == [8] * 4
    assert frames[-2].trick == ((3, ("7b", "7s")),)
    assert frames[-2].remark == "the wish is met"
    assert frames[-1].kind == "stop"


def test_the_last_seats_hand_and_tricks_have_a_line_each(logs):
    sheets = [frames_of(named)[-1] for _, named in logs]
    counted = [frame for frame in sheets if frame.score_lines[0].label == "Tricks"]
    assert counted
    for frame in counted:
        first, last = ([seat.place for seat in frame.seats].index(place) for place in (1, 4))
        hand, tricks = [None, None], [0, 0]
        hand[1 - last % 2] = ts.card_points(ts.parse_cards(" ".join(names_in(frame.seats[last]))))
        tricks[last % 2] -= frame.seats[last].points
        tricks[first % 2] += frame.seats[last].points
        assert [list(line.points) for line in frame.score_lines[1:3]] == [hand, tricks]


def test_the_dog_of_a_seat_whose_partner_is_out_says_who_leads():
    out = "(3): B7 S7 G8 B8; 0123; (3): S8; 0123; (3): GB BB SB; 0123; (3): RD BD SD; 0123"
    moves = f"(0): Ma; 12; (3): GK; 0123; {out}; (3): BK SK; (1): S2 S3 S4 S5 S6; 201; (1): Hu"
    assert frames_of(scripted(moves))[-2].why == (
        "The lead passes over Seat 3, already out, and goes on to Seat 0."
    )


def test_the_phoenix_lies_where_it_stands():
    frames = frames_of(scripted("(0): Ma; (1): SA; 2301; (1): S6 S5 Ph S3 S2"))
    assert frames[-2].cards == ("2s", "3s", "Phoenix", "5s", "6s")
    assert frames[-2].text == "leads a straight, 2 to 6"


def test_a_seat_that_goes_out_gets_its_place():
    frame = frames_of(scripted(ALL_OUT_OF_0))[-2]
    assert (frame.text, frame.remark) == ("leads a straight, Mahjong to Ace", "out first")
    assert [seat.place for seat in frame.seats] == [1, 0, 0, 0]


def test_text_fits_80_columns_and_holds_no_controls(logs):
    names = ("x" * 300, "\x1b[2Jbell\a", "two\nlines", "")
    for _, named in logs:
        text = ShownDeal(replace(named, names=names, title="t" * 200), None).text
        assert all(len(line) <= 80 and line.isprintable() for line in text.split("\n"))
