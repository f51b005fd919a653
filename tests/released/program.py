"""A program that passes every released argument and flag, and the answers that it gets.

Each step is a call and the command that means the same. Its values are not the defaults, so that
an option that is taken but then dropped changes the answer.
"""

import gzip
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import tichu_sim as ts
from released.asking import ATTRIBUTES, described, plain, printed

# An address cannot be tried without a cluster.
POOL = {"workers": 0, "address": None, "time_limit": 120, "progress": False}
POOL_FLAGS = "--workers 0 --time-limit 120"
NEW_RUN = POOL | {"out": "made"}
NEW_RUN_FLAGS = f"{POOL_FLAGS} --out made"
STEADY, LOG = "bots/steady.py", "logs/deals.tch"
FOURTEEN = "Dr A K K Q 9 9 8 7 6 5 3 2 Ma"


@dataclass(frozen=True)
class Step:
    """`line` is a command, whose first word also names the function."""

    line: str
    keywords: dict[str, Any] = field(default_factory=dict)
    positional: tuple[Any, ...] = ()

    @property
    def name(self) -> str:
        return self.line.split()[0]


def step(line: str, /, *positional: Any, **keywords: Any) -> Step:
    return Step(line, keywords, positional)


def new_run(line: str, /, **keywords: Any) -> Step:
    return Step(f"{line} {NEW_RUN_FLAGS}", keywords | NEW_RUN)


# fmt: off
STEPS = {
    "tournament": new_run(
        "tournament --strategies caller greedy --strategies random --deals 0.02k --seed 5 "
        "--rules greek,wish=false --gauntlet --totals-only",
        strategies=["caller", "greedy", "random"], deals="0.02k", seed=5,
        rules={"preset": "greek", "wish": False}, gauntlet=True, totals_only=True,
    ),
    "tournament of a run's config": new_run(
        "tournament runs/tournament-games/config.toml --games 2",
        config="runs/tournament-games/config.toml", games=2,
    ),
    "match": new_run(
        "match caller greedy --deals 2000 --precision 60 --alpha 0.01 --seed 5 --rules czech",
        a="caller", b="greedy", deals=2000, precision=60, alpha=0.01, seed=5, rules="czech",
    ),
    "match of a config": new_run(
        "match --config configs/match.toml --games 4", config="configs/match.toml", games=4
    ),
    "resume": step(f"resume runs/match-unfinished {POOL_FLAGS}",
                   folder="runs/match-unfinished", **POOL),
    "extend": step(
        f"extend runs/tournament-totals --deals 500 --add greedy --add random {POOL_FLAGS}",
        folder="runs/tournament-totals", deals=500, add=["greedy", {"source": "random"}], **POOL,
    ),
    "extend games": step(f"extend runs/tournament-games --games 8 {POOL_FLAGS}",
                         folder="runs/tournament-games", games=8, **POOL),
    "report": step("report runs/sweep", folder="runs/sweep"),
    "calls": new_run(
        "calls --call tichu --when before-exchange --no-later-tichu --strategy caller "
        f"--deals 60 --seed 5 --rules greek --logs {LOG}",
        call="tichu", when="before_exchange", later_tichu=False, strategy="caller",
        deals=60, seed=5, rules=ts.Rules(
            full_house="both", tichu_success="before_partner", dragon_gift="contains"
        ), logs=[LOG],
    ),
    "calls of a config": new_run(
        "calls configs/calls.toml --later-tichu", config="configs/calls.toml", later_tichu=True
    ),
    "sweep": new_run(
        f"sweep --param needed --values 1 2 --strategy {STEADY} --opponent greedy --deals 20 "
        "--seed 5 --rules greek",
        param="needed", values=[1, 2], strategy=STEADY, opponent="greedy", deals=20,
        seed=5, rules="greek",
    ),
    "sweep of a config": new_run(
        "sweep configs/sweep.toml --rule mahjong_points --values 1 --games 4",
        config="configs/sweep.toml", rule="mahjong_points", values=[1], games=4,
    ),
    "tune": new_run(
        f"tune {STEADY} --opponents greedy caller --params needed --start needed=2 bold=0.5 "
        "--deals 8 --generations 2 --population 5 --step 0.3 --average 2 --check 12 --seed 5 "
        "--rules greek",
        strategy=STEADY, opponents=["greedy", "caller"], params=["needed"],
        start={"needed": 2, "bold": 0.5}, deals=8, generations=2, population=5, step=0.3,
        average=2, check=12, seed=5, rules="greek",
    ),
    "tune of a config": new_run(
        "tune --config configs/tune.toml --games 6", config="configs/tune.toml", games=6
    ),
    "train": new_run(
        "train configs/train.toml --teacher greedy --imitation 4 --rounds 2 --deals 6 --match 6 "
        "--seed 5 --rules czech",
        config="configs/train.toml", teacher="greedy", imitation=4, rounds=2, deals=6, match=6,
        seed=5, rules="czech",
    ),
    "analyze a hand": new_run(
        f"analyze --hand {FOURTEEN} --exchanged --called next=tichu --known 'partner=Phoenix' "
        "--score 650 900 --strategy caller --deals 20 --seed 5 --rules greek",
        hand=FOURTEEN, exchanged=True, called={"next": "tichu"}, known={"partner": "Phoenix"},
        score=(650, 900), strategy="caller", deals=20, seed=5, rules="greek",
    ),
    "analyze a run's move": step(
        "analyze runs/tournament-deals --pairing heuristic greedy --deal 3 --move 9 --deals 20",
        source="runs/tournament-deals", pairing=("heuristic", "greedy"), deal=3, move=9, deals=20,
    ),
    "analyze a log's call": step(
        f"analyze {LOG} --deal 2 --decide grand --seat 2 --deals 20",
        LOG, deal=2, decide="grand", seat=2, deals=20,
    ),
    "review": new_run(
        f"review {LOG} --deal 2 --player caller_3 --strategy caller --deals 120 --seed 5 "
        "--rules mahjong_points=1",
        log=LOG, deal=2, player="caller_3", strategy="caller", deals=120, seed=5,
        rules={"mahjong_points": 1},
    ),
    "replay": step(
        "replay logs --rules mahjong_points=1 --strategy random --strategies greedy --seed 5 "
        f"{POOL_FLAGS}",
        logs="logs", rules={"mahjong_points": 1}, strategies=["random", "greedy"], seed=5, **POOL,
    ),
    "show a run": step(
        "show runs/tournament-deals --deal 17 --pairing caller greedy --seat 2 "
        "--out taken.html --overwrite",
        source="runs/tournament-deals", deal=17, pairing=("caller", "greedy"), seat=2,
        out="taken.html", overwrite=True,
    ),
    "show a log": step(f"show {LOG} --deal 2 --rules czech", LOG, 2, rules="czech"),
    "export": step(
        "export runs/tournament-deals --out taken.gz --format tch --limit 3 "
        "--pairing caller greedy --overwrite",
        folder="runs/tournament-deals", out="taken.gz", format="tch", limit=3,
        pairing=("caller", "greedy"), overwrite=True, progress=False,
    ),
    "odds": step("odds --cards 8", cards=8),
    "odds by default": step("odds"),
    "strategies": step(
        f"strategies {STEADY} bots/toolbox.py --params", STEADY, "bots/toolbox.py", params=True
    ),
    "new": step("new fresh", name="fresh"),
    "check": step(
        f"check {STEADY} --deals 20 --seed 5 --time-limit 120",
        strategy=STEADY, deals=20, seed=5, time_limit=120, progress=False,
    ),
}
# fmt: on


def by_call(one: Step) -> dict[str, Any]:
    _occupy(one)
    result = getattr(ts, one.name)(*one.positional, **one.keywords)
    kind = {"resume": "match", "extend": "tournament", "report": "sweep"}.get(one.name, one.name)
    if kind == "train":
        answer = {"summary": _without_leads(result.summary)}
    else:
        answer = described(kind, result) if kind in ATTRIBUTES else plain({"result": result})
    return answer | _written(one)


def by_command(one: Step) -> dict[str, Any]:
    _occupy(one)
    answer = printed(f"{one.line} --json")
    if one.name == "train" and answer["printed"]:
        answer["printed"] = _without_leads(answer["printed"])
    return answer | _written(one)


def _without_leads(summary: dict[str, Any]) -> dict[str, Any]:
    """What training learns differs between processors."""
    rounds = [{key: one[key] for key in ("number", "deals")} for one in summary["rounds"]]
    return summary | {"rounds": rounds}


def _occupy(one: Step) -> None:
    if one.keywords.get("overwrite"):
        Path(one.keywords["out"]).write_bytes(gzip.compress(b"in the way"))


def _written(one: Step) -> dict[str, Any]:
    if one.name == "new":
        return {"is listed": ts.strategies("fresh.py").shape[0] == 1}
    if "out" not in one.keywords:
        return {}
    out = Path(one.keywords["out"])
    if one.name == "export":
        return {"log": gzip.decompress(out.read_bytes()).decode()}
    if one.name == "show":
        return {"is a page": b"<html" in out.read_bytes()}
    # Not every summary shows what became of these.
    settings = json.loads((out / "run.json").read_bytes())["settings"]
    stored = {key: settings[key] for key in ("seed", "rules", "time_limit") if key in settings}
    if one.name == "tournament":  # the summary is the same with totals only
        stored["deals"] = described("tournament", ts.load(out))["deals"]
    return {"stored": stored}


def cards() -> Any:
    hand = ts.parse_cards(text="5r 6g 7b 8s 8r Phoenix Dog")
    rules = ts.Rules(
        target_score=500,
        phoenix_lead=0.5,
        full_house="both",
        tichu_success="before_partner",
        dragon_gift="contains",
        mahjong_points=1,
        wish=True,
        double_win=False,
    )
    wished = ts.legal_plays(hand=hand, table=["Mahjong 2r 3g 4b 5s"], wish=7, rules=rules)
    return {
        "text": ts.format_cards(cards=hand),
        "specials": [ts.DOG, ts.MAHJONG, ts.PHOENIX, ts.DRAGON],
        "wished": sorted([one.cards, one.kind, one.rank, one.length] for one in wished),
        "on a Phoenix": len(ts.legal_plays(ts.MAHJONG, ["Phoenix"], None, rules)),
        "play": ts.Play(cards=ts.DRAGON, kind="single", rank=15.0, length=1),
        "event": ts.Event(seat=1, cards=0, kind="wish", rank=7.0, length=0),
        "plan": ts.Plan(**ts.plan_hand(hand)._asdict()),
    }


def environments() -> Any:
    policy = ts.policy_strategy(name="last", policy=lambda _, mask: np.flatnonzero(mask)[-1])
    table = ts.aec_env(opponents={1: "greedy", 3: policy}, rules="greek", render_mode="ansi")
    table.reset(seed=5, options={"deal": 3, "hands": ["Dragon Phoenix A A", None, None, None]})
    turns = []
    for agent in table.agent_iter(max_iter=500):
        shown, reward, is_over, _, _ = table.last()
        turns.append([agent, reward, np.flatnonzero(table.observe(agent=agent)["observation"])])
        table.step(action=None if is_over else np.flatnonzero(shown["action_mask"])[0])
    batches = ts.BatchEnv(size=2, opponents={1: "greedy"}, rules="greek")
    batch, rewards = batches.reset(seed=5), []
    for _ in range(150):
        batch = batches.step(actions=batch.mask.argmax(axis=1))
        rewards += batch.reward[batch.done].tolist()
    return {
        "turns": turns,
        "rewards": rewards,
        "batch": batch._asdict(),
        "actions": batches.action_names,
        "fields": {name: [at.start, at.stop] for name, at in batches.observation_fields.items()},
    }


def toolkit() -> Any:
    entrants = ["bots/toolbox.py", "greedy"]
    ts.tournament(strategies=entrants, games=2, rules={"target_score": 300}, **NEW_RUN)
    return described("tournament", ts.load(folder="made"))


def figures() -> Any:
    runs = ("tournament-deals", "tournament-games", "match", "calls", "sweep", "tune", "train")
    results = {name: ts.load(f"runs/{name}") for name in (*runs, "analyze-exchange", "review")}
    return {
        name: {title: isinstance(figure, Figure) for title, figure in result.figures().items()}
        for name, result in (results | {"odds": ts.odds()}).items()
    }


def catalogue() -> Any:
    listed = ts.strategies("random", "greedy", "caller", "heuristic", "search", "neural")
    return {
        "built in": listed.drop(columns="weights"),
        "have weights": listed["weights"].notna(),  # their path is the installation's
        "params": ts.strategies("heuristic", params=True),
    }


# What has no command.
PARTS = {part.__name__: part for part in (cards, environments, toolkit, figures, catalogue)}
