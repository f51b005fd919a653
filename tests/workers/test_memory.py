"""Whom the memory guard blames, on a made-up node. test_network.py has a real Ray."""

from types import SimpleNamespace

import pytest

from tichu_sim.engine import heartbeat
from tichu_sim.workers import memory
from tichu_sim.workers.memory import MemoryWatch, NodeMemory
from tichu_sim.workers.watchdog import WorkerState

MB = 1_000_000


class Table:
    """A playing process on a node of 16 GB and 8 cores, of which 2 GB are left."""

    def __init__(self, monkeypatch):
        self.size, self.state, self.blamed = 0, WorkerState(), None
        self.state.reset()
        process = SimpleNamespace(
            children=lambda recursive: [], memory_info=lambda: SimpleNamespace(rss=self.size)
        )
        monkeypatch.setattr(memory.psutil, "Process", lambda _: process)
        monkeypatch.setattr(memory, "POLL_SECONDS", 0)
        self.node = NodeMemory(16_000 * MB, lambda: 14_000 * MB + self.size, 8)
        self.watch = MemoryWatch(self.node, 0, self.state)

    def ask(self, seat, *bites):
        """A question, during which the guard looks at first and after each bite."""
        self.state.heartbeat[heartbeat.QUESTIONS] += 1
        self.state.heartbeat[heartbeat.SEAT] = seat
        for bite in (0, *bites):
            if self.blamed is None and self.node.spare > 0:
                self.size += bite * MB
                self.blamed = getattr(self.watch.poll(), "seat", None)


@pytest.fixture
def table(monkeypatch):
    return Table(monkeypatch)


@pytest.mark.parametrize("bite", [5, 100, 400])
def test_a_glutton_is_stopped_while_there_is_memory_left(table, bite):
    table.ask(1, *[bite] * 1000)
    assert table.blamed == 1 and table.node.spare >= 2 * bite * MB


def test_so_is_one_that_leaks_a_little_at_each_question(table):
    for _ in range(500):
        table.ask(0, 0, 0)
        table.ask(1, 10)
    assert table.blamed == 1 and table.node.spare > 0


def test_a_table_that_fits_may_take_most_of_what_is_left(table):
    for _ in range(150):
        table.ask(1, 10)
    assert (table.blamed, table.size) == (None, 1500 * MB)


@pytest.mark.parametrize("scratch", [30, 150])
def test_scratch_space_that_is_given_back_is_not_taken_for_a_quick_neighbours_leak(table, scratch):
    for _ in range(500):
        table.ask(0, scratch)
        table.size += (10 - scratch) * MB  # freed, and then seat 1 leaks between two looks
    assert table.blamed is None and table.node.spare <= scratch * MB


def test_one_that_has_given_memory_back_may_still_gorge(table):
    table.ask(0, 30, -30)
    table.ask(0, *[50] * 100)
    assert table.blamed == 0


def test_where_ray_does_not_watch_memory_the_kernel_and_its_swap_decide(monkeypatch):
    assert NodeMemory.of_this_node() is not None
    monkeypatch.setenv("RAY_memory_monitor_refresh_ms", "0")
    assert NodeMemory.of_this_node() is None
