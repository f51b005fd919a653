"""The budget of `search`, and how it spends it."""

from tichu_sim import Param, Params

P = Params(
    rollouts=Param(128, 0, 1_000_000, "the most rollouts for one play or bomb", tune=False),
    call_rollouts=Param(0, 0, 1_000_000, "the most for a call; 0 follows the player", tune=False),
    gift_rollouts=Param(0, 0, 1_000_000, "the most for the exchange; 0 as well", tune=False),
    candidates=Param(6, 1, 64, "how many of the player's best plays it tries", tune=False),
    swaps=Param(20, 0, 1000, "card swaps between layouts; 0 infers nothing from play", tune=False),
    doubt=Param(0.1, 0.01, 1, "a layout's weight for each action that it does not explain"),
    trust=Param(0.04, 0, 0.3, "the lead needed over the player's choice, per unit of its variance"),
    drop=Param(1.0, 0.3, 4, "standard errors behind the best at which a choice is dropped"),
    horizon=Param(34, 0, 56, "it searches once the hands hold no more cards than this", tune=False),
)
