"""Intervals, ratings and sequential tests: arrays in, numbers out."""
