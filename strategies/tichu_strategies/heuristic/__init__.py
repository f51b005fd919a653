"""A good club player: plans its hand, counts cards, supports its partner and calls by its chances.

It splits its hand into plays and weighs each against the unseen cards (`hands`). A choice is worth
what it does to that weight, plus what the moment asks for (`playing`). `passing` has the exchange,
the wish and the Dragon's gift, `calling` the calls, and `params` every number that they use.
"""

from tichu_sim import Strategy
from tichu_strategies.heuristic.calling import grand, tichu
from tichu_strategies.heuristic.params import P
from tichu_strategies.heuristic.passing import exchange, gift, wish
from tichu_strategies.heuristic.playing import bomb, play

strategy = Strategy(
    name="heuristic",
    grand=grand,
    exchange=exchange,
    tichu=tichu,
    play=play,
    bomb=bomb,
    wish=wish,
    gift=gift,
    params=P,
)
