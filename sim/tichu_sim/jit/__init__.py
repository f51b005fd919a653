"""Numba's plumbing: the dispatcher, its cache, and intrinsics. Nothing here knows Tichu."""
