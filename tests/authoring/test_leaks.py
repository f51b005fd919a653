"""`check` finds notes that outlive their seat or their deal."""

from pathlib import Path
from textwrap import dedent

import pytest

import tichu_sim as ts
from small_programs import write_program

HEAD = "class Bot:\n    board = {}\n"
PRIVATE = """
    def __init__(self):
        self.board = {}
"""
# A seat is asked about the exchange before any is asked to play, so nothing is left of other deals.
SEATS = """
    def grand(self, view):
        self.board.clear()
        return False
    def exchange(self, view):
        self.board[view.hand] = True
        return [1 << bit for bit in range(56) if view.hand >> bit & 1][:3]
    def play(self, view):
        return sum(self.board) % len(view.plays)
"""
DEALS = """
    def play(self, view):
        self.board[view.hand] = True
        return len(self.board) % len(view.plays)
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checked(body):
    Path("bot.py").write_text(f"{HEAD}{body}\nstrategy = Bot")
    return ts.check("bot.py", deals=30, progress=False)


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [(SEATS, "leak", "leak between seats"), (DEALS, "repeat", "leak from one deal into the next")],
    ids=["seats", "deals"],
)
def test_a_class_attribute_leaks(body, kind, words):
    [problem] = checked(body).problems
    assert (problem.kind, problem.hook) == (kind, "play")
    assert words in problem.message and problem.position["hand"]


def test_the_same_notes_on_the_instance_pass():
    found = checked(PRIVATE + SEATS)
    assert found.passed and found.repeats and found.keeps_seats_apart and not found.warnings


def test_an_empty_class_attribute_is_warned_of_even_where_no_answer_changes():
    found = checked(
        "    def gift(self, view):\n        self.board[view.hand] = 1\n        return 1"
    )
    assert found.passed and "Bot.board is shared by all seats" in found.warnings[0]


def test_a_programs_variable_leaks():
    deed = dedent("""
    if q["ask"] == "exchange": last = q["seed"]
    if q["ask"] == "play": reply["answer"] = last % len(legal)
    """)
    [problem] = ts.check(write_program("bot", deed), deals=30, progress=False).problems
    assert problem.kind == "leak" and '"notes"' in problem.message
