"""The pages of a run's notable deals, which its report links to.

They are an extra, so nothing here may cost a run its report. Strategies play only on the run's
own pool, which has checked their code and watches them. Without one, as under `report`, the pages
that are already there are linked, and no strategy is even imported.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tichu_sim.files import write_atomically
from tichu_sim.records.replay import UnrepeatableError, replay_from_run
from tichu_sim.reports.page import Link
from tichu_sim.runs.round_robin import Pairing, RoundRobin
from tichu_sim.studies.tournament.summary import Swing
from tichu_sim.text import notice
from tichu_sim.workers.pool import Pool

FOLDER = "notable"
# Once the strategies have thought this long in all, no further deal is begun.
SECONDS_OF_PLAY = 3.0
_PAGE_NAME = re.compile(r"\d+-\d+-deal-\d+\.html")


def links(run: RoundRobin, swings: Sequence[Swing]) -> list[list[Link]]:
    """A sentence for each swing."""
    items = []
    for swing, _, paths in _pages(run, swings):
        deal, twin = (
            Link(f"deal {number}", f"{FOLDER}/{path.name}" if path.is_file() else None)
            for number, path in paths.items()
        )
        first, second = swing["margins"]
        words = (swing["a"], " against ", swing["b"], f": {first:+} points in ")
        opening = [Link(word, None) for word in words]
        items.append([*opening, deal, Link(f", {second:+} in ", None), twin, Link(".", None)])
    return items


def write_pages(run: RoundRobin, swings: Sequence[Swing], pool: Pool | None) -> None:
    """Bring them up to date as far as can be."""
    wanted = {path for _, _, paths in _pages(run, swings) for path in paths.values()}
    try:
        # Our own pages of deals that a longer run or a disqualification has pushed off the list.
        for path in set((run.path / FOLDER).glob("*.html")) - wanted:
            if _PAGE_NAME.fullmatch(path.name):
                path.unlink()
        if pool is not None:
            _write_missing(run, swings, pool)
    except Exception as error:
        # The first failure ends it: a strategy that hangs would do so again for the next deal.
        notice(f"The report lacks pages for some notable deals. {error}")


def _pages(
    run: RoundRobin, swings: Sequence[Swing]
) -> Iterator[tuple[Swing, Pairing, dict[int, Path]]]:
    pairings = {pairing.names: pairing for pairing in run.pairings()}
    for swing in swings:
        pairing = pairings[swing["a"], swing["b"]]
        stem = run.path / FOLDER / f"{pairing.series.name}-deal"
        yield swing, pairing, {n: Path(f"{stem}-{n}.html") for n in (swing["deal"], swing["twin"])}


def _write_missing(run: RoundRobin, swings: Sequence[Swing], pool: Pool) -> None:
    from tichu_sim.viewer.frames import frames_of
    from tichu_sim.viewer.page import deal_page

    spent = 0.0
    for swing, pairing, paths in _pages(run, swings):
        if all(path.is_file() for path in paths.values()):
            continue
        pages = []
        for deal, margin, twin in zip(paths, swing["margins"], reversed(paths), strict=True):
            if spent > SECONDS_OF_PLAY:
                return
            named, seconds = replay_from_run(run, pairing, deal, pool)
            spent += seconds
            # Where a run keeps totals only, the margin is all that there is to compare.
            ours, theirs = named.record.score or (0, 0)
            if ours - theirs != margin:
                raise UnrepeatableError(f"{run.path}: deal {deal}")
            beside = {"The other seating": paths[twin].name, "The report": "../report.html"}
            pages.append(deal_page(named, frames_of(named), links=beside))
        for path, page in zip(paths.values(), pages, strict=True):
            write_atomically(path, page.encode())
