"""How long `analyze` and `review` take as whole commands, once all is compiled.

The moves and the review are of a game of ten deals that `heuristic` plays against itself.

    python benchmarks/advice_speed.py [--only analyze review] [--rounds 3] [--workers N]
"""

import argparse
import os
import shlex
import tempfile
from pathlib import Path

from measuring import spread, verdict
from starting import seconds_for

import tichu_sim as ts

POSITION = Path(__file__).resolve().parents[1] / "configs/position.toml"
FOURTEEN = "--hand 'Dr A K K Q 9 9 8 7 6 5 3 2 Ma'"
QUESTIONS = {
    "grand": "--hand 'Dragon Phoenix A A Q 8 6 2'",
    "exchange": FOURTEEN,
    "score": f"{FOURTEEN} --called next=grand --score 650 900",
    "lead": "{log} --deal 1 --move 1",
    "move": "{log} --deal 1 --move 30",
    "endgame": shlex.quote(str(POSITION)),
}


def timed(words: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and of the CPU, which leave out Ray's workers."""
    before = os.times()
    clock = seconds_for(["-m", "tichu_sim", *words])
    return clock, sum(os.times()[2:4]) - sum(before[2:4])


def report(title: str, words: list[str], rounds: int, most: int) -> None:
    clock, cpu = zip(*(timed(words) for _ in range(rounds)), strict=True)
    print(f"{title}: {spread(clock, 1)} s, {spread(cpu, 1)} of CPU: {verdict(clock, most=most)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parts = ["analyze", "review"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--questions", nargs="+", choices=QUESTIONS, default=QUESTIONS)
    parser.add_argument("--rounds", type=int, default=3, help="of each analysis")
    parser.add_argument("--workers", default="2", help="of the review")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run, log = Path(folder, "run"), Path(folder, "game.tch")
        ts.tournament(strategies=["heuristic"] * 2, games=4, workers=0, out=run, progress=False)
        ts.export(run, log, limit=10, progress=False)
        ts.analyze(log, deal=1, move=1, score=(0, 0), deals=2, progress=False)  # compiles
        for title in args.questions if "analyze" in args.only else ():
            asked = shlex.split(QUESTIONS[title].format(log=shlex.quote(str(log))))
            report(title, ["analyze", *asked], args.rounds, most=5)
        if "review" in args.only:
            report("review", ["review", str(log), "--workers", args.workers], 1, most=300)


if __name__ == "__main__":
    main()
