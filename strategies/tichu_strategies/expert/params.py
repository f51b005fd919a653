"""The budget of `expert`, and how far it trusts the network before any rollout."""

from tichu_sim import Param, Params

P = Params(
    effort=Param(8000, 0, 1e8, "the most cards that rollouts hold for one decision", tune=False),
    endgame=Param(100_000, 0, 1e9, "the most choices tried to solve an endgame", tune=False),
    rollout_endgame=Param(100, 0, 1e9, "the same, within a rollout", tune=False),
    candidates=Param(6, 1, 64, "how many of the network's best choices it tries", tune=False),
    # `python benchmarks/fit_expert.py` measures these three.
    score_points=Param(1.6, 0, 50, "the points that one unit of the network's score stands for"),
    error=Param(
        36, 1, 200, "the standard deviation, in points, of a choice's true worth from that"
    ),
    early_error=Param(20, 1, 200, "the same at the first lead; `error` holds from mid-deal on"),
    hope=Param(1.3, 0, 4, "standard deviations that a choice may yet gain on the best"),
    indifference=Param(1, 0, 50, "a choice is dropped if even then it leads by fewer points"),
)
