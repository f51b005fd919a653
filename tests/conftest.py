import os
import signal

import pytest

# Before Numba is imported, here and in every process that a test starts: compiled code then
# raises where it would otherwise read out of bounds silently.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# A shell starts its background jobs deaf to Ctrl-C, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than a small run, and tests/reports looks at it."""
    monkeypatch.setattr("tichu_sim.studies.tournament.page.draw", lambda summary: {})
