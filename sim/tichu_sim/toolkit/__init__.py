"""What strong strategies build on: a hand planner, layouts, beliefs, rollouts and endgames."""
