import os
import shutil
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


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Where CI is set, as `.ci/run` sets it, its absence is a failure."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on the PATH")
    flags = [
        *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
    ]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=flags)
        yield browser
        browser.close()
