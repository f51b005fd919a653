import json
import os
import pickle
import subprocess
import sys
from textwrap import dedent

import pytest

from seats import lineup
from tichu_sim import InputError, Param, Params
from tichu_sim.jit.dispatcher import inlined, kernel
from tichu_sim.jit.fingerprint import fingerprint
from tichu_sim.plugins.loading import load_strategy
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.workers.inspection import profile_of
from tichu_sim.workers.pool import Pool

BOT = """
    from pathlib import Path
    from numba import njit
    from tichu_sim import Strategy
    from helpers import calls

    ALSO = int((Path(__file__).parent / "also.txt").read_text())

    @njit
    def grand(view):
        return calls() or ALSO > 0

    strategy = Strategy(name="bot", grand=grand, files=["*.txt"])
"""

PLAY = """
    import json, sys
    from tichu_sim import Rules
    from tichu_sim.jit.cache import on_compile
    from tichu_sim.plugins.lineup import Lineup
    from tichu_sim.plugins.players import PlayerSpec, build_player

    compiled = []
    with on_compile(lambda: compiled.append(1)):
        players = [build_player(PlayerSpec(source)) for source in sys.argv[1:]]
        rows = Lineup(players * 2, Rules(), 1).play_deals(0, 1)
    print(json.dumps({"calls": rows["call"][0, :2].tolist(), "compiled": bool(compiled)}))
"""


def write_bot(folder, calls, also=0):
    folder.mkdir(exist_ok=True)
    (folder / "bot.py").write_text(dedent(BOT) + f"# {folder}\n")
    (folder / "also.txt").write_text(str(also))
    (folder / "helpers.py").write_text(
        f"from numba import njit\n@njit\ndef calls():\n    return {int(calls)} > 0\n"
    )
    return str(folder / "bot.py")


def play_in_new_process(*sources):
    command = [sys.executable, "-c", dedent(PLAY), *sources]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def test_a_second_start_compiles_nothing_and_an_edit_is_never_missed(tmp_path):
    bot = write_bot(tmp_path, calls=False)
    assert play_in_new_process(bot, "greedy") == {"calls": [0, 0], "compiled": True}
    assert play_in_new_process(bot, "greedy") == {"calls": [0, 0], "compiled": False}
    write_bot(tmp_path, calls=True)
    assert play_in_new_process(bot, "greedy") == {"calls": [2, 0], "compiled": True}
    write_bot(tmp_path, calls=False, also=1)
    assert play_in_new_process(bot, "greedy") == {"calls": [2, 0], "compiled": True}


def test_two_bots_keep_their_own_helpers(tmp_path):
    bold, shy = write_bot(tmp_path / "bold", calls=True), write_bot(tmp_path / "shy", calls=False)
    assert lineup(bold, shy).play_deals(0, 1)["call"].tolist() == [[2, 0, 2, 0]]
    assert play_in_new_process(shy, bold)["calls"] == [0, 2]


def test_an_edit_is_seen_within_one_process(tmp_path):
    assert not lineup(write_bot(tmp_path, calls=False)).play_deals(0, 1)["call"].any()
    assert lineup(write_bot(tmp_path, calls=True)).play_deals(0, 1)["call"].all()
    assert lineup(write_bot(tmp_path, calls=False, also=1)).play_deals(0, 1)["call"].all()
    assert not lineup(write_bot(tmp_path, calls=False)).play_deals(0, 1)["call"].any()


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path):
    def count(cache):
        code = "import tichu_sim as ts; print(ts.count_cards(7))"
        env = os.environ | {"TICHU_SIM_CACHE": str(cache)}
        return subprocess.check_output([sys.executable, "-c", code], env=env, text=True)

    assert count(tmp_path) == "3\n"
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-100])
    assert count(tmp_path) == count(file / "no folder") == "3\n"


def test_a_strategy_consists_of_its_file_its_siblings_and_its_data(tmp_path):
    (tmp_path / "unrelated.py").write_text("")
    bot = write_bot(tmp_path, calls=True)
    [(source, files)] = profile_of(PlayerSpec(bot)).code.items()
    assert (source, sorted(files)) == (bot, ["also.txt", "bot.py", "helpers.py"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "must define `strategy = Strategy"),
        ("def play(:", r"SyntaxError: .*bot\.py, line 1"),
        ("\nimport no_such_module", r"No module named 'no_such_module' \(bot\.py, line 2\)"),
        ("raise SystemExit", "SystemExit"),
        ("from tichu_sim import *\nStrategy('x', play=lambda: 0)", "function that takes one view"),
    ],
)
def test_a_broken_file_gets_a_clear_error(tmp_path, text, message):
    (tmp_path / "bot.py").write_text(text.replace("*", "Strategy"))
    with pytest.raises(InputError, match=message):
        load_strategy(str(tmp_path / "bot.py"))


def test_names_are_forgiving():
    assert load_strategy("GREEDY").name == "greedy"
    with pytest.raises(InputError, match="Did you mean 'heuristic'"):
        load_strategy("heuristc")
    with pytest.raises(InputError, match="no such strategy file"):
        load_strategy("missing.py")


def test_a_sibling_comes_before_a_module_in_the_working_folder(tmp_path, monkeypatch):
    new, old = write_bot(tmp_path, calls=True), write_bot(tmp_path / "old", calls=False)
    monkeypatch.syspath_prepend(tmp_path)
    assert lineup(new, old).play_deals(0, 1)["call"].tolist() == [[2, 0, 2, 0]]


def test_each_run_reads_a_bots_undeclared_data_anew(tmp_path):
    bot = tmp_path / "bot.py"
    text = dedent(BOT).replace(', files=["*.txt"]', "")
    for also in (0, 1):
        write_bot(tmp_path, calls=False, also=also)
        bot.write_text(text)
        with Pool(0, progress=False):
            assert lineup(bot).play_deals(0, 1)["call"].any() == bool(also)


def test_a_player_is_found_beside_the_strategy(tmp_path):
    (tmp_path / "thinker.py").write_text(
        "from tichu_sim import Strategy, suggest\n"
        "strategy = Strategy('x', grand=lambda view: suggest(view), player='bold/bot.py')"
    )
    write_bot(tmp_path / "bold", calls=True)
    assert lineup(tmp_path / "thinker.py").play_deals(0, 1)["call"].all()


def test_params_can_be_pickled():
    params = pickle.loads(pickle.dumps(Params(low=1, risk=Param(0.5, 0, 1))))
    assert params.risk == 1 and params.__declared__["risk"] == Param(0.5, 0, 1)


def test_the_options_of_a_kernel_are_part_of_the_cache_key():
    def helper():
        return 1

    before = fingerprint(kernel(helper))
    assert before and fingerprint(inlined(helper)) != before
