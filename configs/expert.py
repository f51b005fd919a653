"""The search over `neural@2`, which is not a built-in yet. docs/ladder.md describes it."""

from tichu_strategies.expert import strategy as strategy
