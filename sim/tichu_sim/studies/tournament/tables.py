"""A tournament's summary as flat rows at full precision, for CSV files and DataFrames."""

from collections.abc import Mapping
from typing import Any

from tichu_sim.reports.csv_files import flatten
from tichu_sim.studies.tournament.standings import ranked
from tichu_sim.studies.tournament.summary import Summary

_FAULT = ("reason", "deal", "command")
_STRATEGY_ESTIMATES = (
    *("rating", "deal_win_rate", "game_win_rate", "tichu_rate", "tichu_success"),
    *("grand_rate", "grand_success", "double_win_rate"),
)
_PAIRING_FACTS = ("a", "b", "deals", "games", "capped_games", "better")
_PAIRING_ESTIMATES = (
    *("points_per_deal", "deal_win_rate", "game_win_rate", "deals_per_game", "swap_saving"),
)


def tournament_tables(summary: Summary) -> dict[str, list[dict[str, Any]]]:
    """Rows by table name: `strategies`, the best first, `pairings` and `neighbours`."""
    return {
        "strategies": [
            _pick(strategy, ("name", "rank", "status", "deals"))
            | flatten(strategy, _STRATEGY_ESTIMATES)
            | {f"fault_{key}": (strategy["fault"] or {}).get(key) for key in _FAULT}
            for strategy in ranked(summary, disqualified=True)
        ],
        "pairings": [
            _pick(pairing, _PAIRING_FACTS) | flatten(pairing, _PAIRING_ESTIMATES)
            for pairing in summary["pairings"]
        ],
        "neighbours": [
            _pick(two, ("higher", "lower", "told_apart")) | flatten(two, ["difference"])
            for two in summary["neighbours"]
        ],
    }


def _pick(record: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: record[key] for key in keys}
