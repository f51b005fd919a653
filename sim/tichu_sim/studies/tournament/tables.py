"""A tournament's tables: flat ones for CSV files and DataFrames, and those that people read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import NOTHING, Column, Table, plus_minus
from tichu_sim.studies.tournament.ranking import (
    Record,
    by_rating,
    gauntlet_of,
    neighbours,
    ranked,
    ranked_pairings,
    shown_rating,
)
from tichu_sim.studies.tournament.summary import Summary

_FAULT = ("reason", "deal", "command")
_STANDING = ("place", "games_won", "games_lost")
_STRATEGY_ESTIMATES = (
    *("rating", "deal_win_rate", "game_win_rate", "tichu_rate", "tichu_success"),
    *("grand_rate", "grand_success", "double_win_rate"),
)
_PAIRING_FACTS = ("a", "b", "deals", "games", "capped_games", "better")
_PAIRING_ESTIMATES = (
    *("points_per_deal", "deal_win_rate", "game_win_rate", "deals_per_game", "swap_saving"),
)


CALL_TITLES = {
    "tichu_rate": "Tichu called",
    "tichu_success": "Tichu made",
    "grand_rate": "Grand called",
    "grand_success": "Grand made",
}


def ranking_table(summary: Summary) -> Table:
    strategies = ranked(summary)
    names = _names("Strategy", strategies, "name")
    ratings = Column("Rating", plus_minus(map(shown_rating, strategies), signed=True))
    rates = [
        _percents("Deals won", strategies, "deal_win_rate"),
        _percents("Double wins", strategies, "double_win_rate"),
    ]
    scale = summary["ratings"]
    note = f"Ratings are in {scale['scale']}; {scale['anchor']}. Rates are over all opponents."
    if summary["games"]:
        columns = [
            *(_counts("#", strategies, "place"), names),
            *(_counts("Won", strategies, "games_won"), _counts("Lost", strategies, "games_lost")),
            *(_percents("Games won", strategies, "game_win_rate"), ratings),
            *(replace(one, is_detail=True) for one in rates),
        ]
        first = gauntlet_of(summary)
        against = f" against {first}, which counts as 50% itself" if first else ""
        note = f"Ranked by the share of games won{against}. {note}"
    else:
        columns = [_counts("#", strategies, "rank"), names, ratings, *rates]
    if len(summary["pairings"]) > 1:
        clear = {two["higher"]: "yes" if two["told_apart"] else "no" for two in neighbours(summary)}
        cells = [clear.get(one["name"], NOTHING) for one in strategies]
        columns.append(Column("Clear of the next", cells, is_detail=True))
    return Table("Ranking", columns, note)


def calls_table(summary: Summary) -> Table:
    strategies = ranked(summary)
    rates = [_percents(title, strategies, key) for key, title in CALL_TITLES.items()]
    note = "Called: of the hands held. Made: of the calls."
    return Table("Calls", [_names("Strategy", strategies, "name"), *rates], note)


def pairings_table(summary: Summary) -> Table:
    pairings = ranked_pairings(summary)
    points = plus_minus((one["points_per_deal"] for one in pairings), signed=True)
    columns = [
        _names("Strategy", pairings, "a"),
        _names("Opponent", pairings, "b"),
        Column("Points per deal", points),
        *_win_rates(summary, pairings),
        *(replace(one, is_detail=True) for one in _details(summary, pairings)),
    ]
    halves = "Tied deals and capped games count" if summary["games"] else "A tied deal counts"
    note = f"Points are the strategy's score minus its opponent's. {halves} half."
    return Table("Pairings", columns, note)


def planning_tables(summary: Summary) -> list[Table]:
    """How many deals, and in a run of games how many games, a given difference needs."""
    note = (
        "What one pairing needs for its 95% interval to show a true difference of this size "
        "four times in five, if it is as noisy as the noisiest here."
    )
    tables = []
    for unit, needed, title, even, style in (
        ("games", summary["games_needed"], "Game win rate", 0.5, ".1%"),
        ("deals", summary["deals_needed"], "Points per deal", 0.0, "g"),
    ):
        if needed:
            sizes = Column(title, [format(even + row["difference"], style) for row in needed])
            counts = Column(f"{unit.title()}, about", [f"{row[unit]:,}" for row in needed])
            tables.append(Table(f"{unit.title()} needed", [sizes, counts], note))
    return tables


def _details(summary: Summary, pairings: Sequence[Record]) -> list[Column]:
    columns = [Column("Deals", [f"{one['deals']:,}" for one in pairings])]
    if summary["games"]:
        columns += [
            Column("Games", [f"{one['games']:,}" for one in pairings]),
            Column("Capped", [f"{one['capped_games']:,}" for one in pairings]),
            Column("Deals a game", plus_minus(one["deals_per_game"] for one in pairings)),
        ]
    return [*columns, _percents("Swapping saved", pairings, "swap_saving")]


def _win_rates(summary: Summary, records: Sequence[Record]) -> list[Column]:
    columns = [_percents("Deals won", records, "deal_win_rate")]
    if summary["games"]:
        columns.append(_percents("Games won", records, "game_win_rate"))
    return columns


def _names(title: str, records: Sequence[Record], key: str) -> Column:
    return Column(title, [record[key] for record in records], is_text=True)


def _counts(title: str, records: Sequence[Record], key: str) -> Column:
    return Column(title, [NOTHING if one[key] is None else f"{one[key]:,}" for one in records])


def _percents(title: str, records: Sequence[Record], key: str) -> Column:
    return Column(f"{title} %", plus_minus((record[key] for record in records), percent=True))


def tournament_tables(summary: Summary) -> dict[str, list[dict[str, Any]]]:
    """Rows by table name: `strategies`, by rating, `pairings` and `neighbours`."""
    return {
        "strategies": [
            flatten(strategy, _STRATEGY_ESTIMATES, ("name", "rank", "status", "deals"))
            | {f"fault_{key}": (strategy["fault"] or {}).get(key) for key in _FAULT}
            | {key: strategy[key] for key in _STANDING if summary["games"]}
            for strategy in by_rating(summary)
        ],
        "pairings": [
            flatten(one, _PAIRING_ESTIMATES, _PAIRING_FACTS) for one in summary["pairings"]
        ],
        "neighbours": [
            flatten(two, ["difference"], ("higher", "lower", "told_apart"))
            for two in summary["neighbours"]
        ],
    }
