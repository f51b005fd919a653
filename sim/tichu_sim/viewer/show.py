"""See a deal of a run or of a log, as text and as a page."""

import html
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.rules import RulesLike
from tichu_sim.engine.state import SEATS
from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument, require_unused, write_atomically
from tichu_sim.jit.cache import on_compile
from tichu_sim.records.lookup import find_deal, plain_int
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.text import notice
from tichu_sim.viewer.frames import frames_of
from tichu_sim.viewer.transcript import as_json, transcript

if TYPE_CHECKING:
    from pandas import DataFrame


class ShownDeal:
    """A deal. It prints as text, and in a notebook it is a table to step through.

    `text` is what `tichu-sim show` prints, and `summary` what it prints with `--json`.
    """

    def __init__(self, named: NamedDeal, seat: int | None) -> None:
        self._named, self._seat = named, seat
        self._frames = frames_of(named, seat)
        self.text: str = transcript(named, self._frames, seat)
        self.summary: dict[str, Any] = as_json(named, self._frames, seat)

    @cached_property
    def html(self) -> str:
        """The whole page."""
        from tichu_sim.viewer.page import deal_page

        return deal_page(self._named, self._frames, self._seat)

    @cached_property
    def events(self) -> "DataFrame":
        """A row for each call, move, wish and trick; docs/viewer.md describes the columns."""
        import pandas as pd

        kinds = {"move": "Int64", "seat": "Int64", "rank": "float64"}
        return pd.DataFrame(self.summary["events"]).astype(kinds)

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles, keys and ids apart from the notebook's. IPython warns of
        # HTML that starts with one, hence the div.
        return (
            f'<div><iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts" '
            'title="A deal of Tichu" style="width:100%;height:760px;border:0"></iframe></div>'
        )


def show(
    source: PathArgument,
    deal: int | None = None,
    *,
    pairing: Sequence[str] | None = None,
    seat: int | None = None,
    rules: RulesLike | None = None,
    out: PathArgument | None = None,
    overwrite: bool = False,
) -> ShownDeal:
    """A deal of a run's folder or of a log, by its number; without one, the first.

    `pairing` names two strategies, where a run has more. With `seat`, from 0 to 3, the result holds
    only what that seat knew. `rules` judge a log. `out` is a file to write the page to.
    """
    if seat is not None and not 0 <= (seat := plain_int("seat", seat)) < SEATS:
        raise InputError(f"seat must be 0, 1, 2 or 3, not {seat}.")
    path = None if out is None else _free_path(out, overwrite)
    with on_compile(cache(lambda: notice("Compiling (only the first time)..."))):
        shown = ShownDeal(find_deal(source, deal, pairing=pairing, rules=rules), seat)
    if path is not None:
        try:
            write_atomically(path.resolve(), shown.html.encode())
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}.") from error
    return shown


def _free_path(out: PathArgument, overwrite: bool) -> Path:
    path = Path(out).expanduser()
    if path.suffix.lower() not in (".html", ".htm") or (path.exists() and not path.is_file()):
        raise InputError(f"{path}: the page needs a file with a name such as deal.html.")
    require_unused(path, overwrite)
    return path
