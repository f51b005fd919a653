"""`base=`: that strategy, but with my hook."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import tichu_sim as ts
from bot_folders import write_files
from running import play, write_bot
from seats import lineup, player
from small_programs import write_program
from tichu_sim.plugins.faults import StrategyFault
from tichu_sim.plugins.loading import load_strategy
from tichu_sim.plugins.players import PlayerSpec, build_player, player_of
from tichu_sim.plugins.seating import Player
from tichu_sim.workers.bundles import pack

pytestmark = pytest.mark.usefixtures("no_figures")
WISH = "P = Params(rank=9)\n{}\ndef wish(view): return int(view.params[P.rank])"


def rows(who, deals=60):
    return lineup(who).play_deals(0, deals)


@pytest.mark.parametrize("decorator", ["", "@njit"])
@pytest.mark.parametrize("base", ["heuristic", "neural"])
def test_it_is_the_base_but_for_its_own_hook(tmp_path, base, decorator):
    bot = write_bot(tmp_path, "bot", WISH.format(decorator), f"wish=wish, params=P, base={base!r}")
    by_hand = replace(load_strategy(base), wish=lambda view: 9)
    assert np.array_equal(rows(bot), rows(by_hand))
    assert not np.array_equal(rows(bot), rows(base))


def test_a_config_sets_its_own_parameters_and_those_of_its_base(tmp_path):
    bot = write_bot(tmp_path, "bot", WISH.format(""), "wish=wish, params=P, base='heuristic'")
    by_hand = replace(load_strategy("heuristic"), wish=lambda view: 5)
    changed = rows(player(bot, rank=5, dog_cost=0))
    assert np.array_equal(changed, rows(player(by_hand, dog_cost=0)))
    assert not np.array_equal(changed, rows(by_hand))


def test_a_parameter_of_the_same_name_is_the_bases_with_a_new_default():
    mine = ts.Strategy("mine", base="heuristic", params=ts.Params(dog_cost=0))
    assert np.array_equal(rows(player_of(mine)), rows(player("heuristic", dog_cost=0)))


def test_a_configs_weights_reach_the_base(tmp_path):
    with np.load(load_strategy("neural@1").weights.file) as stored:
        arrays = {k: v if v.dtype.kind == "U" else v.round(1) for k, v in stored.items()}
    np.savez("coarse.npz", **arrays)
    bot = write_bot(tmp_path, "bot", "", "base='neural'")
    mine, its = (
        build_player(PlayerSpec(str(one), weights="coarse.npz")) for one in (bot, "neural")
    )
    assert np.array_equal(rows(mine, 10), rows(its, 10))
    assert not np.array_equal(rows(mine, 10), rows("neural@1", 10))


def test_suggest_asks_the_base():
    mine = ts.Strategy("mine", base="heuristic", play=lambda view: ts.suggest(view))
    assert np.array_equal(rows(player_of(mine), 10), rows("heuristic", 10))


def test_a_base_keeps_the_player_of_its_rollouts(tmp_path):
    body = "from tichu_sim import suggest\ndef play(view): return suggest(view)"
    write_bot(tmp_path, "asker", body, "play=play, player='greedy'")
    bot = write_bot(tmp_path, "bot", "", "base='asker.py'")
    assert np.array_equal(rows(bot, 10), rows("greedy", 10))


def test_a_base_in_another_folder_has_its_own_modules_and_counts_as_code(tmp_path):
    bot = """
    from tichu_sim import Strategy
    def {0}(view):
        import helper
        return helper.ANSWER
    strategy = Strategy("bot", {0}={0}, base={1!r})
    """
    write_files("old", {"bot.py": bot.format("grand", "greedy"), "helper.py": "ANSWER = True"})
    write_files("new", {"bot.py": bot.format("wish", "../old/bot.py"), "helper.py": "ANSWER = 9"})
    source = str(tmp_path / "new/bot.py")
    assert (play("cup", [source, "random"], deals=8).deals.call_0 == "grand").all()
    bundle, before = pack(PlayerSpec(source))[source], rows(source, 8)
    Path("old/helper.py").write_text("ANSWER = False")
    with pytest.raises(ts.InputError, match=r"old/helper\.py differs"):
        ts.extend("cup", deals=10, workers=0)
    shutil.rmtree("old")
    assert np.array_equal(rows(bundle.locate(tmp_path / "shelf"), 8), before)


def test_a_fault_in_the_base_leaves_the_seat_its_own_player(tmp_path):
    body = "def grand(view): return 7 if view.hand & DRAGON and view.hand & PHOENIX else False"
    write_bot(tmp_path, "frail", body.replace("7", "1 / 0"), "grand=grand")
    write_bot(tmp_path, "bot", WISH.format(""), "wish=wish, params=P, base='frail.py'")
    table = lineup("bot.py")
    with pytest.raises(StrategyFault, match=r"grand raised ZeroDivisionError.*frail\.py"):
        table.play_deals(0, 200)
    assert table.board["seats"]["player"].tolist() == [one.address for one in table.players]
    write_bot(tmp_path, "frail", body, "grand=grand")
    with pytest.raises(StrategyFault, match="grand gave an illegal answer: 7"):
        rows("bot.py", 200)


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("'heuristc'", "bot: base: unknown strategy 'heuristc'. Did you mean 'heuristic'"),
        ("'heuristic@9'", "no version 9"),
        ("'bot.py'", "bases name each other without end"),
        ("'tuned.toml'", "not tuned.toml"),
        ("Strategy('other')", "base is a strategy's name"),
    ],
)
def test_a_bad_base_is_refused(tmp_path, base, message):
    with pytest.raises(ts.InputError, match=message):
        player(write_bot(tmp_path, "bot", "", f"base={base}"))


def test_a_base_is_never_dropped_silently():
    with pytest.raises(TypeError, match="has a base"):
        Player(ts.Strategy("mine", base="greedy"))


def test_a_player_that_is_never_asked_gets_a_warning(tmp_path, capsys):
    idle = write_bot(tmp_path, "idle", WISH.format(""), "wish=wish, params=P, player='greedy'")
    body = "from tichu_sim import suggest\ndef play(view): return suggest(view)"
    asker = write_bot(tmp_path, "asker", body, "play=play, player='greedy'")
    play("cup", [idle, asker], deals=2)
    told = capsys.readouterr().err
    assert "idle has player='greedy'" in told and "base='greedy'" in told and "asker" not in told


def test_so_does_one_that_a_config_names(tmp_path, capsys):
    bot = write_bot(tmp_path, "idle", WISH.format(""), "wish=wish, params=P")
    entries = {"source": bot}, write_program("program", hooks=[])
    play("cup", [entry | {"player": "greedy"} for entry in entries], deals=2)
    told = " ".join(capsys.readouterr().err.split())
    assert "idle has player='greedy" in told and "program has player='greedy" in told
    assert "in its file" in told and "beside its command" in told
