"""Tournaments and matches: who is better, and by how much."""
