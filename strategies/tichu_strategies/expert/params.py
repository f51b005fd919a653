"""The budget of `expert`, and how far it trusts the network before any rollout."""

from tichu_sim import Param, Params

P = Params(
    effort=Param(7000, 0, 1e8, "a decision's budget, in rollouts times cards left", tune=False),
    swaps=Param(50, 0, 1e5, "swaps tried between layouts; 0 uses the beliefs alone", tune=False),
    endgame=Param(100_000, 0, 1e9, "the most choices tried to solve an endgame", tune=False),
    rollout_endgame=Param(100, 0, 1e9, "the same, within a rollout", tune=False),
    candidates=Param(6, 1, 64, "how many of the network's best choices it tries", tune=False),
    score_points=Param(1.5, 0, 50, "the points that one unit of the network's score stands for"),
    # Both are below the measured deviations, about 40 and 15. Most choices are worth about what
    # the network says and a few far more, and early rollouts cost much and tell little.
    error=Param(24, 1, 200, "by how many points it expects the network to misjudge a choice"),
    early_error=Param(4, 1, 200, "the same at the first lead; `error` holds from mid-deal on"),
    hope=Param(1.5, 0, 4, "standard deviations that a choice may yet gain on the best"),
    indifference=Param(2, 0, 50, "a choice is dropped if even then it leads by fewer points"),
)
