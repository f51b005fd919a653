"""The rule as a player uses it: for every count, at a score, and on one hand."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.notation import format_cards
from tichu_sim.reports.display import Interval
from tichu_sim.studies.calls.design import Columns
from tichu_sim.studies.calls.table_rule import TableRule
from tichu_sim.toolkit.planner import plan_hand

_COUNTS_EACH_WAY = 6
_FEWEST_AT_AN_END = 200  # hands; the rarest counts are pooled until there are so many
_DEALS_SEARCHED = 4000  # for a worked hand
_ENOUGH_TERMS = 4


def count_ranges(
    counts: NDArray[np.int64], hands: NDArray[Any], threshold: int
) -> list[tuple[int | None, int | None]]:
    """Ranges that hold each whole number once, and part at the threshold. None is an open end."""
    starts = {
        int(count)
        for count in np.unique(counts)
        if abs(count - threshold) <= _COUNTS_EACH_WAY
        and min(hands[counts < count].sum(), hands[counts >= count].sum()) >= _FEWEST_AT_AN_END
    }
    lowest = sorted(starts | {threshold})
    return list(zip([None, *lowest], [*(one - 1 for one in lowest), None], strict=True))


def call_from(
    counts: Sequence[Mapping[str, Any]], needed: Interval | None
) -> dict[str, int | None]:
    """The count from which hands have the chance needed, and how far it may be off.

    None is a count beyond all that were dealt, unless the chance needed is unknown.
    """

    def least(chance: float, part: str) -> int | None:
        # Summed from the top, so that the luck of one rare count does not decide.
        best_first = counts[::-1]
        spare = np.cumsum([c["share"]["value"] * (c["success"][part] - chance) for c in best_first])
        return best_first[int(spare.argmax())]["count"] if spare.max(initial=0) > 0 else None

    if needed is None:
        return dict.fromkeys(("call_from", "call_from_low", "call_from_high"))
    return {
        # A value of 0 says only that every chance which was measured is enough.
        "call_from": least(needed["value"] or needed["high"], "value"),
        "call_from_low": least(needed["low"], "high"),
        "call_from_high": least(needed["high"], "low"),
    }


def worked_hand(chunks: Iterable[Columns], rule: TableRule) -> dict[str, Any] | None:
    """An early hand that just calls, and shows several lines of the rule. Nobody has called."""
    candidates = []
    for rows in chunks:
        is_early, counts = rows["deal"] < _DEALS_SEARCHED, rule.count(rows)
        for at in np.flatnonzero(is_early & rule.calls(rows) & (rows["opponent_called"] == 0)):
            holds = {name: int(rows[name][at]) for name in rule.points if rows[name][at]}
            order = (
                rows["bomb"][at],
                counts[at] > rule.threshold + 1,
                -min(len(holds), _ENOUGH_TERMS),
            )
            candidates.append((order, int(rows["hand"][at]), holds, int(counts[at])))
        if not is_early.all():
            break
    if not candidates:
        return None
    _, hand, holds, count = min(candidates, key=lambda one: one[0])
    plays = _sorted_into_plays(hand) if holds.keys() & {"plays", "low_singles"} else []
    return {"hand": format_cards(hand), "holds": holds, "count": count, "sorted": plays}


def _sorted_into_plays(hand: int) -> list[dict[str, Any]]:
    plan = plan_hand(hand)
    kinds = {
        "bombs": (plan.bombs, plan.bomb_count),
        "straights and stairs": (plan.runs, plan.run_count),
        "triples and full houses": (plan.triples | plan.riders, plan.triples.bit_count() // 3),
        "pairs": (plan.pairs, plan.pairs.bit_count() // 2),
        "lone cards": (plan.singles, plan.singles.bit_count()),
    }
    return [
        {"kind": kind, "cards": format_cards(cards), "plays": plays}
        for kind, (cards, plays) in kinds.items()
        if cards
    ]
