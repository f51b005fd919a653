"""A small neural network, trained by self-play, that scores every choice and takes the best.

Unlike version 1, it sees the score and the order of play. It answers the same `questions`, and its
inputs begin with that version's, so that training can start from `neural-1` weights.
"""

from numba import njit

from tichu_sim import Strategy, View, allocating
from tichu_strategies.neural import questions
from tichu_strategies.neural.questions import Question
from tichu_strategies.neural_2.network import WEIGHTS, choose


@allocating
def answer(view: View, topic: int) -> int:
    question = Question(topic, 0, 0)
    return choose(view, question) if questions.is_open(view, topic) else 0


@njit
def grand(view: View) -> bool:
    return answer(view, questions.GRAND) == 1


@njit
def tichu(view: View) -> bool:
    return answer(view, questions.TICHU if view.exchanged else questions.EARLY_TICHU) == 1


@njit
def exchange(view: View) -> tuple[int, int, int]:
    to_partner = choose(view, Question(questions.TO_PARTNER, 0, 0))
    to_next = choose(view, Question(questions.TO_NEXT, to_partner, 0))
    return to_next, to_partner, choose(view, Question(questions.TO_PREVIOUS, to_partner, to_next))


@njit
def play(view: View) -> int:
    return answer(view, questions.PLAY)


@njit
def bomb(view: View) -> int:
    return answer(view, questions.BOMB)


@njit
def wish(view: View) -> int:
    return answer(view, questions.WISH)


@njit
def gift(view: View) -> int:
    return answer(view, questions.GIFT)


strategy = Strategy(
    name="neural",
    grand=grand,
    exchange=exchange,
    tichu=tichu,
    play=play,
    bomb=bomb,
    wish=wish,
    gift=gift,
    weights=WEIGHTS,
)
