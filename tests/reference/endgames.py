"""The slow twin of the endgame solver: try every answer to every question, in every suit."""

from copy import copy


class BruteForce:
    """Values are the points of seats 0 and 2 minus the others', under best play."""

    def __init__(self):
        self._at_leads = {}

    def value(self, deal, leader, answers=()):
        """After these answers from a lead. A generator cannot be forked, so it starts anew."""
        twin = fork(deal)
        trick = twin.play_trick(leader)
        later = iter(answers)
        try:
            question = next(trick)
            for answer in later:
                question = trick.send(answer)
        except StopIteration as end:
            if twin.is_over():
                return twin.score()[0] - twin.score()[1]
            return self._at_lead(twin, end.value, tuple(later))
        values = [self.value(deal, leader, (*answers, choice)) for choice in question.choices]
        return min(values) if question.seat % 2 else max(values)

    def _at_lead(self, deal, leader, answers):
        tricks, calls = map(frozenset, deal.taken), frozenset(deal.calls.items())
        position = (*deal.hands, *tricks, calls, deal.wish, leader, answers)
        if position not in self._at_leads:
            self._at_leads[position] = self.value(deal, leader, answers)
        return self._at_leads[position]


def fork(deal):
    twin = copy(deal)
    twin.hands, twin.out, twin.calls = list(deal.hands), list(deal.out), dict(deal.calls)
    twin.taken, twin.has_played = [list(cards) for cards in deal.taken], set(deal.has_played)
    return twin
