from ._version import __version__ as __version__
from .authoring.catalogue import strategies as strategies
from .authoring.check.run import check as check
from .authoring.new import new as new
from .authoring.serve.server import serve as serve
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
from .engine.view.seat_view import View as View
from .environments.batched import BatchEnv as BatchEnv
from .environments.extra import aec_env as aec_env
from .environments.policies import policy_strategy as policy_strategy
from .errors import InputError as InputError
from .jit.dispatcher import allocating as allocating, inlined as inlined, kernel as kernel
from .play.server import play as play
from .plugins.strategy import Param as Param, Params as Params, Strategy as Strategy
from .plugins.weights import Weights as Weights
from .records.export import export as export
from .records.frames import records as records
from .studies.analyze.run import Analysis as Analysis, analyze as analyze
from .studies.calls.run import CallResults as CallResults, calls as calls
from .studies.compare.run import compare as compare
from .studies.experiment.run import experiment as experiment
from .studies.kinds import load as load, report as report, resume as resume
from .studies.odds.counting import odds as odds
from .studies.replay.run import replay as replay
from .studies.review.run import Review as Review, review as review
from .studies.simulate.run import simulate as simulate
from .studies.sweep.run import Sweep as Sweep, sweep as sweep
from .studies.tournament.run import (
    Results as Results,
    extend as extend,
    match as match,
    tournament as tournament,
)
from .studies.train.run import train as train
from .studies.tune.run import tune as tune
from .toolkit.advice import (
    shortlist as shortlist,
    suggest as suggest,
    suggest_exchange as suggest_exchange,
)
from .toolkit.beliefs import believed_layouts as believed_layouts, card_chances as card_chances
from .toolkit.endgames import (
    Solution as Solution,
    solve_endgame as solve_endgame,
    solved_rollout as solved_rollout,
)
from .toolkit.inference import likely_layouts as likely_layouts
from .toolkit.layouts import sample_layout as sample_layout
from .toolkit.planner import Plan as Plan, plan_hand as plan_hand
from .toolkit.rollouts import rollout as rollout
from .viewer.show import show as show
