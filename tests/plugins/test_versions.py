"""`NAME@N` is one way of playing for ever. A stand-in shows what a second version changes."""

import json
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

import numpy as np
import pytest

import tichu_strategies
from bot_folders import write_files
from pool_jobs import Squares
from running import play
from seats import lineup
from tichu_sim import InputError, extend
from tichu_sim.cli.main import main
from tichu_sim.plugins import loading, versions
from tichu_sim.plugins.loading import ENTRY_POINT_GROUP, canonical, installed, load_strategy
from tichu_sim.plugins.players import PlayerSpec, build_player, load_chain
from tichu_sim.plugins.versions import RELEASED, is_built_in, pinned, pinned_to, unversioned
from tichu_sim.workers.inspection import profile_of
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool

STAND_IN = {
    "network.py": """
        from pathlib import Path
        from tichu_sim import Weights
        WEIGHTS = Weights(Path(__file__).with_name("w.npz"), version="neural-2", shapes={"w": (1,)})
        """,
    "__init__.py": """
        from tichu_sim import Strategy
        from .network import WEIGHTS
        strategy = Strategy("neural", grand=lambda view: True, weights=WEIGHTS)
        """,
}
BORROWERS = {
    "by name": "from tichu_strategies.neural import strategy",
    "from the package": "from tichu_strategies import neural\nstrategy = neural.strategy",
    "dotted": "import tichu_strategies.neural\nstrategy = tichu_strategies.neural.strategy",
    "by importlib": (
        "import importlib\n"
        "strategy = importlib.import_module('.'.join(['tichu_strategies', 'neural'])).strategy"
    ),
    "a submodule": (
        "from tichu_strategies.neural.network import WEIGHTS\nfrom tichu_sim import Strategy\n"
        "strategy = Strategy('bot', weights=WEIGHTS)"
    ),
    "as its player": "from tichu_sim import Strategy\nstrategy = Strategy('bot', player='Neural')",
    "as its base": "from tichu_sim import Strategy\nstrategy = Strategy('bot', base='Neural')",
    "through its base": (
        "from tichu_sim import Strategy\nstrategy = Strategy('bot', base='other.py')"
    ),
    "through its player": (
        "from tichu_sim import Strategy\nstrategy = Strategy('bot', player='other.py')"
    ),
}


@pytest.fixture
def second_neural(tmp_path, monkeypatch):
    folder, module = tmp_path / "site-packages", "tichu_strategies.stand_in"
    write_files(folder / "stand_in", STAND_IN)
    np.savez(folder / "stand_in/w.npz", version="neural-2", w=np.ones(1))
    monkeypatch.setattr(tichu_strategies, "__path__", [*tichu_strategies.__path__, str(folder)])
    both = versions.BUILT_INS["neural"][0], versions.Version(module, "neural-2")
    monkeypatch.setitem(versions.BUILT_INS, "neural", both)
    yield
    for name in (module, f"{module}.network"):
        sys.modules.pop(name, None)


def network_of(spec):
    """The architecture with which a strategy, or the last of its players, plays."""
    player = build_player(spec)
    while player.model is not None:
        player = player.model
    return player.lineage[-1].strategy.weights.version


def first_weights():
    return load_strategy("neural@1").weights.file


def test_the_built_ins_of_the_release_are_at_version_one():
    points = {point.name for point in entry_points(group=ENTRY_POINT_GROUP)}
    assert set(RELEASED.values()) == {1} and len(RELEASED) == 6 and RELEASED.keys() <= points
    for name in RELEASED:
        assert load_strategy(f" {name.upper()}@1 ").name == name
        assert pinned_to(RELEASED, name.title()) == canonical(f"{name.title()}@01") == f"{name}@1"
        assert unversioned(f"{name}@1") == canonical(name.upper()) == name


@pytest.mark.parametrize("source", ["bot.py", "neural.py", "neural@1/bot.py", "x/neural", "other"])
def test_what_is_no_built_in_is_left_alone(source):
    assert pinned(source) == pinned_to(RELEASED, source) == unversioned(source) == source
    assert not is_built_in(source)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("heuristic@99", "heuristic has no version 99. Choose from: heuristic@1"),
        ("heuristic@0", "heuristic has no version 0"),
        ("heuristic@x", "heuristic has no version 'x'. Choose from: heuristic@1"),
        ("heuristic@", "heuristic has no version ''"),
        ("heuristc@1", "Did you mean 'heuristic'"),
        ("theirs@1", "only a built-in strategy has versions. Write 'theirs'"),
        ("bot.py@1", "only a built-in strategy has versions. Write 'bot.py'"),
        ("bots/bot.py@1", "only a built-in strategy has versions"),
    ],
)
def test_a_version_that_does_not_exist_is_refused(monkeypatch, source, message):
    monkeypatch.setitem(installed(), "theirs", EntryPoint("theirs", "theirs:strategy", "group"))
    for refuser in (load_strategy, canonical):
        with pytest.raises(InputError, match=message):
            refuser(source)


@pytest.mark.parametrize("file", ["greedy@1.py", "me@home/bot.py"])
def test_a_path_may_hold_the_sign(tmp_path, file):
    write_files(tmp_path, {file: "from tichu_sim import Strategy\nstrategy = Strategy('mine')"})
    assert load_strategy(file).name == "mine"


def test_names_are_read_without_numba_or_any_strategy():
    script = (
        "import sys; from tichu_sim.plugins import loading, versions\n"
        "loading.canonical(versions.pinned('Neural'))\n"
        "assert not {'numba', 'numpy', 'tichu_strategies'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_bare_name_is_the_newest_and_the_first_stays(second_neural, capsys):
    assert (pinned("Neural"), pinned("neural@1"), pinned_to(RELEASED, "neural")) == (
        "neural@2",
        *["neural@1"] * 2,
    )
    networks = [network_of(PlayerSpec(name)) for name in ("neural", "neural@2", "neural@1")]
    assert networks == ["neural-2", "neural-2", "neural-1"]
    assert main(["strategies", "neural", "neural@1", "search@1", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)["strategies"]
    assert [(one["version"], one["versions"]) for one in listed[:2]] == [(2, [1, 2]), (1, [1, 2])]
    assert (listed[2]["player"], listed[2]["player_version"]) == ("heuristic", 1)
    assert main(["strategies"]) == 0
    assert "Version: neural@2. Others: neural@1." in capsys.readouterr().out


def test_weights_choose_their_network(second_neural, tmp_path):
    assert pinned("neural", first_weights()) == "neural@1"
    assert network_of(PlayerSpec("neural", weights=first_weights())) == "neural-1"
    with pytest.raises(
        InputError, match="have the version 'neural-1', and neural needs 'neural-2'"
    ):
        build_player(PlayerSpec("neural@2", weights=first_weights()))
    own = """
    from dataclasses import replace
    from tichu_strategies.neural import strategy
    strategy = replace(strategy, weights=replace(strategy.weights, file="mine.npz"))
    """
    write_files(tmp_path, {"bot.py": BORROWERS["by name"], "own.py": own})
    Path("mine.npz").write_bytes(Path(first_weights()).read_bytes())
    for spec in (PlayerSpec("bot.py", weights="mine.npz"), PlayerSpec("own.py")):
        assert (network_of(spec), profile_of(spec).borrows) == ("neural-1", {"neural": 1})


@pytest.mark.parametrize("how", ["by name", "as its base"])
@pytest.mark.parametrize("player", ["neural", "other.py"])
def test_the_weights_of_a_borrowers_player_choose_for_that_player_alone(tmp_path, how, player):
    write_files(tmp_path, {"bot.py": BORROWERS[how], "other.py": BORROWERS["by name"]})
    spec = PlayerSpec("bot.py", player=PlayerSpec(player, weights=first_weights()))
    stored = profile_of(spec).borrows
    assert stored == {"neural": 2}
    for borrows in ({}, stored):
        chain = load_chain(replace(spec, borrows=borrows))
        assert [one.strategy.weights.version for _, one in chain] == ["neural-2", "neural-1"]


@pytest.mark.parametrize("name", ["questions import Question", "hands import threats_in"])
def test_a_bot_that_needs_the_insides_of_the_first_version_gets_that(tmp_path, name):
    bot = f"from tichu_strategies.neural.{name}\n{BORROWERS['by name']}"
    write_files(tmp_path, {"bot.py": bot, "typo.py": bot.replace("import ", "import x", 1)})
    assert profile_of(PlayerSpec("bot.py")).borrows == {"neural": 1}
    with pytest.raises(InputError, match="cannot import name 'x"):
        profile_of(PlayerSpec("typo.py"))


def test_code_that_was_compiled_for_a_borrower_serves_everybody(tmp_path, monkeypatch):
    write_files(tmp_path, {"bot.py": BORROWERS["by name"]})
    monkeypatch.setenv("TICHU_SIM_CACHE", str(tmp_path / "empty"))
    script = (
        "import sys\nfrom tichu_sim.plugins.players import PlayerSpec, build_player\n"
        "build_player(PlayerSpec(sys.argv[1]))"
    )
    for source in ("bot.py", "bot.py", "neural"):
        subprocess.run([sys.executable, "-c", script, source], check=True)


def test_a_package_is_told_when_a_built_in_has_the_name_of_its_strategy(monkeypatch, capsys):
    theirs = EntryPoint("expert", "their_bot:strategy", ENTRY_POINT_GROUP)
    ours = entry_points(group=ENTRY_POINT_GROUP)
    monkeypatch.setattr(loading, "entry_points", lambda group: [*ours, theirs])
    assert installed.__wrapped__()["expert"].module == "tichu_strategies.expert"
    [line] = capsys.readouterr().err.splitlines()
    assert "their_bot:strategy needs another name" in line


@pytest.mark.usefixtures("no_figures")
def test_a_run_does_not_go_on_with_a_built_in_that_took_a_players_name(tmp_path, monkeypatch):
    write_files(tmp_path, {"site-packages/their_bot.py": BORROWERS["as its player"]})
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    monkeypatch.setitem(installed(), "theirs", EntryPoint("theirs", "their_bot:strategy", "group"))
    play(tmp_path / "run", ["theirs", "random"], deals=2)
    monkeypatch.setitem(versions.BUILT_INS, "theirs", versions.BUILT_INS["greedy"])
    with pytest.raises(InputError, match="its theirs came from another package"):
        extend(tmp_path / "run", deals=4, workers=0)


@pytest.mark.parametrize("how", BORROWERS)
def test_a_borrower_goes_on_with_the_version_that_it_began_with(tmp_path, request, how):
    write_files(tmp_path, {"bot.py": BORROWERS[how], "other.py": BORROWERS["by name"]})
    spec = PlayerSpec(str(tmp_path / "bot.py"))
    began = profile_of(replace(spec, borrows=RELEASED))
    assert began.borrows == {"neural": 1}
    assert {name for files in began.code.values() for name in files} <= {"bot.py", "other.py"}
    request.getfixturevalue("second_neural")
    assert (network_of(spec), profile_of(spec).borrows) == ("neural-2", {"neural": 2})
    for borrows in (began.borrows, RELEASED | {"unknown": 7, "greedy": 99}):
        with Pool(0, progress=False) as pool:
            again = pool.inspect({"": replace(spec, borrows=borrows)})[""]
        assert (again.borrows, again.changes(began.code)) == (began.borrows, [])
        assert network_of(replace(spec, borrows=borrows)) == "neural-1"
    with pytest.raises(InputError, match="neural has no version 3"):
        build_player(replace(spec, borrows={"neural": 3}))


def test_two_versions_are_borrowed_at_one_table_inside_a_hook(second_neural, tmp_path):
    bot = """
    from tichu_sim import Strategy
    def grand(view):
        from tichu_strategies.neural.network import WEIGHTS
        return WEIGHTS.version == "neural-2"
    strategy = Strategy("bot", grand=grand)
    """
    write_files(tmp_path, {"bot.py": bot})
    assert profile_of(PlayerSpec("bot.py")).borrows == {"neural": 2}
    new, old = (build_player(PlayerSpec("bot.py", borrows=one)) for one in ({}, RELEASED))
    assert lineup(new, old).play_deals(0, 1)["call"].tolist() == [[2, 0, 2, 0]]


def test_an_installed_borrower_keeps_its_version_too(second_neural, tmp_path, monkeypatch):
    write_files(tmp_path, {"site-packages/their_bot.py": BORROWERS["by name"]})
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    monkeypatch.setitem(installed(), "theirs", EntryPoint("theirs", "their_bot:strategy", "group"))
    for number, borrows in ((2, {}), (1, RELEASED)):
        spec = PlayerSpec("theirs", borrows=borrows)
        assert network_of(spec) == f"neural-{number}"
        assert profile_of(spec).borrows == {"neural": number}


def test_a_built_in_that_names_another_is_not_moved_by_borrows(monkeypatch):
    heuristic, greedy = (versions.BUILT_INS[name][0] for name in ("heuristic", "greedy"))
    monkeypatch.setitem(versions.BUILT_INS, "heuristic", (heuristic, greedy))
    profile = profile_of(PlayerSpec("search@1", borrows={"heuristic": 2}))
    assert (profile.code, profile.borrows) == ({}, {})
    assert set(profile.bundles) == {"search@1", "heuristic@1"}


def test_a_worker_that_plays_otherwise_is_refused(monkeypatch):
    with Pool(0, progress=False) as pool:
        monkeypatch.setitem(versions.FOUNDATIONS, "toolkit", 99)
        with pytest.raises(InputError, match=r"a worker has toolkit@99, and this machine toolkit@"):
            list(pool.run([Series("", Squares(), 2)]))
