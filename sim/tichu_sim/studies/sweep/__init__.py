"""Sweeps: the effect of one parameter or one house rule, on common deals."""
