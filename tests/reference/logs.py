"""Logs of deals that the slow implementation played: the project's own log fixtures."""

import random
from functools import cache

from reference.cards import OFFICIAL
from reference.deal import Deal
from reference.plays import PASS, bombs_in
from reference.sampling import any_answer, biased_deal
from tichu_sim.logs.logged_deal import Action, Hand, LoggedDeal
from tichu_sim.logs.tch_writing import format_deal

NAMES = ["Anna", "Jörg", "c.d-3", "Dora!"]


def names_of(cards):
    return tuple(map(repr, sorted(cards, reverse=True)))


class NarratedDeal(Deal):
    def __init__(self, dealt, rules):
        super().__init__(dealt, 0, rules)
        self.log = LoggedDeal("", 1, 0, 0, names=list(NAMES))
        for seat, cards in enumerate(dealt):
            self.log.first_eight[seat] = Hand(0, names_of(cards[:8]))
            self.log.hands[seat] = Hand(0, names_of(cards))

    def exchange(self):
        yield from super().exchange()
        self.log.bomb_holders = tuple(seat for seat in range(4) if bombs_in(self.hands[seat]))

    def take_trick(self):
        if self.hands[self.owner] and not self.is_over():
            self.tell("pass", self.owner)
        yield from super().take_trick()

    def tell(self, verb, *facts, **more):
        self.log.actions.append(Action(0, verb, *facts, **more))

    def note(self, question, answer):
        decision, seat, _ = question
        if decision in ("grand", "tichu") and answer:
            self.tell(decision, seat)
        elif decision == "exchange":
            self.tell("give", seat, tuple(map(repr, answer)))
        elif decision in ("play", "bomb") and answer != PASS:
            self.tell("play", seat, names_of(answer.cards))
        elif decision == "play":
            self.tell("pass", seat)
        elif decision == "wish" and answer:
            self.tell("wish", rank=answer)
        elif decision == "dragon":
            self.tell("dragon", answer)


@cache
def random_log(seed, rules=OFFICIAL):
    """The text of one deal. The Phoenix is printed first, so it gives no hint of its reading."""
    rng = random.Random(seed)
    deal = NarratedDeal(biased_deal(rng), rules)
    questions, answer = deal.questions(), None
    try:
        while True:
            question = questions.send(answer)
            answer = any_answer(rng, question)
            deal.note(question, answer)
    except StopIteration:
        deal.log.score = deal.score()
    return format_deal(deal.log)
