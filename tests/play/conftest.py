from contextlib import ExitStack
from itertools import count

import pytest

from tables import Client
from tichu_sim.play import hints
from tichu_sim.play.folder import SavedDeal, opened_folder
from tichu_sim.play.processes import Processes
from tichu_sim.play.server import listener_on, serving
from tichu_sim.play.settings import PlaySettings
from tichu_sim.play.sitting import Sitting
from tichu_sim.runs.settings import read_settings


@pytest.fixture(scope="package")
def processes():
    """Its processes take seconds to start, so the tables share them."""
    with Processes(time_limit=30) as processes:
        yield processes


@pytest.fixture
def sit(processes, tmp_path, monkeypatch):
    """Opens a table, at a given deal or from a seed, and gives its client."""
    monkeypatch.setattr(
        hints, "ANALYSIS", {"deals": 20, "strategy": "heuristic", "second": "neural@1"}
    )
    numbers = count(1)

    def sit(start=None, bot="caller", processes=processes, out=None, port=0, **options):
        stack = tables.enter_context(ExitStack())
        folder = stack.enter_context(opened_folder(out or tmp_path / f"table-{next(numbers)}"))
        if start:
            folder.save_deal(0, SavedDeal(1, 1, start))
        chosen = dict.fromkeys(("against", "partner") if bot else (), bot) | {"seed": 0} | options
        settings = folder.settings(read_settings(PlaySettings, None, chosen), chosen)
        sitting, listener = (
            Sitting(folder, settings, processes),
            stack.enter_context(listener_on(port)),
        )
        client = Client(stack.enter_context(serving(sitting, listener)))
        client.sitting, client.folder, client.close = sitting, folder.path, stack.close
        return client

    with ExitStack() as tables:
        yield sit
