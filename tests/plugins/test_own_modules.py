"""Two versions of one bot each play with their own modules, and all of those are its code."""

import importlib
import os
import shutil
import sys
from hashlib import sha256
from pathlib import Path

import pytest

import tichu_sim as ts
from bot_folders import HEAD, HELPER, STYLES, write_files, write_version
from pool_jobs import Calls
from running import play
from seats import lineup
from tichu_sim.plugins.faults import StrategyFault
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.workers.inspection import profile_of
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool

pytestmark = pytest.mark.usefixtures("no_figures")
BOLD_AND_SHY = [[2, 0, 2, 0]] * 2


def versions(folder, style):
    return write_version(folder / "a", style, True), write_version(folder / "b", style, False)


def calls(*bots):
    return lineup(*bots).play_deals(0, 2)["call"].tolist()


def calls_in(pool, *bots):
    return [row for chunk in pool.run([Series("calls", Calls(bots), 2)]) for row in chunk.value]


@pytest.fixture
def host_imports(monkeypatch):
    """Import a module as the program that calls tichu-sim would."""
    names = []

    def host_imports(folder, name):
        monkeypatch.syspath_prepend(folder)
        names.append(name)
        return importlib.import_module(name)

    yield host_imports
    for name in names:
        del sys.modules[name]


@pytest.mark.parametrize("style", STYLES)
def test_two_versions_each_play_with_their_own_helper(tmp_path, style):
    path = list(sys.path)
    deals = play("cup", versions(tmp_path, style), deals=4).deals
    assert (deals.call_0 == "grand").all() and (deals.call_1 != "grand").all()
    assert (Path.cwd(), sys.path) == (tmp_path, path) and "helper" not in sys.modules


@pytest.mark.parametrize("style", STYLES)
def test_every_module_that_a_bot_loads_is_its_code(tmp_path, style):
    bot, helper = write_version(tmp_path, style, True), STYLES[style][1]
    with Pool(0, progress=False) as pool:
        at_first = pool.inspect({"": PlayerSpec(bot)})[""].code[bot]
        calls_in(pool, bot, "random")
    recorded = {bot: at_first | pool.late_code.get(bot, {})}
    assert set(recorded[bot]) == {"bot.py", helper, *dict(*STYLES[style][2:])}
    with Pool(0, progress=False) as pool:
        assert pool.inspect({"": PlayerSpec(bot)})[""].changes(recorded) == []
    write_version(tmp_path, style, False)
    assert profile_of(PlayerSpec(bot)).changes(recorded) == [f"{helper} differs"]
    assert calls(bot) == [[0] * 4] * 2


def test_on_workers_each_plays_with_its_own_shipped_files(tmp_path):
    pairs = {style: versions(tmp_path / "bots" / style, style) for style in STYLES}
    with Pool(1, progress=False) as pool:
        pool.inspect({bot: PlayerSpec(bot) for pair in pairs.values() for bot in pair})
        shutil.rmtree(tmp_path / "bots")
        played = {style: calls_in(pool, *pair) for style, pair in pairs.items()}
    assert played == dict.fromkeys(STYLES, BOLD_AND_SHY)
    assert {name for files in pool.late_code.values() for name in files} == {
        "helper.py",
        "src/helper.py",
        "parts/helper.py",
    }


def test_a_module_on_the_callers_path_is_code_and_is_shipped(tmp_path, monkeypatch):
    bot = write_version(tmp_path, "inside a hook", True)
    (tmp_path / "common").mkdir()
    (tmp_path / "bot/helper.py").rename("common/helper.py")
    monkeypatch.syspath_prepend(tmp_path / "common")
    with Pool(1, progress=False) as pool:
        profile = pool.inspect({"": PlayerSpec(bot)})[""]
        shutil.rmtree("common")
        assert calls_in(pool, bot, "random") == BOLD_AND_SHY
    assert set(profile.code[bot]) == {"bot.py", "../common/helper.py"} and not pool.late_code


@pytest.mark.parametrize("style", ["from src", "from src, inside a hook"])
def test_a_run_is_not_extended_with_an_edited_helper(tmp_path, style):
    play("cup", [write_version(tmp_path, style, True), "random"], deals=4)
    assert len(ts.extend("cup", deals=8, workers=0, progress=False).deals) == 8
    write_version(tmp_path, style, False)
    with pytest.raises(ts.InputError, match=r"src/helper\.py differs"):
        ts.extend("cup", deals=12, workers=0, progress=False)


def test_a_helper_that_is_edited_before_its_first_import_stops_the_run(tmp_path):
    bot = write_version(tmp_path, "inside a hook", True)
    with Pool(0, progress=False) as pool:
        pool.inspect({"": PlayerSpec(bot)})
        write_version(tmp_path, "inside a hook", False)
        with pytest.raises(ts.InputError, match=r"helper\.py has changed since the run began"):
            calls_in(pool, bot, "random")


@pytest.mark.parametrize("style", ["at the top", "from src", "from src, inside a hook"])
def test_the_callers_like_named_module_is_kept_apart(tmp_path, host_imports, style):
    bold, shy = versions(tmp_path, style)
    mine = host_imports(Path(bold).parent / Path(STYLES[style][1]).parent, "helper")
    assert calls(bold, shy) == BOLD_AND_SHY
    assert sys.modules["helper"] is mine


@pytest.mark.parametrize("style", ["at the top", "from src"])
def test_an_installed_version_does_not_replace_the_bots_own(tmp_path, host_imports, style):
    bot, name = Path(write_version(tmp_path, style, False)), f"installed_{len(style)}"
    bot.write_text(bot.read_text().replace("helper", name))
    (helper := bot.parent / STYLES[style][1]).rename(helper.with_stem(name))
    write_files(tmp_path, {f"site-packages/{name}.py": HELPER.format(bold=True)})
    write_files(tmp_path, {"old.py": bot.read_text()})
    installed = host_imports(tmp_path / "site-packages", name)
    assert calls(tmp_path / "old.py", bot) == BOLD_AND_SHY
    assert sys.modules[name] is installed


def test_a_module_that_the_caller_has_from_elsewhere_is_shared(tmp_path, host_imports):
    bot = write_version(tmp_path, "inside a hook", False)
    (tmp_path / "bot/helper.py").rename("helper.py")
    host_imports(tmp_path, "helper").BOLD = True
    assert calls(bot, "random") == BOLD_AND_SHY


@pytest.mark.parametrize("has_bytecode", [True, False])
def test_a_module_that_was_edited_since_the_caller_imported_it_is_read_anew(
    tmp_path, host_imports, monkeypatch, has_bytecode
):
    """Without bytecode, only an edit to a function can be seen."""
    monkeypatch.setattr(sys, "dont_write_bytecode", not has_bytecode)
    bot = write_version(tmp_path, "inside a hook", False)
    helper = (tmp_path / "bot/helper.py").rename("helper.py")
    helper.write_text(helper.read_text() + "\ndef answer(): return 0\n")
    host_imports(tmp_path, "helper")
    edited = helper.read_text().replace("False", "True")
    helper.write_text(edited if has_bytecode else edited.replace("return 0", "return 1"))
    assert calls(bot, "random") == BOLD_AND_SHY


def test_a_package_installed_beside_a_helper_does_not_make_it_a_library(tmp_path):
    bots = versions(tmp_path, "from src")
    for src in (Path(bot).parent / "src" for bot in bots):
        files = {"dep.py": "", "dep-1.0.dist-info/RECORD": "dep.py,,"}
        write_files(src, files | {"dep-1.0.dist-info/METADATA": "Name: dep"})
    assert calls(*bots) == BOLD_AND_SHY


def test_a_player_of_rollouts_has_its_own_modules_too(tmp_path):
    write_version(tmp_path / "shy", "inside a hook", False)
    thinker = """
    from tichu_sim import Strategy, suggest
    def grand(view):
        advice = suggest(view)
        import helper
        return helper.BOLD and not advice
    strategy = Strategy("thinker", grand=grand, player="shy/bot/bot.py")
    """
    write_files(tmp_path, {"thinker.py": thinker, "helper.py": "BOLD = True"})
    assert calls(tmp_path / "thinker.py", "random") == BOLD_AND_SHY


def test_opponents_in_an_environment_have_their_own_modules(tmp_path):
    bold, shy = versions(tmp_path, "from src, inside a hook")
    env = ts.aec_env(opponents={1: bold, 3: shy}, render_mode="ansi")
    env.reset(seed=1)
    for _ in range(4):
        env.step(int(env.last()[0]["action_mask"].argmax()))
        assert "helper" not in sys.modules
    assert env.render().lower().count("grand") == 1


def test_compiled_code_can_raise_an_exception_of_the_bots_own(tmp_path):
    bot = f"{HEAD}from helper import grand\nstrategy = Strategy('bot', grand=grand)"
    helper = """
    from numba import njit
    class Stumped(Exception): ...
    @njit
    def grand(view): raise Stumped("no idea")
    """
    write_files(tmp_path, {"bot.py": bot, "helper.py": helper})
    with pytest.raises(StrategyFault, match=r"grand raised helper\.Stumped: no idea"):
        calls(tmp_path / "bot.py")


def test_a_copied_folder_does_not_play_from_the_originals_numba_cache(tmp_path):
    bold = write_version(tmp_path / "a", "behind Numba's own cache", True)
    calls(bold)
    shutil.copytree("a", "b")
    shy = write_version(tmp_path / "b", "behind Numba's own cache", False)
    assert os.stat("a/bot/middle.py").st_mtime == os.stat("b/bot/middle.py").st_mtime  # noqa: PTH116
    assert calls(bold, shy) == BOLD_AND_SHY


def test_a_record_without_the_modules_that_only_running_reveals_still_holds(tmp_path):
    bot = write_version(tmp_path, "from src", True)
    digest = sha256(Path(bot).read_bytes()).hexdigest()[:16]
    built_in = {"tichu_strategies/greedy.py": "0" * 16}
    recorded = {bot: {"bot.py": digest}, "greedy": built_in, "/gone/other.py": {"other.py": "0"}}
    profile = profile_of(PlayerSpec(bot, player=PlayerSpec("greedy")))
    assert list(profile.code) == [bot] and profile.changes(recorded) == []
    assert profile.changes({bot: {"bot.py": digest, "old.py": "0"}}) == ["old.py is gone"]


def test_a_new_sibling_and_another_folders_module_are_changes(tmp_path, monkeypatch):
    bot = write_version(tmp_path, "inside a hook", True)
    (tmp_path / "bot/helper.py").unlink()
    write_files(tmp_path, {"one/helper.py": "", "same/helper.py": "", "two/helper.py": "BOLD = 1"})

    def profile_with(folder):
        monkeypatch.syspath_prepend(tmp_path / folder)
        with Pool(0, progress=False):
            return profile_of(PlayerSpec(bot))

    recorded = profile_with("one").code
    assert profile_with("same").changes(recorded) == []
    assert profile_with("two").changes(recorded) == ["../one/helper.py differs"]
    write_version(tmp_path, "inside a hook", True)
    assert profile_with("one").changes(recorded) == ["helper.py is new"]
