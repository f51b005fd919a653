"""The mistakes of a game, and its luck."""
