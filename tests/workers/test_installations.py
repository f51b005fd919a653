"""Workers that say that they have other code than the driver. test_network.py has real nodes."""

import pickle
from dataclasses import replace

import pytest

from running import play, write_bot
from tichu_sim import InputError, Rules
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.studies.train.jobs import Duel, Side, Timed
from tichu_sim.workers import installations
from tichu_sim.workers.installations import SpotChecks
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.messages import Briefing, Died, Done, Hung, Order
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.watchdog import Activity

THEIRS = Done(pickle.dumps(Timed("theirs", 0.9)), 1.0, installation="other", node="second")
OURS = Done(pickle.dumps(Timed("ours", 0.01)), 0.01)


class Scripted:
    """The driver's worker. It gives these outcomes in turn, and then the last for ever."""

    def __init__(self, *outcomes):
        self.outcomes, self.orders = outcomes, 0

    def take(self, order, briefing):
        self.orders += 1
        return self.outcomes[min(self.orders, len(self.outcomes)) - 1]

    def close(self):
        pass


def check(checks, spec=None):
    job = Duel((Side(spec or PlayerSpec("caller")),), Rules(), 0)
    checks.check(THEIRS, Order(b"", 0, 2), Briefing("", "1", 30), job)


@pytest.mark.usefixtures("no_figures")
def test_a_comment_on_the_nodes_stops_no_cup_even_of_a_bot_that_throws_its_own_dice(
    tmp_path, monkeypatch, capsys
):
    enter = Pool.__enter__

    def with_other_code(pool):
        pool._briefing = replace(pool._briefing, installation="the driver's")
        return enter(pool)

    monkeypatch.setattr(Pool, "__enter__", with_other_code)
    # The pages of its notable deals come from a job that tells how long it took.
    assert play(tmp_path / "cup", ["random", "greedy"], deals=20).summary["complete"]
    assert "other code" not in capsys.readouterr().err and list(tmp_path.glob("cup/notable/*"))
    dice = write_bot(tmp_path, "dice", "def play(view): return os.urandom(1)[0] % len(view.plays)")
    assert play(None, [dice, "random"], deals=20).summary["complete"]
    assert capsys.readouterr().err.count("cannot be checked") == 1


def test_a_result_that_differs_every_time_is_refused():
    with pytest.raises(InputError, match="the node second has other code"):
        check(SpotChecks(Scripted(OURS)))


@pytest.mark.parametrize(
    "ours",
    [
        [*[OURS] * 9, Done(pickle.dumps(Timed("a rare whim", 0.01)), 0.01)],
        [Fault(0, 1, "play", "play raised: a file that only the nodes have")],
        [Died(None, "SIGKILL", by_itself=False)],
        [Hung(Activity(0, 0, 0), "hung")],
    ],
)
def test_what_this_machine_cannot_repeat_proves_nothing(ours, capsys):
    check(SpotChecks(Scripted(*ours)))
    assert "cannot be checked" in capsys.readouterr().err


def test_training_may_take_another_time_on_the_node(capsys):
    check(SpotChecks(Scripted(Done(pickle.dumps(Timed("theirs", 0.5)), 0.5))))
    assert not capsys.readouterr().err


def test_the_candidates_of_a_tuning_share_one_allowance():
    checks = SpotChecks(worker := Scripted(THEIRS))
    for value in range(100):
        check(checks, PlayerSpec("caller", {"boldness": value}))
    assert worker.orders == installations.SECONDS_CHECKED / THEIRS.seconds
    check(checks, PlayerSpec("caller", player=PlayerSpec("greedy")))
    assert worker.orders == installations.SECONDS_CHECKED / THEIRS.seconds + 1
