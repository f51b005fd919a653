"""Whole deals through the AEC environment, beside the engine and the slow implementation."""

import copy
import random
from collections import Counter

import numpy as np
import pytest

import tichu_sim as ts
from reference.cards import BY_NAME, RANKS, RULE_SETS, cards_of, text_of
from reference.sampling import any_answer, biased_deal
from reference.twins import OVER, Twins, as_play, as_rules
from tichu_sim.engine.state import PLAY
from tichu_sim.environments import partial_actions
from tichu_sim.environments.core import Core
from tichu_sim.environments.stepping import pose
from tichu_sim.jit.intrinsics import new_record

NAMES = ts.BatchEnv.action_names
FIELDS = ts.BatchEnv.observation_fields
RANK_NAMES = {1: "Mahjong", 15: "Dragon", **{rank: name for name, rank in RANKS.items()}}


def allowed(env):
    return {NAMES[action] for action in np.flatnonzero(env.last()[0]["action_mask"])}


def shape_name(play):
    """The name that the docs give a play's first action."""
    if play.kind in ("pass", "dog"):
        return play.kind
    if play.cards == cards_of("Phoenix"):
        return "single Phoenix"
    if play.kind in ("stairs", "straight") or (play.kind == "bomb" and len(play.cards) > 4):
        ranks = len(play.cards) // (2 if play.kind == "stairs" else 1)
        return f"{play.kind} {RANK_NAMES[play.rank - ranks + 1]}-{RANK_NAMES[play.rank]}"
    return f"{play.kind} {RANK_NAMES[play.rank]}"


def word_name(question, answer):
    if question.decision == "wish":
        return f"wish {RANK_NAMES[answer]}" if answer else "no wish"
    if question.decision == "dragon":
        return f"gift to {(answer - question.seat) % 4}"
    return question.decision if answer else f"no {question.decision}"


def take(env, name, among):
    assert allowed(env) == set(among)
    env.step(NAMES.index(name))


def make_play(env, play, listed, rng):
    take(env, shape_name(play), map(shape_name, listed))
    fitting = [other.cards for other in listed if shape_name(other) == shape_name(play)]
    while len(fitting) > 1:
        sure = frozenset.intersection(*fitting)
        chosen = env.last()[0]["observation"][FIELDS["chosen"]]
        assert {NAMES[bit] for bit in np.flatnonzero(chosen)} == {f"card {c}" for c in sure}
        card = rng.choice(sorted(play.cards - sure))
        take(env, f"card {card}", (f"card {c}" for c in frozenset.union(*fitting) - sure))
        fitting = [cards for cards in fitting if card in cards]


def answer_in_both(env, twins, rng):
    question = twins.question
    if question.decision in ("play", "bomb"):
        question = question._replace(choices=[as_play(*play) for play in twins.position.plays()])
    answer = any_answer(rng, question)
    if question.decision != "play" or len(question.choices) > 1:  # nobody is asked a forced play
        assert env.agent_selection == f"player_{question.seat}"
        if question.decision in ("play", "bomb"):
            make_play(env, answer, question.choices, rng)
        elif question.decision == "exchange":
            for given, card in enumerate(answer):
                left = set(question.choices) - set(answer[:given])
                take(env, f"card {card}", (f"card {c}" for c in left))
        else:
            among = (word_name(question, choice) for choice in question.choices)
            take(env, word_name(question, answer), among)
    twins.answer(answer)


def twins_of(env, dealt, starter, rules):
    """The environment draws which of the chosen cards are the first eight."""
    ordered = []
    for seat, cards in enumerate(dealt):
        hand = env.observe(f"player_{seat}")["observation"][FIELDS["hand"]]
        eight = [BY_NAME[NAMES[bit].removeprefix("card ")] for bit in np.flatnonzero(hand)]
        ordered.append(eight + sorted(set(cards) - set(eight)))
    return Twins.dealt(ordered, starter, rules)


@pytest.mark.parametrize("name", ["official", "greek", "all_changed"])
def test_masks_and_scores_are_those_of_the_reference(name):
    rules, rng, decisions = RULE_SETS[name], random.Random(name), Counter()
    env = ts.aec_env(rules=as_rules(rules))
    for number in range(20):
        dealt = biased_deal(rng)
        env.reset(seed=1, options={"deal": number, "hands": [text_of(hand) for hand in dealt]})
        twins = twins_of(env, dealt, number % 4, rules)
        while twins.question is not OVER:
            decisions[twins.question.decision] += 1
            answer_in_both(env, twins, rng)
        ours, theirs = score = twins.deal.score()
        assert all(env.terminations.values())
        assert list(env.infos.values()) == [{"score": score}] * 4
        assert list(env.rewards.values()) == [ours - theirs, theirs - ours] * 2
    assert len(decisions) == 6 + rules.wish


def answers_behind(partial, seat):
    """Every answer that some path of allowed actions ends in."""
    answers, drafts_left, seen = set(), [partial], set()
    while drafts_left:
        partial = drafts_left.pop()
        actions = partial_actions.legal_actions(partial)
        assert actions, "a dead end"
        for action in actions:
            longer = copy.copy(partial.base)[0]
            if (
                answer := partial_actions.extend_partial(longer, seat, action)
            ) != partial_actions.UNFINISHED:
                answers.add(answer)
            elif longer.tobytes() not in seen:
                seen.add(longer.tobytes())
                drafts_left.append(longer)
    return answers


@pytest.mark.parametrize(
    "hand",
    [
        "Mahjong 2r 3r 4r 5r 6r 7r 8r 9r Tr Jr Qr Kr Ar",
        "Mahjong 2r 3g 4r 5g 6r 7g 8r Phoenix",
        "Mahjong 2r 3r 4r 5r 6r 7r 2g 3g 4g 5g 6g 7g Phoenix",
        "Mahjong 2r 2g 2b 2s 3r 3g 3b 4r 4g 5r Dog Dragon Phoenix",
        "Mahjong 9r 9b Tr Ts Jg Jb Qg Qs Kb Ks Ar Ag Phoenix",
    ],
)
def test_every_lead_of_a_tangled_hand_can_be_reached_and_nothing_else(hand):
    core = Core(1, None, "official")
    deal = core.slots[0].deal
    deal.hands[0], deal.decision = ts.parse_cards(hand), PLAY
    seat, partial = core.board.seats[0], new_record(partial_actions.PARTIAL_ACTION)
    pose(core.board, core.slots[0])
    partial_actions.open_partial(partial, seat)
    assert answers_behind(partial, seat) == set(range(len(ts.legal_plays(hand))))
