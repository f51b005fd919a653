"""The least that a plain-Python strategy can do, to time the way in and out of Python."""

from tichu_sim import Strategy, View


def play(view: View) -> int:
    return 0


strategy = Strategy(name="plain Python", play=play)
