"""Tournaments: configs, the run folder, and playing what a run still lacks."""
