"""The look that all figures share. Nothing here touches pyplot or matplotlib's global settings.

matplotlib is slow to import and the terminal shows no figures, so it waits for the first of them.
"""

import io
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from tichu_sim.reports.display import Interval
from tichu_sim.text import escaped, printable, short_labels

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap
    from matplotlib.figure import Figure
    from matplotlib.text import Text

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00")
BLUE, ORANGE, GREEN = COLOURS[:3]
INK, MUTED, RULE = "#1c2430", "#5b6675", "#e1e5ea"

WIDTH = 8.0  # inches
DOTS_PER_INCH = 130
ROW_HEIGHT = 0.29  # inches
LABEL_LENGTH = 24
_MARGIN = 0.08  # inches, around each part of the heading


def new_figure(title: str, subtitle: str = "", *, height: float, width: float = WIDTH) -> "Figure":
    """An empty figure under a heading. `height` is in inches, the heading aside."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(dpi=DOTS_PER_INCH, facecolor="white")
    FigureCanvasAgg(figure)
    figure.text(0, 0, plot_text(title), size=12.5, weight="bold", color=INK, va="top")
    figure.text(0, 0, plot_text(subtitle), size=9, color=MUTED, va="top")
    resize(figure, width, height)
    figure.set_label(f"{title}. {subtitle}".strip())  # a page's alternative text
    # So that a notebook shows it even if pyplot was never imported.
    vars(figure)["_repr_png_"] = partial(png, figure)
    return figure


def resize(figure: "Figure", width: float, height: float, seen: float | None = None) -> None:
    """Make room for panels of this size. The heading is wrapped to the width that is `seen`."""
    heading = figure.texts[:2]
    for text in heading:
        wrap(text, (seen or width) - 2 * _MARGIN)
    tops = np.cumsum([_MARGIN, *(size_of(text)[1] + _MARGIN for text in heading)])
    total = height + tops[-1]
    figure.set_size_inches(width, total)
    figure.set_layout_engine("constrained", rect=(0.005, 0.04 / total, 0.985, height / total))
    for text, top in zip(heading, tops, strict=False):
        text.set_position((_MARGIN / width, 1 - top / total))


def size_of(artist: "Artist") -> tuple[float, float]:
    """Its width and height, in inches."""
    figure: Any = artist.figure
    box = artist.get_window_extent(figure.canvas.get_renderer())
    return box.width / figure.dpi, box.height / figure.dpi


def wrap(text: "Text", inches: float) -> None:
    """Break a text into lines no longer than that, whichever way it is turned."""
    words = text.get_text().replace("\n", " ").replace(r"\$", "$")
    while (length := size_of(text)[text.get_rotation() == 90]) > inches:
        longest = max(map(len, text.get_text().replace(r"\$", "$").splitlines()))
        if not (letters := min(int(longest * inches / length), longest - 1)):
            return
        text.set_text(textwrap.fill(words, letters).replace("$", r"\$"))


def tidy(
    axes: "Axes",
    *,
    x: str = "",
    y: str = "",
    title: str = "",
    grid: Literal["both", "x", "y"] | None = None,
) -> None:
    """Label the axes, and take away the ink that says nothing."""
    axes.set_title(title, size=10, color=INK)
    axes.set_facecolor("white")
    axes.set_xlabel(plot_text(x), size=9, color=MUTED)
    axes.set_ylabel(plot_text(y), size=9, color=MUTED)
    axes.tick_params(length=0, pad=5, labelsize=9, labelcolor=INK)
    axes.spines[:].set_visible(False)
    axes.set_axisbelow(True)
    if grid:
        axes.grid(axis=grid, color=RULE, linewidth=0.7)


def legend(axes: "Axes", **place: Any) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(**{"frameon": False, "fontsize": 9, "labelcolor": INK, **place})


def worse_to_better() -> "Colormap":
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list("worse to better", [ORANGE, "#f7f7f7", BLUE])


def plot_text(text: str) -> str:
    """Text that matplotlib draws as it stands: no formulas, no blanks for what its font lacks."""
    known = _glyphs()
    shown = "".join(sign if ord(sign) in known else escaped(sign) for sign in printable(text))
    return shown.replace("$", r"\$")


def plot_labels(names: Iterable[str], length: int = LABEL_LENGTH) -> list[str]:
    """Names as short, distinct labels."""
    # Shortened before the dollar signs are escaped, lest the cut fall between the two characters.
    spelled = (plot_text(name).replace(r"\$", "$") for name in names)
    return [label.replace("$", r"\$") for label in short_labels(spelled, length)]


def dots(
    axes: "Axes",
    estimates: Iterable[tuple[float, Interval | None]],
    scale: float = 1.0,
    *,
    in_rows: bool = False,
    **look: Any,
) -> None:
    """Each estimate at its place along the other axis, with its error bar; None leaves a gap."""
    if known := [(at, one["value"], one["low"], one["high"]) for at, one in estimates if one]:
        places, value, low, high = np.array(known).T
        bars = scale * np.maximum([value - low, high - value], 0)
        look = {"fmt": "o", "ms": 5, "capsize": 2.2, "color": BLUE, **look}
        if in_rows:
            axes.errorbar(scale * value, places, xerr=bars, **look)
            axes.locator_params("x", steps=[1, 2, 5, 10])
        else:
            axes.errorbar(places, scale * value, yerr=bars, linewidth=1.2, **look)


def ladder(
    title: str,
    subtitle: str,
    labels: Sequence[str],
    estimates: Sequence[Interval],
    axis: str,
    scale: float = 1.0,
) -> "Figure":
    """One estimate a row from the top down, beside a line at zero."""
    figure = new_figure(title, subtitle, height=0.75 + ROW_HEIGHT * len(labels))
    axes = figure.add_subplot()
    dots(axes, enumerate(estimates), scale, in_rows=True)
    axes.axvline(0, color=MUTED, linewidth=1, zorder=1)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    tidy(axes, x=axis, grid="both")
    return figure


def png(figure: "Figure") -> bytes:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    buffer = io.BytesIO()
    # Not savefig, which draws everything twice.
    canvas: Any = FigureCanvasAgg(figure)
    canvas.print_png(buffer, metadata={"Software": None})
    return buffer.getvalue()


@cache
def _glyphs() -> frozenset[int]:
    from matplotlib import font_manager

    path = font_manager.findfont(font_manager.FontProperties())
    return frozenset(font_manager.get_font(path).get_charmap())
