from ._version import __version__ as __version__
from .engine.cards import (
    DOG as DOG,
    DRAGON as DRAGON,
    MAHJONG as MAHJONG,
    PHOENIX as PHOENIX,
    bomb_cards as bomb_cards,
    card_points as card_points,
    cards_of_rank as cards_of_rank,
    count_cards as count_cards,
    highest_card as highest_card,
    lowest_card as lowest_card,
    rank_of as rank_of,
)
from .engine.facts import Event as Event, Play as Play
from .engine.legal import legal_plays as legal_plays
from .engine.notation import format_cards as format_cards, parse_cards as parse_cards
from .engine.rules import Rules as Rules
from .engine.view import View as View
from .environments.batched import BatchEnv as BatchEnv
from .environments.extra import aec_env as aec_env
from .environments.policies import policy_strategy as policy_strategy
from .errors import InputError as InputError
from .plugins.strategy import Param as Param, Params as Params, Strategy as Strategy
from .plugins.weights import Weights as Weights
from .runs.exporting import export as export
from .runs.matches import match as match
from .runs.results import Results as Results, load as load, report as report
from .runs.tournaments import extend as extend, resume as resume, tournament as tournament
from .studies.analysis.analyzing import Analysis as Analysis, analyze as analyze
from .studies.analysis.reviewing import Review as Review, review as review
from .studies.call_study.conduct import calls as calls
from .studies.call_study.results import CallResults as CallResults
from .studies.catalogue import strategies as strategies
from .studies.checking.conduct import check as check
from .studies.exact_odds import odds as odds
from .studies.replaying import replay as replay
from .studies.scaffolding import new as new
from .studies.showing import show as show
from .studies.sweeping.conduct import Sweep as Sweep, sweep as sweep
from .studies.training.conduct import train as train
from .studies.tuning.conduct import tune as tune
from .toolkit.advice import (
    shortlist as shortlist,
    suggest as suggest,
    suggest_exchange as suggest_exchange,
)
from .toolkit.inference import likely_layouts as likely_layouts
from .toolkit.layouts import sample_layout as sample_layout
from .toolkit.planner import Plan as Plan, plan_hand as plan_hand
from .toolkit.rollouts import rollout as rollout
