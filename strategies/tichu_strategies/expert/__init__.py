"""`neural`, with a search over the likely layouts of the hidden cards, and exact endgames.

The network proposes the choices, and plays all four seats in the rollouts. The layouts come from
models that were learned from many styles, and it is never told who the others are. Calls and the
exchange stay the network's, which makes them for the game and not for the deal's points.
"""

from numba import njit

from tichu_sim import Strategy, View, allocating, believed_layouts, solve_endgame, solved_rollout
from tichu_strategies.expert.params import P
from tichu_strategies.expert.racing import candidates, race
from tichu_strategies.neural import questions
from tichu_strategies.neural.questions import Question


@allocating
def answer(view: View, question: Question) -> int:
    if not questions.is_open(view, question.topic):
        return 0
    choices, costs = candidates(view, question)
    budget = int(view.params[P.endgame])
    solution = solve_endgame(view, budget)
    if not solution.solved:
        return choices[race(view, choices, costs)]
    # Of equally good choices, the network's is the likelier to profit from a mistake.
    is_as_good = solution.choice == choices[0] or solution.points == solved_rollout(
        view, believed_layouts(view, 1)[0], choices[0], 0, budget
    )
    return choices[0] if is_as_good else solution.choice


@njit
def play(view: View) -> int:
    return answer(view, Question(questions.PLAY, 0, 0))


@njit
def bomb(view: View) -> int:
    return answer(view, Question(questions.BOMB, 0, 0))


@njit
def wish(view: View) -> int:
    return answer(view, Question(questions.WISH, 0, 0))


@njit
def gift(view: View) -> int:
    return answer(view, Question(questions.GIFT, 0, 0))


strategy = Strategy(
    name="expert", base="neural@2", play=play, bomb=bomb, wish=wish, gift=gift, params=P
)
