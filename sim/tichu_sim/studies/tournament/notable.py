"""The pages of a run's notable deals, which its report links to.

They are an extra, so nothing here may cost a run its report. Strategies play only on the run's
own pool, which has checked their code and watches them. Without one, as under `report`, the pages
that are already there are linked, and no strategy is even imported.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tichu_sim.records.replay import UnrepeatableError, replay_deal
from tichu_sim.runs.round_robin import Pairing, StoredRun
from tichu_sim.runs.store import write_atomically
from tichu_sim.workers.progress import notice

if TYPE_CHECKING:
    from tichu_sim.records.named_deal import NamedDeal
    from tichu_sim.workers.pool import Pool

FOLDER = "notable"
# Once the strategies have thought this long in all, no further deal is begun.
SECONDS_OF_PLAY = 3.0

_PAGE_NAME = re.compile(r"\d+-\d+-deal-\d+\.html")

Swing: TypeAlias = Mapping[str, Any]  # an item of summary["notable"]


def notable_links(
    run: StoredRun, swings: Sequence[Swing], pool: "Pool | None"
) -> dict[tuple[str, str, int], str]:
    """Bring the pages up to date as far as can be, and return them as `write_report` takes them."""
    pairings = {pairing.names: pairing for pairing in run.pairings()}
    notable = [(pairings[swing["a"], swing["b"]], swing) for swing in swings]
    links = {
        (*pairing.names, deal): f"{FOLDER}/{_page_name(pairing, deal)}"
        for pairing, swing in notable
        for deal in _deals(swing)
    }
    try:
        _remove_others(run.path / FOLDER, {run.path / link for link in links.values()})
        if pool is not None:
            _write_missing(run, notable, pool)
    except Exception as error:
        # The first failure ends it: a strategy that hangs would do so again for the next deal.
        notice(f"The report lacks pages for some notable deals. {error}")
    return {deal: link for deal, link in links.items() if (run.path / link).is_file()}


def _deals(swing: Swing) -> tuple[int, int]:
    return swing["deal"], swing["twin"]


def _page_name(pairing: Pairing, deal: int) -> str:
    return f"{pairing.series.name}-deal-{deal}.html"


def _remove_others(folder: Path, wanted: set[Path]) -> None:
    """Our own pages of deals that a longer run or a disqualification has pushed off the list."""
    for path in set(folder.glob("*.html")) - wanted:
        if _PAGE_NAME.fullmatch(path.name):
            path.unlink()


def _write_missing(run: StoredRun, notable: list[tuple[Pairing, Swing]], pool: "Pool") -> None:
    folder, spent = run.path / FOLDER, 0.0
    for pairing, swing in notable:
        paths = [folder / _page_name(pairing, deal) for deal in _deals(swing)]
        if all(path.is_file() for path in paths):
            continue
        stories = []
        for deal, margin in zip(_deals(swing), swing["margins"], strict=True):
            if spent > SECONDS_OF_PLAY:
                return
            named, seconds = replay_deal(run, pairing, deal, pool)
            spent += seconds
            # Where a run keeps totals only, the margin is all that there is to compare.
            ours, theirs = named.record.score or (0, 0)
            if ours - theirs != margin:
                raise UnrepeatableError(f"{run.path}: deal {deal}")
            stories.append(named)
        _write_pair(stories, paths)


def _write_pair(stories: Sequence["NamedDeal"], paths: Sequence[Path]) -> None:
    from tichu_sim.viewer.frames import frames_of
    from tichu_sim.viewer.page import deal_page

    for named, path, twin in zip(stories, paths, reversed(paths), strict=True):
        links = {"The other seating": twin.name, "The report": "../report.html"}
        page = deal_page(named, frames_of(named), links=links)
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, page.encode())
