"""How a table is set so that its answer stays in sight: judged from its text, without a script.

Widths are in letters, each as wide as a digit. A table that is wider than judged scrolls.
"""

import math
import re

from tichu_sim.reports.display import Column, Table, value_and_interval

# The letters in a line of a table, with the sizes in report.html.
_ON_A_PHONE, _ON_A_TABLET = 43, 72
_LONGEST_WORD = 12  # a longer one may be broken
_GAP = 0.8  # between two columns
_SMALL = 0.85  # an interval's letters, beside a value's
_JOINTS = re.compile(r"(?<=[a-z][._])(?=[a-z])|(?<=[a-z])(?=\()")
_UNBROKEN = re.compile(rf"[^\s-]{{{_LONGEST_WORD}}}(?=[^\s-]{{3}})")


def classes(table: Table) -> list[str]:
    roomy = sum(_width_on_one_line(column) + 1 for column in table.columns)
    answer = sum(_least_width(column) for column in table.columns if not column.is_detail)
    applies = {
        "wide": len(table.columns) > 3,
        # Intervals go below their values: on all screens, or on a phone only.
        "crowded": roomy > _ON_A_TABLET,
        "tight": roomy > _ON_A_PHONE,
        # On a phone, each row is a block.
        "stacked": answer > _ON_A_PHONE,
    }
    return [name for name in applies if applies[name]]


def stacked_width(column: Column) -> int:
    """Room for its figures, and for its title on about two lines."""
    intervals = (_SMALL * len(value_and_interval(cell)[1]) + _GAP for cell in column.cells)
    return math.ceil(max(_least_width(column), 0.6 * len(column.title) + _GAP, *intervals))


def breakable(text: str) -> list[str]:
    """A text, cut where a line may end within a long word such as `me.hand.has('Dog')`."""
    if all(len(word) <= _LONGEST_WORD for word in text.split()):
        return [text]
    parts = []
    for part in _JOINTS.split(text):
        cuts = [0, *(found.end() for found in _UNBROKEN.finditer(part))]
        parts += [part[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
    return parts


def _least_width(column: Column) -> float:
    """With each interval below its value, where a range may take two lines."""
    texts = (column.title, *(column.cells if column.is_text else ()))
    words = (word for text in texts for part in breakable(text) for word in part.split())
    widths: list[float] = [len(piece) for word in words for piece in re.split("(?<=-)", word)]
    for value, interval in _figures(column):
        widths += [len(value), *(_SMALL * len(line) for line in interval.rsplit(" ", 1))]
    return max(widths, default=0) + _GAP


def _width_on_one_line(column: Column) -> float:
    widths = [len(value) + 0.5 + _SMALL * len(rest) + _GAP for value, rest in _figures(column)]
    return max([_least_width(column), *widths])


def _figures(column: Column) -> list[tuple[str, str]]:
    return [] if column.is_text else list(map(value_and_interval, column.cells))
