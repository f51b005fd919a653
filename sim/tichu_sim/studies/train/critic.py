"""The critic: a network that sees all four hands, and says what the deal is worth from here.

It only judges choices during training, and takes much of the cards' luck out of that judgement.
No strategy can reach it.
"""

from tichu_sim.engine.combinations import strongest_bomb
from tichu_sim.engine.facts import describe_play
from tichu_sim.engine.state import SEATS
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.plugins.weights import Weights
from tichu_sim.toolkit.planner import plan_hand
from tichu_strategies.neural.hands import (
    DECK_SIZE,
    QUALITY_WIDTH,
    Threats,
    threats_in,
    without_suits,
)
from tichu_strategies.neural.options import count_beaters
from tichu_strategies.neural.questions import Question
from tichu_strategies.neural.rows import Columns, Row, clear, flag, flag_bits
from tichu_strategies.neural.situation import HABITS, TOP_KIND
from tichu_strategies.neural_2.hands import STANDING_WIDTH, describe_hand, ladder_of
from tichu_strategies.neural_2.layers import WEIGHT_BITS, layer, readout
from tichu_strategies.neural_2.network import Packed, Units
from tichu_strategies.neural_2.situation import STANDING

STYLES = 8  # of the players that it tells apart; the learner's is 0
WIDE, NARROW, LAST = 256, 128, 64

_columns = Columns()
_columns.take(STANDING)  # the situation's columns up to here
HANDS, QUALITIES = _columns.take(SEATS * DECK_SIZE), _columns.take(SEATS * QUALITY_WIDTH)
STANDINGS, CAN_BOMB = _columns.take(SEATS * STANDING_WIDTH), _columns.take(SEATS)
CAN_BEAT, STYLE = _columns.take(SEATS), _columns.take(3 * (STYLES - 1))
POSITION_WIDTH = _columns.width

CRITIC = Weights(
    "",
    version="",
    fraction_bits=WEIGHT_BITS,
    shapes={
        "position": (POSITION_WIDTH, WIDE),
        "position_bias": (WIDE,),
        "trunk": (WIDE, NARROW),
        "trunk_bias": (NARROW,),
        "last": (NARROW, LAST),
        "last_bias": (LAST,),
        "value": (LAST,),
    },
)
POSITION, POSITION_BIAS, TRUNK, TRUNK_BIAS, FINAL, FINAL_BIAS, VALUE = map(
    CRITIC.start, CRITIC.shapes
)

_position, _trunk = layer(POSITION_WIDTH, WIDE), layer(WIDE, NARROW)
_last, _value = layer(NARROW, LAST), readout(LAST)


@kernel
def describe_position(
    row: Row, situation: Row, deal: Record, question: Question, styles: Record
) -> None:
    """`styles` are those of the seats' players."""
    clear(row, POSITION_WIDTH)
    for column in range(STANDING):
        # What the others' habits hint at, the critic sees.
        row[column] = 0 if HABITS <= column < TOP_KIND else situation[column]
    hands = (
        hand_to_come(deal, 0) ^ question.to_partner ^ question.to_next,
        hand_to_come(deal, 1) ^ question.to_next,
        hand_to_come(deal, 2) ^ question.to_partner,
        hand_to_come(deal, 3),
    )
    now = deal.table.now
    top = describe_play(now.top_cards, now.top)
    for seat in range(SEATS):
        hand = hands[seat]
        left, right = threats_in(hands[(seat + 1) & 3]), threats_in(hands[(seat + 3) & 3])
        threats = Threats(
            left.cards | right.cards, left.pairs | right.pairs, left.triples | right.triples
        )
        flag_bits(row, HANDS + DECK_SIZE * seat, without_suits(hand))
        quality, standing = QUALITIES + QUALITY_WIDTH * seat, STANDINGS + STANDING_WIDTH * seat
        describe_hand(row, quality, standing, hand, plan_hand(hand), ladder_of(threats))
        flag(row, CAN_BOMB + seat, strongest_bomb(hand) > now.top)
        flag(row, CAN_BEAT + seat, top.cards != 0 and count_beaters(threats_in(hand), top) > 0)
        style = min(styles[(deal.actor + seat) & 3], STYLES - 1)
        if style:
            flag(row, STYLE + (STYLES - 1) * (seat - 1) + style - 1)


@kernel
def hand_to_come(deal: Record, step: int) -> int:
    """A hand, counted from the actor, with its last six cards and the gifts chosen so far."""
    seat = (deal.actor + step) & 3
    if deal.table.now.exchanged:
        return deal.hands[seat]
    hand = deal.dealt[seat]
    for gift in range(3):
        hand ^= deal.gifts[seat, gift] ^ deal.gifts[(seat + 1 + gift) & 3, 2 - gift]
    return hand


@kernel
def value_of(weights: Packed, row: Row, room: Units) -> float:
    _position(row, weights[POSITION:], weights[POSITION_BIAS:], room)
    _trunk(room, weights[TRUNK:], weights[TRUNK_BIAS:], room[WIDE:])
    _last(room[WIDE:], weights[FINAL:], weights[FINAL_BIAS:], room)
    return _value(room, weights[VALUE:])
