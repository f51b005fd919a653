"""The deals of a check: rigged cards, every kind of rule, and game scores near the target."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import TypeAlias

from tichu_sim.engine.cards import DECK_SIZE, DOG, DRAGON, MAHJONG, PHOENIX, Cards
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import PRESETS, Rules
from tichu_sim.engine.state import DEAL, SEATS
from tichu_sim.engine.streams import shuffle
from tichu_sim.jit.intrinsics import new_record

RULE_SETS = (
    *PRESETS.values(),
    Rules(target_score=500, mahjong_points=1, double_win=False),
    Rules(target_score=1, wish=False),
)
ALL_SEATS = 0b1111
# A bit for each seat that the strategy holds. The others act at random, as no sane bot would.
_SEATINGS = (0b0101, 0b0101, 0b0001, ALL_SEATS)
_HAND_SIZE, _FIRST_CARDS = 14, 8

Rigging: TypeAlias = dict[int, Cards]  # by seat: cards that it is sure to be dealt


@dataclass(frozen=True)
class Case:
    start: DealRecord
    seating: int = ALL_SEATS
    rigged: Cards = 0
    """Cards that the random seats do not give away, if they have others."""

    @property
    def seats(self) -> list[int]:
        """Those that the strategy holds."""
        return [seat for seat in range(SEATS) if self.seating >> seat & 1]


def _cards(ranks: range | list[int], suits: int = 0b1111) -> Cards:
    return sum(suits << 4 * (rank - 1) for rank in ranks)


def _straight(chance: Random, ranks: range) -> Cards:
    return sum(_cards([rank], 1 << chance.randrange(4)) for rank in ranks)


def _bombs_everywhere(chance: Random) -> Rigging:
    ranks = chance.sample(range(2, 15), 2 * SEATS)
    return {seat: _cards(ranks[seat::SEATS]) for seat in range(SEATS)}


def _long_flushes(chance: Random) -> Rigging:
    lengths = [chance.randint(10, 13), *(chance.randint(5, 11) for _ in range(3))]
    lows = [chance.randint(2, 15 - length) for length in lengths]
    return {s: _cards(range(lows[s], lows[s] + lengths[s]), 1 << s) for s in range(SEATS)}


def _wishes_that_force(chance: Random) -> Rigging:
    return {0: PHOENIX | _cards(chance.sample(range(6, 15), 2)), 3: MAHJONG | _cards([2, 3], 1)}


def _own_wish(chance: Random) -> Rigging:
    return {0: MAHJONG | _straight(chance, range(2, chance.choice((2, 6, 15))))}


def _all_specials(chance: Random) -> Rigging:
    return {0: DOG | MAHJONG | PHOENIX | DRAGON}


def _dog_and_dragon_left(chance: Random) -> Rigging:
    """One play sheds nearly all else."""
    return {0: DOG | DRAGON | _straight(chance, range(3, 15)), 3: MAHJONG}


def _phoenix_among_groups(chance: Random) -> Rigging:
    ranks = chance.sample(range(2, 15), 5)
    return {0: PHOENIX | _cards(ranks[:3], 0b0111) | _cards(ranks[3:], 0b1100)}


def _most_plays(chance: Random) -> Rigging:
    low = chance.randint(2, 9)
    return {0: PHOENIX | MAHJONG | _cards(range(low, low + 6), 0b0011)}


def _hopeless_hand(chance: Random) -> Rigging:
    return {0: DOG | _cards([2, 3, 5, 7], 0b0111), 1: DRAGON | _cards([14]), 3: PHOENIX}


RIGS: tuple[Callable[[Random], Rigging], ...] = (
    *(lambda _: {}, _bombs_everywhere, _long_flushes, _wishes_that_force, _own_wish),
    *(_all_specials, _dog_and_dragon_left, _phoenix_among_groups, _most_plays, _hopeless_hand),
)


def rigged_case(seed: int, number: int) -> Case:
    chance = Random(f"{seed} {number}")
    turn, rig = divmod(number, len(RIGS))
    rigging = RIGS[rig](chance)
    rules = RULE_SETS[(turn + rig) % len(RULE_SETS)]
    rigged = sum(rigging.values())
    pile = _each(~rigged)
    chance.shuffle(pile)
    hands = [_each(rigging.get(seat, 0)) for seat in range(SEATS)]
    for hand in hands:
        hand += [pile.pop() for _ in range(_HAND_SIZE - len(hand))]
    start = DealRecord(
        rules,
        first_eight=tuple(sum(chance.sample(hand, _FIRST_CARDS)) for hand in hands),
        dealt=tuple(map(sum, hands)),
        starter=chance.randrange(SEATS),
        game_score=_game_score(chance, rules.target_score),
    )
    return Case(start, chance.choice(_SEATINGS), rigged)


def _each(cards: Cards) -> list[Cards]:
    return [1 << bit for bit in range(DECK_SIZE) if cards >> bit & 1]


def _game_score(chance: Random, target: int) -> tuple[int, int] | None:
    near, tied = (target - 1) // 5 * 5, (target + 100) // 5 * 5  # a tie is played on
    scores = (None, None, (0, 0), (near, near), (near, -1500), (-1500, near), (tied, tied))
    return chance.choice(scores)


def ordinary_case(seed: int, number: int) -> Case:
    """Deal `number` of a tournament of self-play."""
    deal, starter = new_record(DEAL), number % SEATS
    shuffle(deal, seed, number // 2, starter)
    return Case(replace(DealRecord.of(deal, Rules()), starter=starter))
