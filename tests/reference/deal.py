"""A deal told from start to end. It yields each question and is sent the answer."""

from typing import NamedTuple

from reference.cards import DRAGON, MAHJONG, RANKS, points
from reference.plays import PASS, bombs_on, holds_rank, legal_plays

STAKES = {"tichu": 100, "grand": 200}


class Question(NamedTuple):
    decision: str  # grand, tichu, exchange, play, bomb, wish or dragon
    seat: int
    choices: list  # for the exchange, the cards: three go to the seats 1, 2 and 3 further on


def seats_from(seat):
    return [(seat + step) % 4 for step in range(4)]


def partner(seat):
    return (seat + 2) % 4


class Deal:
    def __init__(self, dealt, first_seat, rules):
        """`dealt` holds each seat's fourteen cards, the first eight first."""
        self.dealt, self.first_seat, self.rules = dealt, first_seat, rules
        self.hands = [frozenset(cards[:8]) for cards in dealt]
        self.calls = {}
        self.has_played = set()
        self.taken = [[] for _ in range(4)]
        self.out = []
        self.wish = None
        self.trick, self.top, self.owner = [], None, None

    def questions(self):
        for seat in seats_from(self.first_seat):
            if (yield Question("grand", seat, [False, True])):
                self.calls[seat] = "grand"
        self.hands = [frozenset(cards) for cards in self.dealt]
        for seat in seats_from(self.first_seat):
            yield from self.offer_tichu(seat)
        yield from self.exchange()
        yield from self.play_from(next(seat for seat in range(4) if MAHJONG in self.hands[seat]))

    def play_from(self, leader):
        while not self.is_over():
            leader = yield from self.play_trick(leader)

    def offer_tichu(self, seat):
        may_call = seat not in self.calls and seat not in self.has_played
        if may_call and (yield Question("tichu", seat, [False, True])):
            self.calls[seat] = "tichu"

    def exchange(self):
        gifts = {}
        for seat in seats_from(self.first_seat):
            gifts[seat] = yield Question("exchange", seat, sorted(self.hands[seat]))
        for seat, cards in gifts.items():
            for receiver, card in zip(seats_from(seat)[1:], cards, strict=True):
                self.hands[seat] -= {card}
                self.hands[receiver] |= {card}

    def play_trick(self, leader):
        """Play one trick, or the Dog, and return the next leader."""
        self.trick, self.top, self.owner = [], None, None
        yield from self.take_turn(leader)
        if self.top.kind == "dog":
            return self.first_with_cards(partner(leader))
        last_to_act, passed = leader, set()
        while not self.is_over():
            bomber = yield from self.offer_bombs()
            if bomber is not None:
                last_to_act, passed = bomber, set()
            elif all(seat in passed or seat == self.owner for seat in self.seats_with_cards()):
                break
            else:
                last_to_act = self.first_with_cards(last_to_act + 1)
                play = yield from self.take_turn(last_to_act)
                passed = passed | {last_to_act} if play == PASS else set()
        if not self.is_double_win():
            yield from self.take_trick()
        return self.first_with_cards(self.owner)

    def take_turn(self, seat):
        yield from self.offer_tichu(seat)
        choices = legal_plays(self.hands[seat], self.top, self.wish, self.rules)
        play = yield Question("play", seat, choices)
        if play != PASS:
            yield from self.lay(seat, play)
        return play

    def offer_bombs(self):
        """The seat that bombs the top play out of turn, if any does."""
        for seat in seats_from(self.owner + 1):
            bombs = bombs_on(self.hands[seat], self.top, self.rules)
            if bombs and (bomb := (yield Question("bomb", seat, [PASS, *bombs]))) != PASS:
                yield from self.offer_tichu(seat)
                yield from self.lay(seat, bomb)
                return seat
        return None

    def lay(self, seat, play):
        self.hands[seat] -= play.cards
        self.has_played.add(seat)
        self.trick += play.cards
        self.top, self.owner = play, seat
        if holds_rank(play.cards, self.wish):
            self.wish = None
        if not self.hands[seat]:
            self.out.append(seat)
        if MAHJONG in play.cards and self.rules.wish and not self.is_over():
            self.wish = yield Question("wish", seat, [None, *RANKS.values()])

    def take_trick(self):
        taker = self.owner
        if DRAGON in (self.trick if self.rules.dragon_gift == "contains" else self.top.cards):
            taker = yield Question("dragon", taker, [(taker + 1) % 4, (taker + 3) % 4])
        self.taken[taker] += self.trick

    def seats_with_cards(self):
        return [seat for seat in range(4) if self.hands[seat]]

    def first_with_cards(self, start):
        return next(seat for seat in seats_from(start) if self.hands[seat])

    def is_double_win(self):
        return self.rules.double_win and len(self.out) == 2 and self.out[1] == partner(self.out[0])

    def is_over(self):
        return len(self.out) == 3 or self.is_double_win()

    def made_call(self, seat):
        if self.calls[seat] == "tichu" and self.rules.tichu_success == "before_partner":
            return seat in self.out and partner(seat) not in self.out[: self.out.index(seat)]
        return self.out[0] == seat

    def score(self):
        """The points of seats 0 and 2, and of seats 1 and 3."""
        score = [0, 0]
        if self.is_double_win():
            score[self.out[0] % 2] = 200
        else:
            (last,) = self.seats_with_cards()
            for seat in self.out:
                score[seat % 2] += points(self.taken[seat], self.rules)
            score[self.out[0] % 2] += points(self.taken[last], self.rules)
            score[(last + 1) % 2] += points(self.hands[last], self.rules)
        for seat, call in self.calls.items():
            score[seat % 2] += STAKES[call] if self.made_call(seat) else -STAKES[call]
        return tuple(score)
