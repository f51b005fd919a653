"""Lay a typed trick on the table, checking that it can have been played so."""

from collections.abc import Sequence
from typing import NamedTuple

from tichu_sim.engine import keys, state
from tichu_sim.engine.cards import DOG, DRAGON, MAHJONG, Cards, cards_of_rank
from tichu_sim.engine.legal import plays_on, readings
from tichu_sim.engine.notation import format_cards
from tichu_sim.errors import InputError
from tichu_sim.jit.dispatcher import Record
from tichu_sim.studies.playouts.questions import SEAT_NAMES, add_event


class Action(NamedTuple):
    seat: int
    cards: Cards  # none for a pass


def lay_out_trick(
    table: Record, actions: Sequence[Action], wish: int, decision: int, known: Sequence[Cards]
) -> None:
    """Play the trick up to seat 0's decision. A seat whose turn is left out has passed.

    `table` has the counts as they are after the trick's plays, and `known` the cards known then.
    """
    trick = _Trick(table, actions, known)
    if not any(action.cards & MAHJONG for action in actions):
        trick.make_wish(wish)
    for index, action in enumerate(actions):
        try:
            trick.apply(action)
        except InputError as error:
            raise InputError(f"trick[{index}]: {error}") from None
        if action.cards & MAHJONG:
            trick.make_wish(wish)
    trick.reach(decision, actions[-1] if actions else None)


class _Trick:
    def __init__(self, table: Record, actions: Sequence[Action], known: Sequence[Cards]) -> None:
        self._table, self._now, self._held = table, table.now, list(known)
        for seat, cards in actions:
            self._held[seat] |= cards
            self._now.counts[seat] += cards.bit_count()

    def make_wish(self, rank: int) -> None:
        self._now.wish = rank
        if rank:
            add_event(self._table, self._now.owner, 0, keys.make_key(keys.WISHED, 0, rank))

    def apply(self, action: Action) -> None:
        seat, cards = action
        if not self._now.counts[seat]:
            raise InputError(f"{SEAT_NAMES[seat]} has no cards, and so no turn.")
        if not cards and not self._now.top:
            raise InputError("a trick begins with a play, not with a pass.")
        key = self._key_of(cards) if cards else keys.PASS
        if self._now.top and keys.kind_of(key) == keys.BOMB:
            self._note(seat, cards, key)
        else:
            self._pass_until(seat)
            self._take_turn(seat, cards, key)

    def reach(self, decision: int, last: Action | None) -> None:
        now = self._now
        if decision == state.PLAY:
            self._pass_until(0)
        elif decision == state.BOMB_OFFER:
            plays = plays_on(self._held[0], int(now.top), 0, self._table.rules)
            if not now.top or not any(keys.kind_of(key) == keys.BOMB for _, key in plays):
                raise InputError("decide: a bomb needs a trick, and a bomb in hand that beats it.")
        elif decision == state.WISH:
            if not (last and last.seat == 0 and last.cards & MAHJONG and self._table.rules.wish):
                raise InputError("decide: you wish just after your own play of the Mahjong.")
            if now.wish:
                raise InputError("wish: leave it out, for it is yet to be decided.")
        elif decision == state.GIFT:
            is_given = now.top_cards == DRAGON or self._table.rules.gift_if_contains
            if now.owner != 0 or not now.trick & DRAGON or not is_given:
                raise InputError("decide: you give a trick away when your Dragon has won it.")
            while now.turn != 0 and now.seats_out < 3:
                self._take_turn(int(now.turn), 0, keys.PASS)

    def _key_of(self, cards: Cards) -> int:
        if cards == DOG:
            raise InputError("no trick follows the Dog: list it under `gone`.")
        if found := readings(cards, int(self._now.top), self._table.rules):
            return found[0]
        if not readings(cards, 0, self._table.rules):
            raise InputError(f"{format_cards(cards)} is no play.")
        top = format_cards(self._now.top_cards)
        raise InputError(f"{format_cards(cards)} does not beat {top}.")

    def _pass_until(self, seat: int) -> None:
        now = self._now
        while now.top and (now.turn != seat or now.turn == now.owner):
            if now.turn == now.owner:
                raise InputError(
                    f"it cannot be the turn of {SEAT_NAMES[seat]}: by then all have passed, and "
                    f"{SEAT_NAMES[now.owner]} has won the trick. Seats play in the order "
                    f"{', '.join(SEAT_NAMES)}."
                )
            self._take_turn(int(now.turn), 0, keys.PASS)

    def _take_turn(self, seat: int, cards: Cards, key: int) -> None:
        wished = cards_of_rank(int(self._now.wish))
        plays = plays_on(self._held[seat], int(self._now.top), 0, self._table.rules)
        if not cards & wished and (duty := next((c for c, _ in plays if c & wished), 0)):
            raise InputError(
                f"{SEAT_NAMES[seat]} had to meet the wish, and could with {format_cards(duty)}."
            )
        self._note(seat, cards, key)

    def _note(self, seat: int, cards: Cards, key: int) -> None:
        now = self._now
        if cards & cards_of_rank(int(now.wish)):
            raise InputError(f"{format_cards(cards)} met the wish, so leave `wish` out.")
        add_event(self._table, seat, cards, key)
        now.turns += 1
        if cards:
            self._held[seat] ^= cards
            now.counts[seat] -= cards.bit_count()
            now.played[seat] |= cards
            now.trick |= cards
            now.top_cards, now.top, now.owner = cards, key, seat
        later = ((seat + step) % state.SEATS for step in range(1, state.SEATS + 1))
        now.turn = next(one for one in later if now.counts[one] or one == now.owner)
