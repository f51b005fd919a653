"""What strong strategies build on: a hand planner, a layout sampler and rollouts."""
