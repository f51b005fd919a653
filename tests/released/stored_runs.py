"""How each stored run was made. A run's name begins with its kind."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """`command` is killed just before it stores the `nth` file that matches `killed_at`.

    With `then`, that second command on the run is killed instead.
    """

    command: str
    killed_at: str | None = None
    nth: int = 1
    then: str | None = None


_BORROWERS = "bots/steady.py heuristic bots/borrower.py bots/thinker.py"
_FOURTEEN = "Dr A K K Q 9 9 8 7 6 5 3 2 Ma"

# In the order of making: some use what others wrote.
RUNS = {
    "train": Recipe("train --teacher heuristic --imitation 100 --rounds 1 --deals 8 --match 4"),
    "train-unfinished": Recipe("train configs/train.toml", "summary.json"),
    "tune": Recipe(
        "tune heuristic --params dog_cost 'single_*' --start dog_cost=2 --deals 20 "
        "--generations 3 --population 4 --check 40"
    ),
    "tune-games": Recipe("tune --config configs/tune.toml"),
    "tune-unfinished": Recipe("tune --config configs/tune.toml --seed 1", "generations/*", 3),
    "tune-fault": Recipe("tune bots/flaky.py --opponents greedy --deals 20 --generations 2"),
    "tournament-builtins": Recipe(
        "tournament --strategies random greedy caller heuristic search neural --gauntlet --deals 4"
    ),
    "tournament-deals": Recipe("tournament --strategies heuristic caller greedy --deals 200"),
    "tournament-games": Recipe("tournament configs/club.toml"),
    "tournament-totals": Recipe(
        "tournament --strategies heuristic caller --deals 400 --totals-only --rules greek"
    ),
    "tournament-bots": Recipe("tournament configs/bots.toml"),
    "tournament-fitted": Recipe("tournament configs/fitted.toml"),
    "tournament-disqualified": Recipe(
        "tournament --strategies caller bots/flaky.py greedy --deals 40"
    ),
    "tournament-unfinished": Recipe(
        f"tournament --strategies {_BORROWERS} --gauntlet --deals 6", "00-02/*", 2
    ),
    "tournament-games-unfinished": Recipe(
        "tournament --strategies neural caller --games 6 --totals-only "
        "--rules double_win=false,target_score=300",
        "00-01/*",
        2,
    ),
    "tournament-extension-unfinished": Recipe(
        "tournament --strategies caller greedy --deals 2",
        "00-02/*",
        2,
        then="extend {run} --deals 8 --add heuristic",
    ),
    "match": Recipe("match heuristic random --deals 2000"),
    "match-games": Recipe("match --config configs/match.toml --rules target_score=300"),
    "match-unfinished": Recipe("match bots/steady.py greedy --deals 600 --seed 2", "00-01/*", 2),
    "calls": Recipe("calls --call grand --deals 600 --logs logs"),
    "calls-unfinished": Recipe("calls configs/calls.toml --deals 300", "forks/*", 3),
    "calls-bot": Recipe(
        "calls --when before-exchange --strategy bots/steady.py --deals 100 --rules greek"
    ),
    "calls-fault": Recipe("calls --strategy bots/flaky.py --deals 100"),
    "sweep": Recipe("sweep --param tichu_needs --values 0.3 0.9 --deals 60"),
    "sweep-unfinished": Recipe("sweep configs/sweep.toml", "value-001/*", 2),
    "sweep-fault": Recipe("sweep --rule double_win --strategy bots/flaky.py --deals 40"),
    "analyze-grand": Recipe(
        "analyze --hand 'Dragon Phoenix A A Q 8 6 2' --strategy neural --deals 20"
    ),
    "analyze-exchange": Recipe(
        f"analyze --hand '{_FOURTEEN}' --called next=grand --score 650 900 --deals 20"
    ),
    "analyze-position": Recipe("analyze configs/position.toml --deals 40"),
    "analyze-unfinished": Recipe(
        "analyze runs/tournament-games --pairing mixed heuristic --deal 20001 --move 5 "
        "--strategy bots/steady.py --deals 40",
        "choices/*",
        2,
    ),
    "analyze-fault": Recipe("analyze --hand 'K K Q 9 8 6 4 2' --strategy bots/flaky.py --deals 40"),
    "review": Recipe("review logs/deals.tch --deal 2 --deals 100"),
    "review-unfinished": Recipe(
        "review logs/deals.tch --player caller_1 --strategy bots/steady.py --deals 100",
        "deal-002/*",
        2,
    ),
    "review-fault": Recipe("review logs/deals.tch --deal 1 --strategy bots/flaky.py --deals 100"),
}
