"""A page: what a result says, as blocks that the terminal, HTML and notebooks each draw."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from tichu_sim.reports.display import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rows: TypeAlias = Sequence[Mapping[str, Any]]
Figures: TypeAlias = Mapping[str, "Figure | None"]  # None: it would be empty


class Text(NamedTuple):
    """A paragraph. A terminal does not break a `line`, so that it can be copied."""

    text: str
    style: Literal["plain", "strong", "note", "line"] = "plain"


class Findings(NamedTuple):
    """The answer. A terminal prints it after the tables, where the eye comes to rest."""

    sentences: Sequence[str]


class Alert(NamedTuple):
    """What went wrong, perhaps with a command to run. A terminal prints it last of all."""

    text: str
    command: str | None = None


class Picture(NamedTuple):
    """One of the page's figures, if it has that one. Only the report shows it."""

    name: str


class Link(NamedTuple):
    text: str
    path: str | None  # from the report's folder; with None it is only text
    fragment: str = ""


class Links(NamedTuple):
    """A list, of which each item is a sentence in parts. Only the report shows it."""

    items: Sequence[Sequence[Link]]


class Fan(NamedTuple):
    label: str
    cards: Sequence[str]  # their names, as `format_cards` gives them
    text: str = ""


class Fans(NamedTuple):
    """Labelled rows of drawn cards. Only the report shows them."""

    rows: Sequence[Fan]


class Facts(NamedTuple):
    """Labelled values, nested or not. Only the report shows them."""

    values: Mapping[str, Any]


class Section(NamedTuple):
    """Blocks under a heading, which the terminal omits. With no blocks there is no heading."""

    title: str
    blocks: Sequence["Block"]
    shown_in: Literal["all", "report", "terminal"] = "all"
    style: Literal["plain", "card", "folded"] = "plain"


Block: TypeAlias = Text | Findings | Alert | Table | Picture | Links | Fans | Facts | Section | None


def in_report(title: str, *blocks: Block) -> Section:
    return Section(title, blocks, "report")


def in_terminal(*blocks: Block) -> Section:
    return Section("", blocks, "terminal")


@dataclass(frozen=True)
class Page:
    title: str
    blocks: Sequence[Block]
    rows: Mapping[str, Rows] = field(default_factory=dict)  # a CSV file each, at full precision
    draw: Callable[[], Figures] = dict  # not called for the terminal: matplotlib is slow to import
    is_flat: bool = False  # its files lie beside the report, not in `tables/` and `figures/`

    @property
    def has_fans(self) -> bool:
        return _has_fans(self.blocks)


def _has_fans(blocks: Sequence[Block]) -> bool:
    return any(
        _has_fans(one.blocks) if isinstance(one, Section) else isinstance(one, Fans)
        for one in blocks
    )


def printed(blocks: Sequence[Block]) -> Iterator[Block]:
    """What a terminal shows of them, without sections."""
    for block in blocks:
        if isinstance(block, Section):
            yield from printed(block.blocks if block.shown_in != "report" else ())
        elif isinstance(block, Text | Findings | Alert | Table):
            yield block
