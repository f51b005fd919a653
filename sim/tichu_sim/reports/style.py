"""The look that all figures share. Nothing here touches pyplot or matplotlib's global settings."""

import io
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tichu_sim.reports.display import Interval
from tichu_sim.text import escaped, printable, short_labels

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, YELLOW = COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00"),
)
INK, MUTED, RULE = "#1c2430", "#5b6675", "#e1e5ea"
WORSE_TO_BETTER = LinearSegmentedColormap.from_list("worse to better", [ORANGE, "#f7f7f7", BLUE])

WIDTH = 8.0  # inches
DOTS_PER_INCH = 130
LABEL_LENGTH = 24


class Chart(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return png(self)


def new_figure(title: str, subtitle: str = "", *, height: float, width: float = WIDTH) -> Figure:
    """An empty figure under a heading. `height` is in inches, the heading aside."""
    heading = 0.68 if subtitle else 0.45
    total = height + heading
    figure = Chart((width, total), DOTS_PER_INCH, facecolor="white")
    FigureCanvasAgg(figure)
    figure.set_layout_engine("constrained", rect=(0.005, 0.04 / total, 0.985, height / total))
    left = 0.1 / width
    figure.text(left, 1 - 0.28 / total, plot_text(title), size=12.5, weight="bold", color=INK)
    figure.text(left, 1 - 0.5 / total, plot_text(subtitle), size=9, color=MUTED)
    figure.set_label(f"{title}. {subtitle}".strip())  # a page's alternative text
    return figure


def tidy(axes: Axes, *, x: str = "", y: str = "") -> None:
    """Label the axes, and take away the ink that says nothing."""
    axes.set_facecolor("white")
    axes.set_xlabel(plot_text(x), size=9, color=MUTED)
    axes.set_ylabel(plot_text(y), size=9, color=MUTED)
    axes.tick_params(length=0, pad=5, labelsize=9, labelcolor=INK)
    axes.spines[:].set_visible(False)
    axes.set_axisbelow(True)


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


def draw_intervals(
    axes: Axes, estimates: Sequence[Interval | None], *, scale: float = 1.0, colour: str = BLUE
) -> None:
    """One estimate a row from the top down, as a dot with its error bar; None leaves a gap."""
    drawn = [(row, estimate) for row, estimate in enumerate(estimates) if estimate]
    values = [scale * one["value"] for _, one in drawn]
    below = [scale * (one["value"] - one["low"]) for _, one in drawn]
    above = [scale * (one["high"] - one["value"]) for _, one in drawn]
    if drawn:
        rows = [row for row, _ in drawn]
        axes.errorbar(values, rows, xerr=[below, above], fmt="o", ms=5, capsize=2.2, color=colour)
    axes.set_ylim(len(estimates) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.grid(color=RULE, linewidth=0.7)


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    # Not savefig, which draws everything twice.
    canvas: Any = FigureCanvasAgg(figure)
    canvas.print_png(buffer, metadata={"Software": None})
    return buffer.getvalue()


@cache
def _glyphs() -> frozenset[int]:
    path = font_manager.findfont(font_manager.FontProperties())
    return frozenset(font_manager.get_font(path).get_charmap())
