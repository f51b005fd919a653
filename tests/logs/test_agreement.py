"""`replay --strategy`: how often a strategy picks the play that was made."""

import json
import re

import numpy as np
import pytest

import tichu_sim as ts
from running import play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.engine import state
from tichu_sim.stats.estimates import grouped_proportion, proportion
from tichu_sim.studies.replay.run import replay_each

DEALS = 12

# Its play follows from all that its view shows, and it bombs only when offered, and on its turn.
WATCHFUL = """
def play(view):
    seen = (view.hand, *view.gave, *view.received, *view.counts, *view.calls, view.top.cards)
    plain = [i for i, play in enumerate(view.plays) if play.kind != "bomb"] or [0]
    return plain[sum(map(int, seen)) % 1009 % len(plain)]

def bomb(view):
    return len(view.plays) - 1 if view.turn == 0 else 0
"""


def exported(folder, strategy, deals=DEALS):
    results = play(folder / "run", (strategy, strategy), deals=deals)
    ts.export(results.folder, folder / "deals.tch", progress=False)
    return folder / "deals.tch"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("agreement"), "caller")


def turns_with_a_choice(log):
    leads = follows = 0
    for deal in replay_each(log):
        for position, _ in deal.record.steps():
            if position.decision == state.PLAY and len(position.plays()) > 1:
                follows += position.now["top"] != 0
                leads += position.now["top"] == 0
    return leads, follows


def test_a_strategy_agrees_with_its_own_deals_and_another_does_not(log):
    caller, random = ts.replay(log, strategies=["caller", "random"]).agreement.itertuples()
    assert (caller.plays_agreed, caller.leads_agreed, caller.follows_agreed) == (1, 1, 1)
    assert caller.plays_agreed_low == pytest.approx(0.025 ** (1 / DEALS))
    assert 0.1 < random.plays_agreed_low < random.plays_agreed < random.plays_agreed_high < 0.6
    assert random.plays == caller.plays == caller.leads + caller.follows


def test_forced_plays_are_left_out(tmp_path):
    body = 'play = lambda view: int(view.plays[0].kind == "pass" != view.plays[1].kind != "bomb")'
    bot = write_bot(tmp_path, "plain", body)  # it would raise if it were asked for a forced play
    log = exported(tmp_path, bot, deals=4)
    [row] = ts.replay(log, strategies=[bot]).summary["agreement"]
    assert (row["leads"], row["follows"]) == turns_with_a_choice(log)


def test_the_view_and_the_offer_of_a_bomb_are_as_at_the_table(tmp_path):
    bot = write_bot(tmp_path, "watchful", WATCHFUL, "play=play, bomb=bomb")
    log = exported(tmp_path, bot, deals=30)
    shy = write_bot(tmp_path, "shy", WATCHFUL)
    own, without_bombs = ts.replay(log, strategies=[bot, shy]).agreement.itertuples()
    assert own.plays_agreed == 1
    assert without_bombs.leads_agreed == 1 > without_bombs.follows_agreed


def test_suits_do_not_count(log, tmp_path):
    swapped = tmp_path / "swapped.tch"
    swapped.write_text(swap_suits(log.read_text()))
    [row] = ts.replay(swapped, strategies=["caller"]).summary["agreement"]
    assert row["plays_agreed"]["value"] == 1


def swap_suits(text):
    """The players now shed the suit that the strategy would keep."""
    other = {"R": "S", "S": "R", "G": "B", "B": "G"}
    return re.sub(r"\b([RSGB])(10|[2-9BDKA])\b", lambda card: other[card[1]] + card[2], text)


def test_the_seed_decides_random_choices(log):
    def shares(seed):
        return ts.replay(log, strategies=["random"], seed=seed).summary["agreement"]

    assert shares(1) == shares(1) != shares(2)


def test_a_faulty_strategy_is_named_and_the_others_are_measured(log, tmp_path, capsys):
    bot = write_bot(tmp_path, "broken", "play = lambda view: 99999")
    command = ["replay", str(log), "--strategy", str(bot), "caller"]
    assert main(command) == 1
    out, error = capsys.readouterr()
    assert f"broken failed: in deal 1 of {log}, play gave an illegal answer: 99999" in error
    assert "caller" in out
    assert "broken" not in out
    assert main([*command, "--json"]) == 1
    broken, caller = json.loads(capsys.readouterr().out)["agreement"]
    assert broken["fault"]["hook"] == "play"
    assert (broken["plays_agreed"], caller["plays_agreed"]["value"]) == (None, 1)


def test_nothing_is_asked_without_strategies_or_without_deals(log, tmp_path):
    assert ts.replay(log).agreement.empty
    (tmp_path / "empty.tch").touch()
    [row] = ts.replay(tmp_path, strategies=["caller"]).summary["agreement"]
    assert (row["plays"], row["plays_agreed"]) == (0, None)
    with pytest.raises(ts.InputError, match="Did you mean 'greedy'"):
        ts.replay(log, strategies=["gredy"])


def test_the_interval_allows_for_decisions_of_a_deal_that_hang_together():
    random = np.random.default_rng(0)
    covered, covered_naively = [], []
    for _ in range(1000):
        asked = random.integers(20, 60, size=40)
        agreed = random.binomial(asked, random.beta(3, 2, size=40))
        covered.append(grouped_proportion(agreed, asked).covers(0.6))
        covered_naively.append(proportion(agreed.sum(), asked.sum()).covers(0.6))
    assert 0.93 < np.mean(covered) < 0.975
    assert np.mean(covered_naively) < 0.7
