"""`serve` speaks the bot's side for any strategy."""

import json
import subprocess
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import tichu_sim as ts
from running import COMMAND, write_bot
from seats import at_random, everything_in, lineup, player
from small_programs import started
from tichu_sim.authoring.check.cases import rigged_case
from tichu_sim.authoring.check.jobs import play_case
from tichu_sim.authoring.check.tracing import TRACE
from tichu_sim.authoring.serve.server import MAX_QUESTION, Server
from tichu_sim.engine.notation import CARD_NAMES
from tichu_sim.jit.intrinsics import new_record, python_address
from tichu_sim.plugins.programs.questions import TEXT, write_question

_TEXT = new_record(TEXT)


def line_for(view):
    size = write_question(python_address(_TEXT), view._address, 1)
    return _TEXT["bytes"][:size].tobytes() + b"}"


def served(strategy):
    return started({"command": [*COMMAND, "serve", str(strategy)]})


def test_neural_through_serve_gives_exactly_its_own_rows():
    program = served("neural")
    for other, rules in (("neural", ts.Rules()), ("random", ts.Rules(full_house="both"))):
        through, itself = (lineup(one, other, rules) for one in (program, "neural"))
        assert np.array_equal(through.play_deals(0, 30), itself.play_deals(0, 30))
        assert np.array_equal(through.play_games(0, 2, 30), itself.play_games(0, 2, 30))


def test_a_served_strategy_sees_the_view_that_the_seat_has():
    seen, hooks = [], set()
    server = Server(player(at_random(lambda view, hook: seen.append(everything_in(view)))))

    def look(view, hook):
        assert "answer" in server.reply_to(line_for(view))
        assert seen.pop() == everything_in(view)
        hooks.add(hook)

    table = lineup(at_random(look))
    for number in range(30):
        play_case(table, rigged_case(0, number), number, np.zeros(1, TRACE)[0])
    assert len(hooks) == 7


def test_what_rollouts_read_behind_the_view_is_as_in_the_engine():
    server, compared = Server(player("greedy")), set()

    def look(view, hook):
        seat, served_seat = table.board["seats"][0], server._seat
        if table.board["deal"]["actor"] == 0:
            assert "answer" in server.reply_to(line_for(view))
            now = server._tables[server._table]["now"]
            assert now.tobytes() == table.board["deal"]["table"]["now"].tobytes()
            # Where the wish forces a bomb, a view cannot tell whether it comes in turn or before.
            is_forced = view.wish and view.turn == 0 and len(view.plays) == 1
            assert served_seat["decision"] == seat["decision"] or is_forced
            compared.add(int(seat["decision"]))

    table = lineup(at_random(look))
    for number in range(40):
        play_case(table, rigged_case(0, number), number, np.zeros(1, TRACE)[0])
    assert len(compared) == 9


def test_a_class_keeps_its_notes_and_its_memory_and_may_print():
    Path("bot.py").write_text(
        "import os, sys\n"
        "class Bot:\n"
        "    asked = 0\n"
        "    def play(self, view):\n"
        "        print('hm'), os.write(1, b'hm'), sys.stdin.read()\n"
        "        self.asked += 1\n"
        "        view.memory[5] -= view.hand\n"
        "        return (self.asked + view.memory[5]) % len(view.plays)\n"
        "strategy = Bot"
    )
    through = lineup(served("bot.py")).play_deals(0, 6)
    Path("bot.py").write_text(Path("bot.py").read_text().replace("sys.stdin.read()", ""))
    assert np.array_equal(through, lineup("bot.py").play_deals(0, 6))


@pytest.fixture(scope="module")
def questions():
    found = []
    lineup(at_random(lambda view, _: found.append(json.loads(line_for(view))))).play_deals(0, 3)
    return found


def test_a_bad_line_gets_an_error_and_the_next_is_served(questions, tmp_path):
    bot = write_bot(tmp_path, "bot", "def exchange(view): return 1 / 0", "exchange=exchange")
    grand, exchange = (
        next(q for q in questions if q["ask"] == ask) for ask in ("grand", "exchange")
    )
    bad = {
        "hello": "is not JSON",
        "x" * 3 * MAX_QUESTION: "longer than the limit",
        json.dumps({"id": 1}): "ask: Field required",
        json.dumps(grand | {"hand": ["1x"]}): "hand: unknown card '1x'",
        json.dumps(grand | {"hand": ["2r"]}): "by the history it has 8 cards",
        json.dumps(grand | {"notes": 5}): "notes: not those",
        json.dumps(exchange): "exchange raised ZeroDivisionError",
    }
    text = "\r\n".join(['{"protocol": 2}', *bad, "", json.dumps(grand)])
    done = subprocess.run([*COMMAND, "serve", bot], input=text, capture_output=True, text=True)
    replies = [one for one in map(json.loads, done.stdout.splitlines()) if "compiling" not in one]
    greeting, *errors, last = replies
    assert (done.returncode, greeting["protocol"], last) == (0, 1, {"id": 1, "answer": False})
    for reply, complaint in zip(errors, bad.values(), strict=True):
        assert complaint in reply["error"]


@pytest.fixture(scope="module")
def server():
    return Server(player("heuristic"))


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.data())
def test_a_damaged_question_gets_an_answer_or_an_error(questions, server, data):
    """The tests check every index in compiled code, so a stray one would be a fault here."""
    question, other = (deepcopy(data.draw(st.sampled_from(questions))) for _ in range(2))
    key = data.draw(st.sampled_from(sorted(question)))
    odd = st.none() | st.integers(-2, 20) | st.sampled_from([*CARD_NAMES, "0 pass 0", [], {}])
    if isinstance(part := question[key], list) and part and data.draw(st.booleans()):
        at = data.draw(st.integers(0, len(part) - 1))
        part[at : at + 1] = data.draw(st.lists(odd | st.sampled_from(part), max_size=2))
    else:
        question[key] = data.draw(odd | st.just(other[key]))
    reply = server.reply_to(json.dumps(question).encode())
    assert "answer" in reply or "raised" not in reply["error"]
