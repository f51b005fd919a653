"""A public name stays supported for ever, so adding one is a decision."""

import re
from pathlib import Path

import tichu_sim as ts

PUBLIC = """
    __version__ InputError Rules
    parse_cards format_cards legal_plays Play Event
    DOG MAHJONG PHOENIX DRAGON
    count_cards card_points cards_of_rank lowest_card highest_card rank_of bomb_cards
    Strategy View Param Params Weights
    plan_hand Plan sample_layout likely_layouts rollout shortlist suggest suggest_exchange
    card_chances believed_layouts solve_endgame Solution solved_rollout
    tournament match resume extend report load Results
    replay export show odds play
    aec_env BatchEnv policy_strategy
    strategies new check serve tune train
    calls CallResults analyze Analysis review Review sweep Sweep
    records simulate experiment compare
"""


def test_the_public_names():
    assert sorted(ts.__all__) == sorted(PUBLIC.split())


def test_each_exists_and_is_documented():
    pages = (Path(__file__).parents[1] / "docs").glob("*.md")
    words = set(re.findall(r"\w+", " ".join(page.read_text("utf-8") for page in pages)))
    for name in ts.__all__:
        assert getattr(ts, name) is not None
    assert set(ts.__all__) - words <= {"__version__"}
