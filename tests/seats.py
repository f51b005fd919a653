"""Short ways to seat strategies in tests."""

import numpy as np

from tichu_sim import Rules, Strategy
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player

FACTS = (
    *("hand", "unseen", "top", "owner", "turn", "trick", "wish", "counts", "calls", "places"),
    *("played", "points", "exchanged", "gave", "received", "in_game", "score", "rules"),
)


def player(who, model=None, **params):
    if isinstance(who, Strategy):
        return Player(who, params, player(model) if model else None)
    if isinstance(who, Player):
        return who
    return build_player(PlayerSpec(str(who), params, PlayerSpec(model) if model else None))


def lineup(a, b=None, rules=None, seed=1):
    return Lineup([player(a), player(b or a)] * 2, rules or Rules(), seed)


def lead(a, b, deals, rules=None):
    """The low end of the 95% interval of a's lead, in points per deal."""
    score = lineup(a, b, rules).play_deals(0, deals)["score"].astype(int)
    pairs = (score[:, 0] - score[:, 1]).reshape(-1, 2).mean(axis=1)
    return pairs.mean() - 1.96 * pairs.std(ddof=1) / np.sqrt(len(pairs))


def everything_in(view):
    facts = {name: getattr(view, name) for name in FACTS}
    sequences = {
        name: list(getattr(view, name)) for name in ("plays", "history", "params", "memory")
    }
    return facts | sequences | {"weights": view.weights.tolist()}


def at_random(look=lambda view, hook: None):
    """A plain-Python strategy that makes every kind of choice, and shows `look` each view."""

    def hook(name, choose):
        def answer(view):
            look(view, name)
            return choose(view)

        return answer

    def three_cards(view):
        cards = [1 << bit for bit in range(56) if view.hand >> bit & 1]
        return [cards.pop(view.random_below(len(cards))) for _ in range(3)]

    choosers = {
        "grand": lambda view: view.random() < 0.1,
        "tichu": lambda view: view.random() < 0.05,
        "exchange": three_cards,
        "play": lambda view: view.random_below(len(view.plays)),
        "bomb": lambda view: view.random_below(len(view.plays)),
        "wish": lambda view: 2 + view.random_below(13),
        "gift": lambda view: 1 + 2 * view.random_below(2),
    }
    return Strategy("at random", **{name: hook(name, choose) for name, choose in choosers.items()})
