"""Cards, plays, rules and the deal as a state machine, compiled with Numba."""
