"""What a seat may choose at a question, and each choice in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from tichu_sim.engine import keys, state
from tichu_sim.engine.cards import (
    ACE,
    ALL_SUITS,
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    SUITED,
    Cards,
    bomb_cards,
    flush_cards,
)
from tichu_sim.engine.deal import gift_in, list_choices, pack_gifts
from tichu_sim.engine.legal import listed
from tichu_sim.engine.notation import RANK_LETTERS, format_cards
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.studies.playouts.questions import SEAT_NAMES, Question

_SPARE_CARDS = 4


class Choice(NamedTuple):
    answer: int  # a play's cards; otherwise as `engine.deal` describes an answer
    key: int = 0  # of a play
    never_calls: bool = False  # the seat calls no Tichu for the rest of the deal


CALL, WAIT, NEVER = Choice(1), Choice(0), Choice(0, never_calls=True)
LATER = "decide later"


def legal_choices(question: Question, chosen: Choice | None = None) -> list[Choice]:
    """Every choice but an exchange's. A `chosen` play stands in for its twin in other suits."""
    if question.decision == state.GRAND:
        return [CALL, WAIT]
    if question.decision in (state.EARLY_TICHU, state.TICHU):
        return [CALL, NEVER] if _is_last_chance(question, chosen) else [CALL, NEVER, WAIT]
    if question.decision == state.WISH:
        return [Choice(rank) for rank in (0, *range(2, ACE + 1))]
    if question.decision == state.GIFT:
        return [Choice(1), Choice(3)]
    plays = _listed_plays(question)
    if chosen is None or chosen in plays:
        return plays
    likeness = _likeness(question.hand, chosen)
    return [*(play for play in plays if _likeness(question.hand, play) != likeness), chosen]


def twin_among(question: Question, choices: Sequence[Choice], play: Choice) -> Choice:
    """The play itself, or the one that stands in for it."""
    twins = (c for c in choices if _likeness(question.hand, c) == _likeness(question.hand, play))
    return play if play in choices else next(twins, play)


def in_engine_order(question: Question, choices: Sequence[Choice]) -> list[Choice]:
    """An order that only a new version of the engine can change. A stand-in comes last."""
    if question.decision in (state.WISH, state.GIFT):
        return sorted(choices)
    is_call = question.decision in (state.GRAND, state.EARLY_TICHU, state.TICHU)
    order = [CALL, NEVER, WAIT] if is_call else _listed_plays(question)
    return sorted(choices, key=lambda one: order.index(one) if one in order else len(order))


def _is_last_chance(question: Question, chosen: Choice | None) -> bool:
    now = question.table.now
    leads = now.turn == question.seat if now.turns else question.hand & MAHJONG
    return chosen == NEVER or bool(question.decision == state.TICHU and leads and not now.top)


def _listed_plays(question: Question) -> list[Choice]:
    deal, plays = new_record(state.DEAL), new_record(state.PLAY_LIST)
    deal["table"], deal["hands"][question.seat] = question.table, question.hand
    deal["decision"], deal["actor"] = question.decision, question.seat
    list_choices(deal, plays)
    return [Choice(cards, key) for cards, key in listed(plays)]


def _likeness(hand: Cards, play: Choice) -> tuple[int, str, Cards]:
    return play.key, card_words(play.answer, suits=False), flush_cards(hand ^ play.answer)


def candidate_exchanges(hand: Cards, *musts: int) -> list[Choice]:
    """These packed exchanges, then the plausible ones among all 2,184."""
    spare = _spare_cards(hand)
    suited = list(each_card(hand & SUITED))
    loners = [card for card in suited if _rank_count(hand, card) == 1]
    for_partner = [*each_card(hand & ~SUITED), *suited[-1:], *loners[-1:], *spare[:3]]
    answers = list(musts)
    for pair in permutations(spare, 2):
        if pair[0] < pair[1] or (pair[0] | pair[1]) & DOG:  # only the Dog's side matters much
            answers += [
                pack_gifts(pair[0], card, pair[1]) for card in for_partner if card not in pair
            ]
    by_ranks: dict[str, Choice] = {}
    for answer in answers:
        by_ranks.setdefault(_exchange_words(answer, suits=False), Choice(answer))
    return list(dict.fromkeys([*map(Choice, musts), *by_ranks.values()]))


def _spare_cards(hand: Cards) -> list[Cards]:
    """What an opponent may get: low cards, those that break no set sooner, and no bomb's."""
    in_bombs = bomb_cards(hand)

    def loss(card: Cards) -> int:
        rank = (card.bit_length() + 3) // 4
        return rank + 3 * (_rank_count(hand, card) - 1) + (100 if card & in_bombs else 0)

    cards = sorted(each_card(hand & ~(MAHJONG | PHOENIX | DRAGON | DOG)), key=loss)
    return [*each_card(hand & DOG), *cards[:_SPARE_CARDS]]


def each_card(cards: Cards) -> Iterator[Cards]:
    return (1 << bit for bit in range(cards.bit_length()) if cards >> bit & 1)


def _rank_count(hand: Cards, card: Cards) -> int:
    return (hand & ALL_SUITS << ((card.bit_length() - 1) & ~3)).bit_count()


def card_words(cards: Cards, *, suits: bool = True) -> str:
    names = format_cards(cards).split()
    return " ".join(name if suits or len(name) > 2 else name[0] for name in names)


def choice_words(question: Question, choices: Sequence[Choice], *, suits: bool = True) -> list[str]:
    words = [_words(question.decision, choice, suits) for choice in choices]
    uses = Counter(words)
    return [
        text if uses[text] == 1 or not choice.key else f"{text} ({_reading(choice.key)})"
        for text, choice in zip(words, choices, strict=True)
    ]


def _words(decision: int, choice: Choice, suits: bool) -> str:
    if decision == state.GRAND:
        return "call Grand Tichu" if choice.answer else "no Grand Tichu"
    if decision in (state.EARLY_TICHU, state.TICHU):
        return {CALL: "call Tichu", NEVER: "no Tichu", WAIT: LATER}[choice]
    if decision == state.EXCHANGE:
        return _exchange_words(choice.answer, suits)
    if decision == state.WISH:
        return f"wish for {RANK_LETTERS[choice.answer - 2]}" if choice.answer else "no wish"
    if decision == state.GIFT:
        return f"trick to {SEAT_NAMES[choice.answer]}"
    if not choice.answer:
        return "pass" if decision == state.PLAY else "no bomb"
    return card_words(choice.answer, suits=suits)


def _exchange_words(answer: int, suits: bool) -> str:
    return " / ".join(card_words(gift_in(answer, gift), suits=suits) for gift in range(3))


def _reading(key: int) -> str:
    """What tells two readings of a Phoenix apart."""
    rank = RANK_LETTERS[keys.whole_rank_of(key) - 2]
    return f"three {rank}s" if keys.kind_of(key) == keys.FULL_HOUSE else f"up to {rank}"
