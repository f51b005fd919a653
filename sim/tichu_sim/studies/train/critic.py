"""The critic: a network that sees all four hands, and says what the deal is worth from here.

It only judges choices during training, and takes much of the cards' luck out of that judgement.
No strategy can reach it.
"""

from tichu_sim.engine.combinations import strongest_bomb
from tichu_sim.engine.state import SEATS
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.plugins.weights import Weights
from tichu_strategies.neural.hands import (
    DECK_SIZE,
    QUALITY_WIDTH,
    Threats,
    describe_quality,
    threats_in,
    without_suits,
)
from tichu_strategies.neural.layers import layer, readout
from tichu_strategies.neural.network import NARROW, WIDE, Floats
from tichu_strategies.neural.questions import Question
from tichu_strategies.neural.rows import Columns, Row, clear, flag, flag_bits
from tichu_strategies.neural.situation import SITUATION_WIDTH

OPPONENT_KINDS = 16

_columns = Columns()
_columns.take(SITUATION_WIDTH)
HANDS, QUALITIES = _columns.take(SEATS * DECK_SIZE), _columns.take(SEATS * QUALITY_WIDTH)
CAN_BOMB, OPPONENT = _columns.take(SEATS), _columns.take(OPPONENT_KINDS)
POSITION_WIDTH = _columns.width

CRITIC = Weights(
    "",
    version="",
    shapes={
        "position": (POSITION_WIDTH, WIDE),
        "position_bias": (WIDE,),
        "trunk": (WIDE, NARROW),
        "trunk_bias": (NARROW,),
        "value": (NARROW,),
    },
)
POSITION, POSITION_BIAS, TRUNK, TRUNK_BIAS, VALUE = map(CRITIC.start, CRITIC.shapes)

_position, _trunk, _value = layer(POSITION_WIDTH, WIDE), layer(WIDE, NARROW), readout(NARROW)


@kernel
def describe_position(
    row: Row, situation: Row, deal: Record, question: Question, opponent: int
) -> None:
    clear(row, POSITION_WIDTH)
    for column in range(SITUATION_WIDTH):
        row[column] = situation[column]
    hands = (
        hand_to_come(deal, 0) ^ question.to_partner ^ question.to_next,
        hand_to_come(deal, 1) ^ question.to_next,
        hand_to_come(deal, 2) ^ question.to_partner,
        hand_to_come(deal, 3),
    )
    for seat in range(SEATS):
        left, right = threats_in(hands[(seat + 1) & 3]), threats_in(hands[(seat + 3) & 3])
        threats = Threats(
            left.cards | right.cards, left.pairs | right.pairs, left.triples | right.triples
        )
        flag_bits(row, HANDS + DECK_SIZE * seat, without_suits(hands[seat]))
        describe_quality(row, QUALITIES + QUALITY_WIDTH * seat, hands[seat], threats)
        flag(row, CAN_BOMB + seat, strongest_bomb(hands[seat]) > deal.table.now.top)
    flag(row, OPPONENT + min(opponent, OPPONENT_KINDS - 1))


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
def value_of(weights: Floats, row: Row, room: Floats) -> float:
    _position(row, weights[POSITION:], weights[POSITION_BIAS:], room)
    _trunk(room, weights[TRUNK:], weights[TRUNK_BIAS:], room[WIDE:])
    return _value(room[WIDE:], weights[VALUE:])
