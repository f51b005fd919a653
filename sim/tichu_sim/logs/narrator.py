"""Tell a deal that the engine played the way the BrettspielWelt server would log it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tichu_sim.engine import keys
from tichu_sim.engine.cards import PHOENIX, Cards, has_bomb
from tichu_sim.engine.keys import Key
from tichu_sim.engine.notation import RANK_LETTERS, format_cards
from tichu_sim.engine.position import DealRecord
from tichu_sim.logs.logged_deal import Action, Hand, LoggedDeal

_NO_LINE = 0
_RANKS = {letter: rank for rank, letter in enumerate(RANK_LETTERS, start=2)}


def narrate(record: DealRecord, names: Sequence[str]) -> LoggedDeal:
    """The log of a deal whose exchange is done, with these players in seats 0 to 3."""
    logged = LoggedDeal("", 1, _NO_LINE, _NO_LINE, record.rules, list(names))
    for seat, (eight, hand) in enumerate(zip(record.first_eight, record.dealt, strict=True)):
        logged.first_eight[seat] = Hand(_NO_LINE, _highest_first(eight))
        logged.hands[seat] = Hand(_NO_LINE, _highest_first(hand))
    hands = _after_the_exchange(record)
    logged.bomb_holders = tuple(seat for seat, hand in enumerate(hands) if has_bomb(hand))
    logged.actions, logged.score = list(_actions(record, hands)), record.score
    return logged


def _after_the_exchange(record: DealRecord) -> list[Cards]:
    hands = list(record.dealt)
    for seat, gifts in enumerate(record.gifts):
        for step, card in enumerate(gifts, start=1):
            hands[seat] ^= card
            hands[(seat + step) % len(hands)] ^= card
    return hands


def _actions(record: DealRecord, hands: list[Cards]) -> Iterator[Action]:
    owner = 0
    for seat, cards, key in record.events:
        match keys.KINDS[keys.kind_of(key)]:
            case "grand":
                yield Action(_NO_LINE, "grand", seat)
            case "tichu":
                yield Action(_NO_LINE, "tichu", seat)
            case "exchange":
                for giver, gifts in enumerate(record.gifts):
                    yield Action(_NO_LINE, "give", giver, tuple(map(format_cards, gifts)))
            case "wish":
                yield Action(_NO_LINE, "wish", rank=keys.whole_rank_of(key))
            case "pass":
                yield Action(_NO_LINE, "pass", seat)
            case "trick" | "gift":
                if hands[owner]:
                    yield Action(_NO_LINE, "pass", owner)
                if seat != owner:
                    yield Action(_NO_LINE, "dragon", seat)
            case _:
                owner = seat
                hands[seat] ^= cards
                yield Action(_NO_LINE, "play", seat, _as_played(cards, key))


def _highest_first(cards: Cards) -> tuple[str, ...]:
    return tuple(reversed(format_cards(cards).split()))


def _as_played(cards: Cards, key: Key) -> tuple[str, ...]:
    """Highest first, with the Phoenix ahead of the cards of the rank that it stands for."""
    if not cards & PHOENIX or cards == PHOENIX:
        return _highest_first(cards)
    names = _highest_first(cards ^ PHOENIX)
    ranks = [_RANKS.get(name[0], 1) for name in names]
    (stands_for,) = Counter(_ranks_of(key)) - Counter(ranks)
    place = sum(rank > stands_for for rank in ranks)
    return (*names[:place], "Phoenix", *names[place:])


def _ranks_of(key: Key) -> list[int]:
    kind, length, top = keys.kind_of(key), keys.length_of(key), keys.whole_rank_of(key)
    if kind == keys.FULL_HOUSE:
        return [top] * 3 + [keys.pair_rank_of(key)] * 2
    per_rank = {keys.STRAIGHT: 1, keys.STAIRS: 2}.get(kind, length)
    return [top - index // per_rank for index in range(length)]
