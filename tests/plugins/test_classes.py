"""A class of hooks gets an instance for each seat and deal, wherever deals are played."""

import weakref
from pathlib import Path

import numpy as np
import pytest

import tichu_sim as ts
from bot_folders import write_files
from seats import lineup, player
from tichu_sim.engine import state
from tichu_sim.engine.board import fork, play_until
from tichu_sim.engine.loops import begin_deal
from tichu_sim.plugins.players import player_of
from tichu_sim.plugins.seating import Player


class Counting:
    """Its choice depends on all that it has been asked."""

    def __init__(self):
        self.sum = 0

    def grand(self, view):
        assert self.sum == 0
        self.sum = view.hand % 1009
        return False

    def play(self, view):
        self.sum += len(view.plays) + len(view.history) + view.counts[1] + view.plays[-1].length
        return self.sum % len(view.plays)


def _grand(view):
    view.memory[0] = view.hand % 1009
    return False


def _play(view):
    view.memory[0] += len(view.plays) + len(view.history) + view.counts[1] + view.plays[-1].length
    return view.memory[0] % len(view.plays)


IN_MEMORY = ts.Strategy("the same, in view.memory", grand=_grand, play=_play)


@pytest.mark.parametrize("bot", [Counting, Counting()], ids=["class", "object"])
def test_notes_on_self_are_the_seats_own_for_one_deal(bot):
    rows = lineup(player_of(bot)).play_games(0, 2, 5)
    assert np.array_equal(rows, lineup(IN_MEMORY).play_games(0, 2, 5))


def test_forks_of_a_deal_do_not_see_each_others_notes():
    def endings(bot):
        table, other = lineup(bot), lineup(bot)
        with table.blaming():
            begin_deal(table.board, 1, 3, False)
            for seat in (0, 1, 2, 3, 0, 1, 2, 3):
                play_until(table.board, state.PLAY, seat)
            for _ in range(3):
                fork(other.board, table.board)
                play_until(other.board, state.OVER, 0)
                yield other.board["deal"].tobytes()
            play_until(table.board, state.OVER, 0)
        yield table.board["deal"].tobytes()

    found = list(endings(player_of(Counting)))
    assert len(set(found)) == 1 and found == list(endings(player(IN_MEMORY)))


def test_a_batch_of_deals_keeps_an_instance_for_each():
    def rewards(bot):
        env = ts.BatchEnv(12, opponents={1: bot, 2: bot, 3: bot})
        step, found = env.reset(seed=1), []
        for _ in range(60):
            step = env.step(step.mask.argmax(axis=1))
            found.append(step.reward.copy())
        return np.array(found)

    assert rewards(IN_MEMORY).any() and np.array_equal(rewards(Counting), rewards(IN_MEMORY))


def test_imagined_seats_have_instances_of_their_own():
    def play(view):
        return ts.rollout(view, ts.sample_layout(view), 0, 1) % len(view.plays)

    thinker = ts.Strategy("thinker", play=play)
    rows = [
        lineup(Player(thinker, model=one), one).play_deals(0, 2)
        for one in (player_of(Counting), player(IN_MEMORY))
    ]
    assert np.array_equal(*rows)


def test_instances_of_past_deals_are_let_go():
    alive = weakref.WeakSet()

    class Bot:
        def grand(self, view):
            return bool(alive.add(self))

    lineup(player_of(Bot)).play_deals(0, 100)
    assert 4 <= len(alive) <= 16


def test_a_class_in_a_file_has_a_strategys_settings(tmp_path):
    bot = '''
    from tichu_sim import Params
    class Bold:
        """Calls when told to."""
        params = Params(bold=0)
        base = "greedy"
        def grand(self, view): return view.params[self.params.bold] > 0
    strategy = Bold
    '''
    write_files(tmp_path, {"bot.py": bot})
    row = ts.strategies("bot.py").loc["Bold"]
    assert (row.description, row.hooks, row.base) == ("Calls when told to.", ["grand"], "greedy@1")
    assert lineup(player("bot.py", bold=1)).play_deals(0, 2)["call"].all()
    assert np.array_equal(lineup("bot.py").play_deals(0, 9), lineup("greedy").play_deals(0, 9))


def test_attributes_that_only_share_a_name_with_a_setting_are_the_bots_own():
    class Bot(Counting):
        weights, params, player, wish = np.ones(3), (1, 2), 0, 0

    rows = lineup(player_of(Bot())).play_deals(0, 2)
    assert np.array_equal(rows, lineup(IN_MEMORY).play_deals(0, 2))


def test_a_subclass_shares_notes_between_the_methods_that_it_passes_and_the_others():
    class Bot(Counting, ts.Strategy):
        def __init__(self):
            Counting.__init__(self)
            ts.Strategy.__init__(self, "bot", grand=self.grand)

    rows = lineup(player_of(Bot())).play_deals(0, 4)
    assert np.array_equal(rows, lineup(IN_MEMORY).play_deals(0, 4))


@pytest.mark.parametrize(
    ("body", "made", "message"),
    [
        ("def play(self): return 0", "Bot", r"Bot.play must be a method: `def play\(self, view"),
        ("def play(self, view, hand): return 0", "Bot", "must be a method"),
        ("@njit\n def play(self, view): return 0", "Bot", "@njit cannot compile a method"),
        ("def __init__(self, risk): ...\n def play(self, view): ...", "Bot", "needs arguments"),
        ("def choose(self, view): return 0", "Bot", "a method such as `play`"),
        (
            "def __init__(self): self.lock = Lock()\n def play(self, view): ...",
            "Bot()",
            "cannot be copied.*without the parentheses",
        ),
    ],
)
def test_a_class_that_cannot_play_is_refused(body, made, message):
    head = "from threading import Lock\nfrom numba import njit\n"
    Path("bot.py").write_text(f"{head}class Bot:\n {body}\nstrategy = {made}")
    with pytest.raises(ts.InputError, match=message):
        player("bot.py")
