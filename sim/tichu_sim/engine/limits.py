"""Limits, for code that must not import the compiler."""

MAX_PARAMS = 128
MEMORY_SIZE = 64
# Deal k of game g has the number g * DEALS_PER_GAME + k, so this also bounds a game's length.
DEALS_PER_GAME = 10_000
