"""Environments for those who train their own players, and the way back into a tournament."""
