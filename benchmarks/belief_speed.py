"""What the beliefs cost, at the turns of `neural@1`'s self-play.

python benchmarks/belief_speed.py
"""

import time
from functools import partial

import numpy as np

from tichu_sim import Rules, Strategy, View, believed_layouts, card_chances, suggest
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player

DEALS = 100
CALLS = {
    "card_chances": card_chances,
    "believed_layouts, 1": partial(believed_layouts, count=1),
    "believed_layouts, 100": partial(believed_layouts, count=100),
}


def main() -> None:
    seconds: dict[str, list[float]] = {title: [] for title in CALLS}

    def play(view: View) -> int:
        for title, call in CALLS.items():
            start = time.thread_time()
            call(view)
            seconds[title].append(time.thread_time() - start)
        return suggest(view)

    timer = Player(Strategy("timer", play=play), model=build_player(PlayerSpec("neural@1")))
    Lineup([timer] * 4, Rules(), seed=1).play_deals(0, DEALS)
    for title, taken in seconds.items():
        print(f"{title}: a median of {1e6 * np.median(taken):.0f} microseconds")


if __name__ == "__main__":
    main()
