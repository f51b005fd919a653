"""The estimates of playouts as people read them. An exact one has no ±."""

from collections.abc import Iterable

from tichu_sim.reports import display
from tichu_sim.reports.display import Interval
from tichu_sim.studies.playouts.comparing import BY_POINTS

MOST_ROWS_DRAWN, LONGEST_LABEL = 25, 64  # in a figure of choices


def is_exact(estimate: Interval) -> bool:
    return estimate["low"] == estimate["high"]


def cells(
    estimates: Iterable[Interval | None], *, percent: bool = False, signed: bool = False
) -> list[str]:
    """As `display.plus_minus`."""
    given, scale, sign = list(estimates), 100 if percent else 1, "+" * signed
    sampled = (one if one and not is_exact(one) else None for one in given)
    return [
        f"{scale * one['value']:{sign}z.1f}" if one and is_exact(one) else cell
        for one, cell in zip(
            given, display.plus_minus(sampled, percent=percent, signed=signed), strict=True
        )
    ]


def amount(estimate: Interval, measure: str) -> str:
    """A difference."""
    if measure == BY_POINTS.name:
        return f"{cells([estimate])[0]} points"
    number = cells([estimate], percent=True)[0]
    return f"{number} percentage points of the chance to win the game"


def chance(estimate: Interval) -> str:
    return f"{estimate['value']:.1%}" if is_exact(estimate) else display.percent(estimate)
