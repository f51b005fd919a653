"""A play that is refused names the rule that forbids it."""

import pytest

from tables import dealt
from tichu_sim.engine.deal import pack_gifts
from tichu_sim.engine.notation import CARD_NAMES, parse_cards
from tichu_sim.engine.rules import PRESETS
from tichu_sim.errors import InputError
from tichu_sim.play.choices import names_of, plays_of
from tichu_sim.play.deal import LiveDeal, Step

MINE = "Dog Phoenix 3r 3g 4r 5g 6b 8r 8g 8b 8s Kr Kg Kb"
LEFTS = "Mahjong Dragon 9r 9g 9b 9s Qr Qg Qb 7r 7g 2r 2g 2b"


def facing(lead, wish=0, rules="official"):
    """The person's decision after Left's lead. Each seat's gifts are made up for by others'."""
    rest = [name for name in CARD_NAMES if name not in f"{MINE} {LEFTS}".split()]
    held = [MINE.split(), rest[::2], rest[1::2], LEFTS.split()]
    gifts = [[held[(seat + step) % 4][-step] for step in (1, 2, 3)] for seat in range(4)]
    hands = (" ".join(held[seat][:11] + gifts[seat]) for seat in range(4))
    deal = LiveDeal(dealt(*hands, rules=PRESETS[rules]))
    while (deal.position.actor, deal.kind) != (0, "play"):
        seat, kind = deal.position.actor, deal.kind
        if kind == "exchange":
            deal.take(Step(seat, kind, pack_gifts(*map(parse_cards, gifts[seat]))))
        elif kind == "play":
            deal.take(Step(seat, kind, cards := parse_cards(lead), *deal.position.readings(cards)))
        else:
            deal.take(Step(seat, kind, wish if kind == "wish" else 0))
    return deal


@pytest.mark.parametrize(
    ("table", "cards", "rule"),
    [
        (["Mahjong"], "Dog", "The Dog can only be led."),
        (["Mahjong"], "Dog Phoenix", "The Dog is only played alone."),
        (["Mahjong"], "3r 4r 5g 6b", "no combination"),
        (["Mahjong"], "Kr Kg Kb Phoenix", "The Phoenix is never part of a bomb."),
        (["Mahjong"], "3r 3g", "Follow the Mahjong with the same kind and number of cards"),
        (["Mahjong"], "Ar", "You do not hold 'Ar'."),
        (["Mahjong", 4], "", "The wish is for a 4. You can play one, so you must."),
        (["Mahjong", 4], "Phoenix", "The wish is for a 4."),
        (["7r 7g"], "3r 3g", "a pair of 3s does not beat a pair of 7s."),
        (["Dragon"], "Phoenix", "Only a bomb beats the Dragon."),
        (["9r 9g 9b 9s"], "8r 8g 8b 8s", "Only a longer bomb, or a higher one"),
        (["Qr Qg Qb 7r 7g", 0, "greek"], "Kr Kg Kb 3r 3g", "both the triple and the pair"),
    ],
)
def test_the_rule_is_named(table, cards, rule):
    with pytest.raises(InputError) as refusal:
        plays_of(facing(*table), tuple(cards.split()))
    assert rule in str(refusal.value)


def test_a_leader_must_play_and_out_of_turn_only_a_bomb_will_do():
    deal = facing("Mahjong")
    deal.take(*plays_of(deal, ("3g",)))
    while deal.asked != "play":
        if deal.asked:
            with pytest.raises(InputError, match="Only a bomb can be played out of turn"):
                plays_of(deal, ("Kr",))
        deal.take(Step(deal.position.actor, deal.kind))
    with pytest.raises(InputError, match="You have the lead"):
        plays_of(deal, ())
    assert names_of(plays_of(deal, ("3r", "4r", "5g", "6b", "Phoenix"))) == [
        "a straight, 3 to 7",
        "a straight, 2 to 6",
    ]
