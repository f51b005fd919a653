"""Endings of deals with known outcomes. The slow implementation follows every step."""

import random

import pytest

from reference.cards import OFFICIAL, RULE_SETS
from reference.plays import PASS
from reference.sampling import any_answer, biased_deal
from reference.twins import OVER, Endgame, Twins
from tichu_sim import Rules, Strategy, parse_cards
from tichu_sim.engine import rows
from tichu_sim.engine.scoring import game_result
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.seating import Player

KINGS = "Kr Kg Kb Ks"


def offers(game):
    """The seats that are offered a bomb before anything else happens, all declining."""
    seats = []
    while game.asked[0] == "bomb":
        seats.append(game.asked[1])
        game.answer(PASS)
    return seats


def test_a_bomb_out_of_turn_that_holds_the_rank_ends_the_wish():
    game = Endgame("2r 3r", "4r", "5g 6g 7g 8g 9g Ar", "4b", wish=8)
    assert game.play(0, "2r").play(2, "5g 6g 7g 8g 9g").position.now["wish"] == 0


def test_another_bomb_out_of_turn_leaves_the_wish():
    game = Endgame("2r 3r", "4r", f"8r {KINGS}", "4b", wish=8).play(0, "2r").play(2, KINGS)
    assert game.position.now["wish"] == 8
    assert game.asked == ("play", 3)


def test_nobody_must_bomb_out_of_turn_to_meet_a_wish():
    game = Endgame("Ar 3r", "4r", "8r 8g 8b 8s", "4b", wish=8).play(0, "Ar")
    assert offers(game) == [2]
    assert PASS not in game.passes(1).no_bombs().question.choices


def test_a_wish_outlasts_tricks_and_binds_the_wisher():
    game = Endgame("Mahjong 8r 3r", "4r", "5r", "6r").play(0, "Mahjong").say(8).passes(1, 2, 3)
    assert [play.rank for play in game.question.choices] == [8]


def test_the_phoenix_does_not_meet_a_wish():
    game = Endgame("5r 6g 7r Phoenix 9r 2r", "4r", "5g", "6r", wish=8)
    assert game.play(0, "5r 6g 7r Phoenix 9r").position.now["wish"] == 8


@pytest.mark.parametrize("lead", ["Mahjong", "Mahjong 2r 3g 4r 5r"])
@pytest.mark.parametrize("rest", ["Ar", ""])
@pytest.mark.parametrize("wish", [None, 2, 14])
def test_the_wish_comes_before_anyone_else_acts(lead, rest, wish):
    game = Endgame(f"{lead} {rest}", "6r", KINGS, "7r").play(0, lead)
    assert game.asked == ("wish", 0)
    assert game.say(wish).asked == ("bomb", 2)
    assert game.position.now["wish"] == (wish or 0)


def test_only_the_leader_may_bomb_an_empty_table():
    game = Endgame("2r 2g 2b 2s 3r", KINGS, "5r", "6r")
    assert game.asked == ("play", 0)
    assert all(cards & parse_cards(KINGS) == 0 for cards, _ in game.position.plays())
    assert game.play(0, "2r 2g 2b 2s").asked == ("bomb", 1)


def test_the_dog_cannot_be_bombed_but_the_next_lead_can():
    game = Endgame("Dog 3r", KINGS, "5r 5g 2r", "6r").play(0, "Dog")
    assert game.asked == ("play", 2)
    assert game.play(2, "5r 5g").asked == ("bomb", 1)


def test_bombs_are_offered_after_every_play_and_pass_from_the_seat_after_the_owner():
    game = Endgame("3r 3g 3b 3s", "2r 4r 4g 4b 4s", "9r", KINGS, leader=1).play(1, "2r")
    for seat in (2, 3, 0):
        assert offers(game) == [3, 0, 1]
        game.passes(seat)
    assert offers(game) == [3, 0, 1]
    assert game.taken(1) == "2r"


def test_only_a_bomb_that_beats_the_top_is_offered():
    game = Endgame("9r 9g 9b 9s 2r", "3r 3g 3b 3s", "5r", KINGS).play(0, "9r 9g 9b 9s")
    assert offers(game) == [3]


def test_a_bomb_after_the_last_pass_takes_the_trick_and_play_goes_on_after_the_bomber():
    game = Endgame("Tr 2r", "3r", f"{KINGS} 4r", "5r").play(0, "Tr").passes(1, 2, 3)
    assert game.play(2, KINGS).passes(3, 0, 1).taken(2) == f"Tr {KINGS}"


def test_a_seat_that_passed_may_play_later_in_the_trick():
    game = Endgame("2r 3r", "Ar 4r", "5r 6r", "7r").play(0, "2r").passes(1).play(2, "5r")
    assert game.passes(3, 0).play(1, "Ar").passes(2, 3, 0).asked == ("play", 1)


@pytest.mark.parametrize("leader", [0, 1])
def test_a_bomb_of_the_last_cards_can_win_double_at_once(leader):
    game = Endgame(KINGS, "2r Ar Ag Ab As", "", "3r", out=[2], leader=leader)
    if leader:
        game.play(1, "2r")
    assert game.play(0, KINGS).score == (200, 0)


def test_everyone_gets_a_turn_on_the_last_play_of_a_seat():
    game = Endgame("Kr", "2r", "3r", "Ar 4r").play(0, "Kr").passes(1, 2)
    assert game.asked == ("play", 3)
    assert game.passes(3).asked == ("play", 1)
    assert game.taken(0) == "Kr"


@pytest.mark.parametrize(
    ("hands", "out", "leader"),
    [
        (("Dog 2r", "3r", "4r", "5r"), [], 2),
        (("Dog", "3r", "4r", "5r"), [], 2),
        (("Dog 2r", "3r", "", "5r"), [2], 3),
        (("Dog 2r", "3r", "", ""), [2, 3], 0),
        (("Dog 2r", "", "", "5r"), [1, 2], 3),
    ],
)
def test_who_leads_after_the_dog(hands, out, leader):
    assert Endgame(*hands, out=out).play(0, "Dog").asked == ("play", leader)


def test_the_dog_as_a_last_card_goes_out_like_any_other():
    assert Endgame("Dog", "3r", "", "5r", out=[2]).play(0, "Dog").score == (200, 0)
    assert Endgame("Dog", "", "", "5r", out=[1, 2]).play(0, "Dog").score == (5, 0)


@pytest.mark.parametrize("opponent", [1, 3])
def test_the_dragon_gives_away_the_last_trick_too(opponent):
    game = Endgame("Dragon", "", "", "Kr 2r", out=[1, 2], leader=3).play(3, "Kr").play(0, "Dragon")
    assert game.asked == ("dragon", 0)
    assert game.say(opponent).taken(opponent) == "Kr Dragon"
    assert game.score == (0, 35)


def test_a_gift_to_the_last_seat_ends_with_the_first_seat_out():
    game = Endgame("Dragon", "", "", "Kr 2r", out=[2, 1], leader=3).play(3, "Kr").play(0, "Dragon")
    assert game.say(3).score == (35, 0)


def test_the_dragon_never_goes_to_its_own_team():
    game = Endgame("Dragon 2r", "3r", "4r", "5r").play(0, "Dragon").passes(1, 2, 3)
    for own_team in (0, 2):
        with pytest.raises(ValueError, match="may not"):
            game.position.answer(own_team)
    assert game.say(3).asked == ("play", 0)


@pytest.mark.parametrize("bomber", range(4))
@pytest.mark.parametrize("name", ["official", "dragon_gift", "greek"])
def test_a_bombed_dragon_is_given_away_only_by_house_rule(bomber, name):
    hands = ["Dragon 2r", "3r", "4r", "5r"]
    hands[bomber] += f" {KINGS}"
    game = Endgame(*hands, rules=RULE_SETS[name]).play(0, "Dragon").play(bomber, KINGS)
    game.passes(*((bomber + step) % 4 for step in (1, 2, 3)))
    keeper = bomber if name == "official" else (bomber + 1) % 4
    if keeper != bomber:
        assert game.asked == ("dragon", bomber)
        game.say(keeper)
    assert game.taken(keeper) == f"{KINGS} Dragon"
    assert game.asked == ("play", bomber)


def test_a_seat_that_goes_out_on_the_dragon_still_gives_the_trick_away():
    game = Endgame("Dragon", "3r", "4r", "5r").play(0, "Dragon").passes(1, 2, 3).say(3)
    assert (game.taken(3), game.asked) == ("Dragon", ("play", 1))


def test_no_gift_is_asked_for_when_the_dragon_wins_double():
    assert Endgame("Dragon", "3r", "", "5r", out=[2]).play(0, "Dragon").score == (200, 0)


def test_the_third_seat_out_takes_the_open_trick():
    game = Endgame("5r Kr", "", "", "Tr 2r", out=[1, 2], rest_with=1)
    assert game.play(0, "5r").play(3, "Tr").play(0, "Kr").score == (25, 75)


@pytest.mark.parametrize(("out", "score"), [([1, 2], (-25, 10)), ([2, 1], (-15, 0))])
def test_the_last_seat_loses_its_hand_to_its_opponents_and_its_tricks_to_the_first(out, score):
    game = Endgame("2r", "", "", "Phoenix", out=out, taken={3: "Tr"})
    assert game.play(0, "2r").score == score


@pytest.mark.parametrize(
    ("calls", "score"),
    [
        ({1: "tichu"}, (200, -100)),
        ({1: "grand", 3: "tichu"}, (200, -300)),
        ({2: "tichu"}, (300, 0)),
        ({0: "tichu"}, (100, 0)),
        ({2: "grand"}, (400, 0)),
        ({0: "grand", 2: "grand"}, (200, 0)),
        ({0: "grand", 2: "tichu"}, (100, 0)),
    ],
)
def test_every_call_counts_in_a_double_win(calls, score):
    game = Endgame("2r", "5r", "", "Tr", out=[2], calls=calls, rest_with=1)
    assert game.play(0, "2r").score == score


def test_two_grand_tichus_of_one_team_cancel_out():
    game = Endgame("2r", "", "", "3r", out=[2, 1], calls={0: "grand", 2: "grand"}, rest_with=1)
    assert game.play(0, "2r").score == (0, 100)


@pytest.mark.parametrize("name", ["tichu_success", "greek"])
@pytest.mark.parametrize(
    ("calls", "by_house_rule", "officially"),
    [
        ({1: "tichu"}, (0, 100), (0, 100)),
        ({2: "tichu"}, (100, 0), (-100, 0)),
        ({0: "tichu"}, (-100, 0), (-100, 0)),
        ({3: "tichu"}, (0, -100), (0, -100)),
        ({2: "grand"}, (-200, 0), (-200, 0)),
    ],
)
def test_a_tichu_need_only_beat_the_partner_by_house_rule(name, calls, by_house_rule, officially):
    for rules, score in ((RULE_SETS[name], by_house_rule), (OFFICIAL, officially)):
        game = Endgame("2r", "", "", "3r", out=[1, 2], calls=calls, rules=rules)
        assert game.play(0, "2r").score == score


def test_a_seat_that_never_goes_out_does_not_beat_its_partner():
    game = Endgame("2r", "3r", "", "4r", out=[2], calls={1: "tichu"}, rules=RULE_SETS["greek"])
    assert game.play(0, "2r").score == (200, -100)


@pytest.mark.parametrize(("name", "total"), [("official", 100), ("mahjong_points", 101)])
@pytest.mark.parametrize("last_hand", ["3r", "Mahjong"])
def test_the_mahjong_counts_a_point_by_house_rule(name, total, last_hand):
    game = Endgame("2r", "", "", last_hand, out=[1, 2], rest_with=2, rules=RULE_SETS[name])
    assert game.play(0, "2r").score == (total, 0)


def test_no_wish_is_asked_for_by_house_rule():
    game = Endgame("Mahjong 2r", "3r", "4r", "5r", rules=RULE_SETS["wish"])
    assert game.play(0, "Mahjong").asked == ("play", 1)


def test_play_goes_on_after_both_partners_are_out_by_house_rule():
    game = Endgame("5r", "Tr", "", "Kr", out=[2], rest_with=1, rules=RULE_SETS["double_win"])
    assert game.play(0, "5r").asked == ("play", 1)
    assert game.play(1, "Tr").score == (10, 90)


@pytest.mark.parametrize("call", ["grand", "tichu"])
def test_every_seat_may_call_but_only_once(call):
    rng, asked = random.Random(0), []
    twins = Twins.dealt(biased_deal(rng), 1, OFFICIAL)
    while twins.question is not OVER:
        decision, seat = twins.asked
        asked += [seat] * (decision == "tichu" or decision == call)
        is_call = decision in ("grand", "tichu")
        twins.answer(decision == call if is_call else any_answer(rng, twins.question))
    assert asked == [1, 2, 3, 0]


@pytest.mark.parametrize(
    ("score", "target", "result"),
    [
        ((995, 900), 1000, rows.GAME_GOES_ON),
        ((1000, 900), 1000, rows.A_WON),
        ((1005, 1095), 1000, rows.B_WON),
        ((1050, 1050), 1000, rows.GAME_GOES_ON),
        ((-1200, 0), 1000, rows.GAME_GOES_ON),
        ((50, 50), 1, rows.GAME_GOES_ON),
        ((45, 55), 1, rows.B_WON),
    ],
)
def test_when_a_game_ends(score, target, result):
    assert game_result(*score, target) == result


@pytest.mark.parametrize("target", [1, 500, 1000])
def test_a_game_is_played_to_its_target_score(target):
    lineup = Lineup([Player(Strategy("defaults"))] * 4, Rules(target_score=target), seed=1)
    for game in range(10):
        totals = lineup.play_games(game, 1, 1000)["score"].cumsum(axis=0).tolist()
        is_decided = [max(a, b) >= target and a != b for a, b in totals]
        assert is_decided == [False] * (len(totals) - 1) + [True]
