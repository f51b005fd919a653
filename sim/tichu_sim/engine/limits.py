"""Sizes of what a strategy may keep, for code that must not import the compiler."""

MAX_PARAMS = 128
MEMORY_SIZE = 64
