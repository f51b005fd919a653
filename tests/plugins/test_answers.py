"""The engine checks every answer, and blames the seat that gave it."""

import sys

import numpy as np
import pytest
from numba import njit

from seats import lineup
from tichu_sim import InputError, Param, Params, Strategy, highest_card, lowest_card
from tichu_sim.plugins.faults import StrategyFault
from tichu_sim.plugins.seating import Player

ILLEGAL = [
    ("play", lambda view: len(view.plays)),
    ("play", lambda view: -1),
    ("play", lambda view: 0.5),
    ("play", lambda view: None),
    ("play", lambda view: view.plays[0]),
    ("bomb", lambda view: 2**40),
    ("grand", lambda view: 2),
    ("tichu", lambda view: "yes"),
    ("wish", lambda view: 1),
    ("wish", lambda view: 15),
    ("gift", lambda view: 2),
    ("exchange", lambda view: 0),
    ("exchange", lambda view: (lowest_card(view.hand), highest_card(view.hand))),
    ("exchange", lambda view: (view.hand, view.hand, view.hand)),
    ("exchange", lambda view: [lowest_card(view.hand)] * 3),
    (
        "exchange",
        lambda view: (lowest_card(view.hand), highest_card(view.hand), lowest_card(view.unseen)),
    ),
]


@pytest.mark.parametrize("compile_it", [njit, lambda function: function], ids=["njit", "plain"])
@pytest.mark.parametrize(("hook", "answer"), ILLEGAL)
def test_an_illegal_answer_is_a_fault(hook, answer, compile_it):
    table = lineup("random", Strategy("bad", **{hook: compile_it(answer)}))
    with pytest.raises(StrategyFault, match=f"{hook} gave an illegal answer") as caught:
        table.play_deals(10, 100)
    assert (caught.value.seat % 2, caught.value.hook) == (1, hook)
    with pytest.raises(StrategyFault):
        table.play_deals(caught.value.deal, 1)


@pytest.mark.parametrize("compile_it", [njit, lambda function: function], ids=["njit", "plain"])
def test_an_exception_is_a_fault(compile_it):
    def play(view):
        return 1 // (view.hand - view.hand)

    with pytest.raises(StrategyFault, match="play raised ZeroDivisionError") as caught:
        lineup(Strategy("bad", play=compile_it(play)), "random").play_deals(5, 1)
    assert (caught.value.seat % 2, caught.value.deal) == (0, 5)


def test_exiting_is_a_fault_but_an_interrupt_is_not():
    def interrupted(view):
        raise KeyboardInterrupt

    with pytest.raises(StrategyFault, match="SystemExit"):
        lineup(Strategy("quits", play=lambda view: sys.exit(3))).play_deals(0, 1)
    with pytest.raises(KeyboardInterrupt):
        lineup(Strategy("stopped", play=interrupted)).play_deals(0, 1)


@pytest.mark.parametrize("compile_it", [njit, lambda function: function], ids=["njit", "plain"])
def test_none_declines_the_wish(compile_it):
    def wishes(wish):
        return lineup(Strategy("wisher", wish=compile_it(wish))).play_deals(0, 50)

    sometimes = wishes(lambda view: 5 if view.hand & 16 else None)
    assert np.array_equal(sometimes, wishes(lambda view: 5 if view.hand & 16 else 0))
    assert not np.array_equal(sometimes, wishes(lambda view: None))


def test_defaults_finish_every_deal_and_never_call():
    rows = lineup(Strategy("defaults")).play_deals(0, 500)
    assert not rows["call"].any() and (rows["place"] == 1).sum() == 500


def test_parameters_reach_a_hook_by_name_and_are_checked():
    names = Params(other=7, boldness=Param(0, 0, 1))
    bold = Strategy(
        "bold", grand=njit(lambda view: view.params[names.boldness] > 0.5), params=names
    )
    calls = lineup(Player(bold, {"boldness": 1}), Player(bold)).play_deals(0, 2)["call"]
    assert calls.tolist() == [[2, 0, 2, 0]] * 2
    with pytest.raises(InputError, match="Did you mean 'boldness'"):
        Player(bold, {"boldnes": 1})
    with pytest.raises(InputError, match="boldness must be a number from 0 to 1"):
        Player(bold, {"boldness": 2})
