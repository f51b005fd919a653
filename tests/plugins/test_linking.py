"""Whatever Numba can compile still works when it is linked in our way."""

import os
import subprocess
import sys
from collections import namedtuple

import numpy as np
import pytest
from numba import njit, prange

from tichu_sim import Rules, Strategy, count_cards
from tichu_sim.jit import cache
from tichu_sim.jit.dispatcher import allocating, kernel
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.seating import Player

LARGE = np.arange(200_000)  # Numba keeps an array of over a megabyte by its address


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)


@njit
def is_even(number):
    return True if number == 0 else is_odd(number - 1)


@njit
def is_odd(number):
    return False if number == 0 else is_even(number - 1)


def recursing(view):
    return is_even(count_cards(view.hand))


def printing(view):
    print("holds", count_cards(view.hand))
    return True


def in_parallel(view):
    total = 0
    for number in prange(count_cards(view.hand)):
        total += number
    return total == 28


@pytest.mark.parametrize("hook", [recursing, printing, in_parallel])
def test_a_hook_may(hook, capsys):
    grand = njit(parallel=hook is in_parallel)(hook)
    rows = Lineup([Player(Strategy("bot", grand=grand))] * 4, Rules(), 0).play_deals(0, 1)
    assert rows["call"].tolist() == [[2] * 4]
    assert capsys.readouterr().out == "holds 8\n" * 4 * (hook is printing)


@njit
def calls_itself(view, again=True):
    return calls_itself(view, False) if again else True


@kernel
def factorial(number):
    return number * factorial(number - 1) if number else 1


@pytest.mark.parametrize("grand", [calls_itself, njit(lambda view: factorial(4) == 24)])
def test_hooks_and_kernels_may_call_themselves(grand):
    rows = Lineup([Player(Strategy("bot", grand=grand))] * 4, Rules(), 0).play_deals(0, 1)
    assert rows["call"].all()


def first_field(pair):
    return pair.first


def test_the_order_of_an_arguments_fields_is_part_of_the_key():
    for fields, expected in (("first second", 1), ("second first", 2)):
        pair = namedtuple("Pair", fields)(1, 2)
        assert kernel(first_field)(pair) == expected


def counts_of_references(decorator):
    row = decorator(lambda table, index: table[index])
    total = decorator(lambda table: row(table, 0)[0] + row(table, 1)[0])
    assert total(np.ones((2, 2))) == 2
    [result] = total.overloads.values()
    return str(result.library.get_function(result.fndesc.llvm_func_name)).count("@NRT_")


def test_references_are_counted_no_more_often_than_numba_does():
    assert counts_of_references(allocating) <= counts_of_references(njit)


def test_mutual_recursion_is_not_stored(tmp_path):
    assert allocating(lambda number: is_even(number))(10)
    assert not list(tmp_path.iterdir())


def look_up(index):
    return LARGE[index]


def test_code_that_calls_code_with_an_address_in_it_is_not_stored(tmp_path):
    inner = kernel(look_up)
    middle = kernel(lambda index: inner(index) + 1)
    assert kernel(lambda index: middle(index) + 1)(7) == 9
    assert not list(tmp_path.iterdir())


def tangled(unused, values, factor):
    """Too long to be merged into its callers, so its arguments may be rearranged instead."""
    return np.sort(values * factor).cumsum()[-1] + np.median(values)


def test_a_private_copy_of_a_function_does_not_serve_other_callers():
    shared, values = allocating(tangled), np.arange(5.0)
    assert allocating(lambda some: shared(0, some, 2) + shared(1, some[1:], 2))(values) == 44.5
    assert njit(lambda some: shared(0, some, 3) + shared(0, some[1:], 1))(values) == 44.5


UNUSUAL_KERNELS = """
from numba import njit, objmode, prange
import tichu_sim as ts

@ts.kernel
def say(cards):
    print("holds", ts.count_cards(cards))

@ts.inlined
def relay(cards):
    say(cards)

@ts.allocating
def doubled(number):
    with objmode(twice="int64"):
        twice = number * 2
    return twice

@njit(parallel=True)
def in_parallel(count):
    total = 0
    for number in prange(count):
        total += number
    return total

@ts.allocating
def summed(count):
    return in_parallel(count)

@ts.allocating
def counting(count):
    yield count

@njit
def helper(cards):
    relay(cards)
    return doubled(4) == 8 and summed(5) == 10 and list(counting(2)) == [2]
"""


def test_a_users_kernels_may_do_what_njit_may_whoever_calls_them(tmp_path):
    """Each program is new, and finds the kernels stored by the one before."""
    (tmp_path / "talker.py").write_text(UNUSUAL_KERNELS)
    environment = os.environ | {"TICHU_SIM_CACHE": str(tmp_path / "cache")}
    for call in ("relay(7)", *["assert helper(7)"] * 2, "ts.kernel(lambda n: relay(n))(7)"):
        command = [sys.executable, "-c", f"from talker import *; {call}"]
        assert subprocess.check_output(command, cwd=tmp_path, env=environment) == b"holds 3\n"
