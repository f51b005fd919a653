"""The engine and the slow implementation side by side: every step checks that they agree."""

from collections import Counter

from reference import deal as slow
from reference.cards import BY_NAME, DECK, OFFICIAL, cards_of, text_of
from reference.plays import PASS, Play, suit_class
from tichu_sim import Rules, format_cards, parse_cards
from tichu_sim.engine import keys, state, tricks
from tichu_sim.engine.deal import pack_gifts
from tichu_sim.engine.position import DealRecord, Position
from tichu_sim.engine.rows import GRAND_CALL, TICHU_CALL

DECISIONS = [*state.HOOK_NAMES[:-1], "dragon", "over"]
OVER = slow.Question("over", None, [])


def as_bits(cards):
    return parse_cards(text_of(cards))


def as_cards(bits):
    return cards_of(format_cards(bits))


def as_rules(rules):
    return Rules(**rules._asdict())


def as_play(bits, key):
    kind, rank = keys.PLAY_KINDS[keys.kind_of(key)], keys.half_ranks_of(key) / 2
    return Play(as_cards(bits), kind, rank, keys.pair_rank_of(key))


def as_key(play):
    key = keys.make_key(keys.PLAY_KINDS.index(play.kind), len(play.cards), 0)
    return key + int(2 * play.rank) * keys.HALF_RANK + play.pair_rank


def assert_one_of_each_class(listed, legal, hand, where):
    """The engine lists only legal plays, and exactly one of each class that differs in suits."""
    assert not set(listed) - set(legal), where
    classes = {suit_class(play, hand) for play in legal}
    assert Counter(suit_class(play, hand) for play in listed) == Counter(classes), where


class Twins:
    def __init__(self, position, deal, questions):
        self.position, self.deal, self._questions = position, deal, questions
        self._go_on(None)

    @classmethod
    def dealt(cls, dealt, first_seat, rules):
        eights, hands = (tuple(as_bits(cards[:size]) for cards in dealt) for size in (8, 14))
        position = Position(DealRecord(as_rules(rules), eights, hands, first_seat))
        deal = slow.Deal(dealt, first_seat, rules)
        return cls(position, deal, deal.questions())

    @property
    def asked(self):
        return self.question.decision, self.question.seat

    def answer(self, answer):
        decision, seat, choices = self.question
        if decision == "exchange":
            self.position.answer(pack_gifts(*(as_bits([card]) for card in answer)))
        elif decision in ("play", "bomb"):
            assert answer in choices
            self.position.play(as_bits(answer.cards), as_key(answer))
        else:
            assert answer in choices
            self.position.answer((answer - seat) % 4 if decision == "dragon" else int(answer or 0))
        self._go_on(answer)

    def _go_on(self, answer):
        try:
            self.question = self._questions.send(answer)
        except StopIteration:
            self.question = OVER
        decision, seat, choices = self.question
        deal, position = self.deal, self.position
        where = f"hands {[text_of(h) for h in deal.hands]}, top {deal.top}, wish {deal.wish}"
        assert DECISIONS[position.decision] == decision, where
        assert position.hands == [as_bits(hand) for hand in deal.hands], where
        assert position.now["wish"] == (deal.wish or 0), where
        if decision == "over":
            assert position.record().score == deal.score(), where
            assert [position.now["places"][s] for s in deal.out] == [1, 2, 3][: len(deal.out)]
            return
        assert position.actor == seat, where
        if decision in ("play", "bomb"):
            listed = [as_play(*play) for play in position.plays()]
            assert_one_of_each_class(listed, choices, deal.hands[seat], where)


class Endgame(Twins):
    """A deal taken up at a lead, to be played on by hand.

    Seats in `out` left in that order. Cards that are in no hand and not in `taken` lie in the
    tricks of `rest_with`, or, with None, count for nobody.
    """

    def __init__(
        self,
        *hands,
        out=(),
        leader=0,
        wish=None,
        calls=None,
        taken=None,
        rest_with=None,
        rules=OFFICIAL,
    ):
        deal = slow.Deal([[]] * 4, 0, rules)
        deal.hands, deal.out = [cards_of(hand) for hand in hands], list(out)
        deal.wish, deal.calls, deal.has_played = wish, dict(calls or {}), set(range(4))
        for seat, cards in (taken or {}).items():
            deal.taken[seat] += cards_of(cards)
        if rest_with is not None:
            deal.taken[rest_with] += set(DECK).difference(*deal.hands, *deal.taken)
        super().__init__(self._engine_at(deal, leader), deal, deal.play_from(leader))

    @staticmethod
    def _engine_at(deal, leader):
        hands = tuple(map(as_bits, deal.hands))
        position = Position(DealRecord(as_rules(deal.rules), hands, hands))
        now = position.now
        now["counts"] = [len(hand) for hand in deal.hands]
        now["taken"] = [as_bits(cards) for cards in deal.taken]
        now["exchanged"], now["wish"], now["seats_out"] = 1, deal.wish or 0, len(deal.out)
        now["first_out"] = deal.out[0] if deal.out else 0
        for place, seat in enumerate(deal.out, start=1):
            now["places"][seat] = place
        for seat, call in deal.calls.items():
            now["calls"][seat] = GRAND_CALL if call == "grand" else TICHU_CALL
        tricks.note_holders(position.deal)
        tricks.give_turn(position.deal, leader)
        return position

    def play(self, seat, text):
        """The seat plays, in the highest reading; seats before it decline to bomb."""
        cards = frozenset(BY_NAME[name] for name in text.split())
        while self.asked[0] == "bomb" and not (self.asked[1] == seat and self._readings(cards)):
            self.answer(PASS)
        assert self.asked[1] == seat
        self.answer(max(self._readings(cards), key=lambda play: play.rank))
        return self

    def _readings(self, cards):
        return [play for play in self.question.choices if play.cards == cards]

    def no_bombs(self):
        while self.asked[0] == "bomb":
            self.answer(PASS)
        return self

    def passes(self, *seats):
        for seat in seats:
            assert self.no_bombs().asked == ("play", seat)
            self.answer(PASS)
        return self

    def say(self, answer):
        """Make a wish, or name who gets the Dragon's trick."""
        self.no_bombs().answer(answer)
        return self

    def taken(self, seat):
        return format_cards(int(self.position.now["taken"][seat]))

    @property
    def score(self):
        assert self.question is OVER
        return self.position.record().score
