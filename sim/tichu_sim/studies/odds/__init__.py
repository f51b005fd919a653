"""Exact counts of hands."""
