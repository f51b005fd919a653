"""What a run, or any other study, gives to Python."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar

from tichu_sim.files import Anchored
from tichu_sim.reports.page import Alert, Page, Rows
from tichu_sim.runs.faults import FaultRecord, sentence

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

SummaryT = TypeVar("SummaryT", bound=Mapping[str, Any])


class Status(TypedDict):
    """The part of its summary that every run but a tournament has."""

    format: int
    complete: bool
    fault: FaultRecord | None


@dataclass(repr=False, eq=False)
class Result(Generic[SummaryT]):
    """`summary` is what `--json` prints. A notebook shows the tables that the command prints."""

    summary: SummaryT

    def figures(self) -> dict[str, "Figure"]:
        """The report's figures, by name."""
        return {name: figure for name, figure in self._page().draw().items() if figure}

    @staticmethod
    def _frame(rows: Rows, columns: Sequence[str] | None = None) -> "DataFrame":
        import pandas as pd

        return pd.DataFrame(rows, columns=None if columns is None else list(columns))

    def _page(self) -> Page:
        raise NotImplementedError

    def _topic(self) -> str:
        """A few words for its repr."""
        return ""

    def _has_failed(self) -> bool:
        """Whether its command ends with the status 1."""
        return bool(self.summary.get("fault"))

    def _json(self) -> Mapping[str, Any]:
        return self.summary

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and asdict(self) == asdict(other)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{self._topic()}>"

    # IPython goes by the first class that has either method, so no subclass may define __repr__.
    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        from tichu_sim.reports.terminal import page_text

        printer.text(page_text(self._page()))

    def _repr_html_(self) -> str:
        from tichu_sim.reports.html import notebook_html

        return notebook_html(self._page())


class _Folder:
    """A field for a path that stays right when the program changes directory."""

    def __get__(self, result: Any, _: object = None) -> Path:
        return result._place and result._place.path

    def __set__(self, result: Any, folder: Path | None) -> None:
        result._place = folder and Anchored(folder)


@dataclass(init=False, repr=False, eq=False)
class RunResult(Result[SummaryT]):
    folder: _Folder = _Folder()

    def __init__(self, folder: Path | None, summary: SummaryT) -> None:
        self.folder, self.summary = folder, summary

    def _topic(self) -> str:
        return f" in {self.folder}"


def status_alerts(summary: Mapping[str, Any]) -> list[Alert]:
    """Why a run lacks results, if it does."""
    if fault := summary.get("fault"):
        return [fault_alert(sentence("The run stopped early:", fault["reason"]), fault)]
    unfinished = Alert("This run is not finished: `tichu-sim resume` plays the rest.")
    return [] if summary["complete"] else [unfinished]


def fault_alert(text: str, fault: FaultRecord) -> Alert:
    command = fault.get("command")
    return Alert(f"{text} To repeat the fault:", command) if command else Alert(text)
