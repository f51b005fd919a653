"""A strategy's weights: what its hooks see, how a config names others, and bad files."""

import numpy as np
import pytest

import tichu_sim as ts
from running import play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.weight_files import load_weights, unflatten

# It calls Grand Tichu on every hand if its last number is positive.
BOLD = """
from tichu_sim import Weights
W = Weights("bold.npz", version="bold-1", shapes={"unused": (2, 3), "nerve": (1,)})
NERVE = W.start("nerve")
%s
def grand(view): return view.weights[NERVE] > 0
"""


def save(path, nerve=-1.0, **changes):
    arrays = {"version": "bold-1", "unused": np.arange(6).reshape(2, 3), "nerve": [nerve]} | changes
    np.savez(path, **{name: value for name, value in arrays.items() if value is not None})
    return path


def bold(folder, decorator="@njit"):
    save(folder / "bold.npz")
    return write_bot(folder, "bold", BOLD % decorator, "grand=grand, weights=W")


@pytest.fixture
def bot(tmp_path):
    return bold(tmp_path)


@pytest.mark.parametrize(("decorator", "workers"), [("@njit", 1), ("", 0)])
def test_a_config_can_name_other_weights(tmp_path, decorator, workers):
    bold(tmp_path, decorator)
    save(tmp_path / "rash.npz", 1.0, strategy="bold.py")
    config = tmp_path / "cup.toml"
    config.write_text(
        'strategies = ["bold.py", "rash.npz", { source = "bold.py", weights = "rash.npz" }]'
    )
    results = ts.tournament(config, deals=20, workers=workers, out=tmp_path / "run")
    rates = [one["grand_rate"]["value"] for one in results.summary["strategies"]]
    assert sorted(rates) == [0, 1, 1]


def test_a_hook_sees_the_arrays_end_to_end_and_cannot_change_them(bot):
    weights = build_player(PlayerSpec(str(bot))).weights
    assert weights.tolist() == [0, 1, 2, 3, 4, 5, -1] and weights.dtype == np.float32
    with pytest.raises(ValueError, match="read-only"):
        weights[0] = 1


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"version": "bold-2"}, "have the version 'bold-2', and bold needs 'bold-1'"),
        ({"version": None}, "have no version"),
        ({"unused": None}, "'unused' is missing"),
        ({"unused": np.zeros((3, 2))}, r"has the shape \(3, 2\), not \(2, 3\)"),
        ({"unused": np.full((2, 3), np.nan)}, "not finite"),
        ({"unused": np.full((2, 3), 1e300)}, "not finite"),
        ({"unused": np.full((2, 3), "x")}, "not real numbers"),
        ({"unused": np.full((2, 3), None)}, "holds Python objects"),
    ],
)
def test_wrong_weights_are_refused(bot, tmp_path, changes, problem):
    file = save(tmp_path / "other.npz", **changes)
    with pytest.raises(ts.InputError, match=f"other.npz: .*{problem}"):
        build_player(PlayerSpec(str(bot), weights=str(file)))


def test_no_damage_goes_unnoticed(bot, tmp_path):
    whole, file = (tmp_path / "bold.npz").read_bytes(), tmp_path / "other.npz"
    right, refused = build_player(PlayerSpec(str(bot))).weights, 0
    flipped = (whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in range(len(whole)))
    for data in (b"", whole[: len(whole) // 2], *list(flipped)[::7]):
        file.write_bytes(data)
        try:
            assert (build_player(PlayerSpec(str(bot), weights=str(file))).weights == right).all()
        except ts.InputError as error:
            assert "other.npz" in str(error)
            refused += 1
    assert refused > len(whole) / 14


def test_the_command_line_names_the_cause(bot, tmp_path, capsys):
    file = save(tmp_path / "other.npz", version="old", strategy="bold.py")
    for name, problem in [
        (file, "the version 'old'"),
        (tmp_path / "bold.npz", "does not say which strategy"),
        (tmp_path / "none.npz", "no such weights file"),
    ]:
        options = ["--workers", "0", "--out", str(tmp_path / "run")]
        assert main(["tournament", "--strategies", str(name), "greedy", *options]) == 2
        assert problem in " ".join(capsys.readouterr().err.split())
        assert not (tmp_path / "run").exists()


def test_a_strategy_without_weights_takes_none(bot, tmp_path):
    with pytest.raises(ts.InputError, match="greedy takes no weights"):
        play(tmp_path / "run", [{"source": "greedy", "weights": tmp_path / "bold.npz"}, "random"])


@pytest.mark.parametrize("name", ["bold.npz", "other.npz"])
def test_a_run_does_not_go_on_with_changed_weights(bot, tmp_path, name):
    other = {"source": bot, "weights": save(tmp_path / "other.npz")}
    play(tmp_path / "run", [bot, other], deals=20)
    save(tmp_path / name, 1.0)
    with pytest.raises(ts.InputError, match=name):
        ts.extend(tmp_path / "run", deals=40, workers=0)


def test_tuned_parameters_keep_the_weights_that_they_were_fitted_with(tmp_path, no_figures):
    save(tmp_path / "bold.npz")
    bot = write_bot(tmp_path, "bold", BOLD % "", "grand=grand, weights=W, params=Params(x=1)")
    rash = {"source": bot, "weights": save(tmp_path / "rash.npz", 1.0)}
    small = {"deals": 4, "generations": 1, "check": 4, "workers": 0}
    tuning = ts.tune(rash, out=tmp_path / "fit", **small)
    assert (play(tmp_path / "run", [tuning.file, "greedy"]).deals["call_0"] == "grand").all()


def test_weights_in_fixed_point_lie_two_to_an_item(tmp_path):
    shapes = {"unused": (2, 3), "nerve": (2,)}
    declared = ts.Weights("", version="bold-1", shapes=shapes, fraction_bits=12)
    unused = np.arange(6).reshape(2, 3)
    np.savez(tmp_path / "a.npz", version="bold-1", unused=unused, nerve=[-1, 0.3])
    flat = load_weights("bold", declared, tmp_path / "a.npz")
    assert declared.start("nerve") == 3 and flat[3:].view(np.int16).tolist() == [-4096, 1229]
    assert unflatten(declared, flat)["unused"].tolist() == [[0, 1, 2], [3, 4, 5]]
    np.savez(tmp_path / "b.npz", version="bold-1", unused=np.full((2, 3), 9), nerve=[0, 0])
    with pytest.raises(ts.InputError, match="'unused' holds numbers beyond ±8"):
        load_weights("bold", declared, tmp_path / "b.npz")
    with pytest.raises(ts.InputError, match="must be even"):
        ts.Weights("", version="", shapes={"odd": (3,)}, fraction_bits=12)
