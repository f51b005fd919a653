"""Deals of random moves, in which the person calls Tichu at a random moment."""

import json
import random
from dataclasses import replace

import pytest

import tichu_sim as ts
from tichu_sim.engine.deal import pack_gifts
from tichu_sim.engine.rules import PRESETS
from tichu_sim.play import screen
from tichu_sim.play.bots import shuffled
from tichu_sim.play.deal import ME, PLAYS, LiveDeal, Step
from tichu_sim.play.folder import SavedDeal, TableFolder

BOTS = ("a", "b", "c")


def any_step(live, rng):
    position, seat, kind = live.position, live.position.actor, live.kind
    if kind in PLAYS:
        plays = position.plays()
        return Step(seat, kind, *rng.choice([plays[0], rng.choice(plays)]))
    if kind == "exchange":
        cards = [1 << bit for bit in range(56) if position.hands[seat] >> bit & 1]
        return Step(seat, kind, pack_gifts(*rng.sample(cards, 3)))
    answers = {"wish": range(2, 15), "gift": (1, 3)}.get(kind, [1, *[0] * 9])
    return Step(seat, kind, rng.choice(answers))


def hidden_names_sent(live, saved):
    sent = json.dumps(screen.of(live, [saved], BOTS, None, False))
    position = live.position
    hidden = sum(position.hands[1:]) & ~sum(position.record().gifts[ME])
    return [name for name in ts.format_cards(hidden).split() if f'"{name}"' in sent]


@pytest.mark.parametrize("rules", PRESETS)
def test_no_hidden_card_is_named_and_the_log_replays(rules, tmp_path):
    rng, deals = random.Random(rules), []
    for number in range(8):
        saved = SavedDeal(1, number + 1, shuffled(PRESETS[rules], 1, number, (0, 0)), bots=BOTS)
        live = LiveDeal(saved.start)
        while not live.is_over:
            if live.is_unseen and live.position.actor == ME:
                live.take(Step(ME, live.kind))
            elif not live.is_unseen and live.position.may_call_tichu(ME) and rng.random() < 0.1:
                live = live.with_call()
            else:
                if not live.is_unseen and rng.random() < 0.05:
                    assert hidden_names_sent(live, saved) == []
                live.take(any_step(live, rng))
        deals.append(replace(saved, record=live.position.record()))
    TableFolder(tmp_path).write_log(1, deals)
    for deal in deals:
        shown = ts.show(tmp_path / "game-1.tch", deal.number).summary
        assert (shown["status"], tuple(shown["score"])) == ("ok", deal.record.score)
