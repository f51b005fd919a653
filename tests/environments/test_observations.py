"""An observation says what the seat's view says, and no more."""

import random
import re
import zlib

import numpy as np
import pytest

import tichu_sim as ts
from reference.cards import RULE_SETS
from reference.twins import as_rules
from tichu_sim.engine.keys import PLAY_KINDS
from tichu_sim.engine.rules import CHOICES
from tichu_sim.environments.observations import HIGHEST, LOWEST, QUESTIONS
from tichu_sim.plugins.strategy import HOOKS

FIELDS = ts.BatchEnv.observation_fields
CARDS = [1 << bit for bit in range(56)]


def flags(*card_sets):
    return [int(cards & card != 0) for cards in card_sets for card in CARDS]


def one_hot(value, among):
    return [int(value == other) for other in among]


def by_seat(gifts):
    return [gifts.index(card) if card in gifts else 0 for card in CARDS]


def expected_fields(view):
    return {
        "hand": flags(view.hand),
        "unseen": flags(view.unseen),
        "played": flags(*view.played),
        "trick": flags(view.trick),
        "top": flags(view.top.cards),
        "gave": by_seat(view.gave),
        "received": by_seat(view.received),
        "top_kind": one_hot(view.top.kind, PLAY_KINDS[1:]),
        "top_size": [view.top.length, 2 * view.top.rank],
        "wish": one_hot(view.wish, range(2, 15)),
        "owner": one_hot(view.owner, range(4)),
        "turn": one_hot(view.turn, range(4)),
        "counts": list(view.counts),
        "calls": [stake // 100 for stake in view.calls],
        "places": list(view.places),
        "points": list(view.points),
        "rules": [getattr(view.rules, name) != values[0] for name, values in CHOICES.items()],
    }


@pytest.mark.parametrize("name", ["official", "czech", "greek", "mahjong_points", "all_changed"])
def test_the_fields_are_the_views_facts(name, any_action):
    shown, asked = [], set()

    def policy(observation, mask):
        shown.append(observation)
        assert (observation >= LOWEST).all() and (observation <= HIGHEST).all()
        return any_action(mask)

    def checked(hook):
        def answer(view):
            shown.clear()
            choice = getattr(ts.policy_strategy("watched", policy), hook)(view)
            for field, values in expected_fields(view).items():
                assert shown[0][FIELDS[field]].tolist() == values, field
            (question,) = np.flatnonzero(shown[0][FIELDS["question"]])
            assert QUESTIONS[question].split()[0] == hook
            asked.add(hook)
            return choice

        return answer

    watched = ts.Strategy("watched", **{hook: checked(hook) for hook in HOOKS})
    opponents = dict.fromkeys((1, 2, 3), watched)
    env = ts.BatchEnv(3, opponents=opponents, rules=as_rules(RULE_SETS[name]))
    batch = env.reset(seed=2)
    for _ in range(30):
        batch = env.step(any_action(batch.mask))
    assert asked >= {"grand", "exchange", "play"}


def test_the_exchange_shows_the_cards_given_so_far(any_action):
    env, given = ts.aec_env(opponents=dict.fromkeys((1, 2, 3), "greedy")), [0]
    env.reset(seed=0)
    env.step(env.action_names.index("grand"))
    for seat in (1, 2, 3):
        observation, mask = env.last()[0].values()
        assert observation[FIELDS["question"]].tolist() == one_hot(
            f"exchange with {seat}", QUESTIONS
        )
        assert observation[FIELDS["gave"]].tolist() == by_seat(given)
        env.step(action := any_action(mask))
        given.append(CARDS[action])


def test_the_tichu_question_before_a_bomb_out_of_turn_shows_the_bomb():
    env = ts.aec_env()
    env.reset(seed=0, options={"hands": ["Mahjong", "A A A A", None, None]})
    preferred = [
        "no grand",
        "no tichu",
        "no wish",
        "bomb A",
        "single Mahjong",
        *env.action_names[4:],
    ]
    name = None
    while name != "bomb A":
        mask = env.last()[0]["action_mask"]
        name = next(name for name in preferred if mask[env.action_names.index(name)])
        env.step(env.action_names.index(name))
    observation = env.observe("player_1")["observation"]
    assert observation[FIELDS["question"]].tolist() == one_hot("tichu", QUESTIONS)
    assert observation[FIELDS["chosen"]].tolist() == flags(ts.cards_of_rank(14))
    assert observation[FIELDS["chosen_kind"]].tolist() == one_hot("bomb", PLAY_KINDS[1:])
    assert observation[FIELDS["chosen_size"]].tolist() == [4, 28]


def redeal_what_is_hidden(deal, viewer, rng):
    """Shuffle the cards that the viewer has not seen through every field that holds them."""
    known = int(deal.hands[viewer]) | sum(deal.table.now.played.tolist())
    known |= sum(deal.gifts[viewer].tolist()) if deal.table.now.exchanged else 0
    hidden = [card for card in CARDS if not card & known]
    new = dict(zip(hidden, rng.sample(hidden, len(hidden)), strict=True))
    for field in (deal.hands, deal.first_eight, deal.dealt, deal.gifts):
        for index, cards in np.ndenumerate(field):
            field[index] = sum(new.get(card, card) for card in CARDS if card & int(cards))


def test_redealing_the_hidden_cards_changes_no_observation(questions):
    env, rng, changed = ts.aec_env(), random.Random(0), 0
    slots = env._core.slots
    for seed in range(3):
        env.reset(seed=seed)
        for _ in questions(env):
            true_state = slots.copy()
            for seat, agent in enumerate(env.agents):
                before = env.observe(agent)
                redeal_what_is_hidden(slots[0].deal, seat, rng)
                slots[0].seed = rng.randrange(1000)
                for other in {0, 1, 2, 3} - {seat}:
                    slots[0].seats[other].gave = slots[0].seats[other].received = rng.sample(
                        CARDS, 3
                    )
                changed += (slots[0].deal.hands != true_state[0].deal.hands).any()
                np.testing.assert_equal(env.observe(agent), before)
                slots[:] = true_state
    assert changed > 500


def test_a_seat_that_waits_sees_nothing_of_anothers_question(questions):
    env, bomb_offers = ts.aec_env(), 0
    for seed in range(6):
        env.reset(seed=seed, options={"hands": [None, "2 2 2 2 9 9 9 9 K K K K", None, None]})
        for shown in questions(env):
            bomb_offers += int(shown["observation"][FIELDS["question"]][QUESTIONS.index("bomb")])
            for agent in set(env.agents) - {env.agent_selection}:
                observation, mask = env.observe(agent).values()
                assert not mask.any()
                for field in ("question", "chosen", "chosen_kind", "chosen_size"):
                    assert not observation[FIELDS[field]].any()
    assert bomb_offers


def test_the_text_names_no_card_that_the_asked_seat_has_not_seen(questions):
    env = ts.aec_env(render_mode="ansi")
    env.reset(seed=4)
    for shown in questions(env):
        unseen, gave = (shown["observation"][FIELDS[field]] for field in ("unseen", "gave"))
        hidden = {env.action_names[bit].split()[1] for bit in np.flatnonzero(unseen & (gave == 0))}
        assert not hidden & set(re.findall(r"\b\w[rgbs]\b", env.render().replace("As agent", "")))
    assert "Score" in env.render()


def test_the_encodings_never_change():
    """Trained policies depend on them."""
    env = ts.BatchEnv(16, rules="greek")
    batch, signature = env.reset(seed=1), zlib.crc32(" ".join(env.action_names).encode())
    for step in range(200):
        signature = zlib.crc32(batch.observation.tobytes() + batch.mask.tobytes(), signature)
        batch = env.step([np.flatnonzero(mask)[step % mask.sum()] for mask in batch.mask])
    assert signature == 3885298876
