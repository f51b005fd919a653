"""Example deals for a report: the same cards played in two ways, each a page of the viewer."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from tichu_sim.files import write_atomically
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.viewer.frames import frames_of
from tichu_sim.viewer.page import deal_page


def write_twins(folder: Path, twins: Mapping[str, NamedDeal]) -> None:
    """Two deals by their paths, which lead from the report's folder into the same subfolder."""
    for (path, named), other in zip(twins.items(), reversed(list(twins)), strict=True):
        links = {"The other choice": PurePosixPath(other).name, "The report": "../report.html"}
        html = deal_page(named, frames_of(named), links=links)
        write_atomically(folder / path, html.encode(), sync=False)
