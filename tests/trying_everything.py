"""The value of a position with all cards open, for any number of seats."""

from tichu_sim.engine import state
from tichu_sim.engine.position import Position


def best_points(position):
    """For seats 0 and 2, by trying everything."""
    if position.decision == state.OVER:
        return int(position.deal.score[0] - position.deal.score[1])
    if position.decision in (state.PLAY, state.BOMB_OFFER):
        moves = [(Position.play, play) for play in position.plays()]
    else:
        answers = {state.GIFT: (1, 3), state.WISH: (0, *range(2, 15))}.get(position.decision, (0,))
        moves = [(Position.answer, (answer,)) for answer in answers]
    values = []
    for make, choice in moves:
        make(after := position.fork(), *choice)
        values.append(best_points(after))
    return min(values) if position.actor & 1 else max(values)
