"""Which of a review's measured costs are mistakes, and the tables that list them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from tichu_sim.reports import style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Table, plus_minus
from tichu_sim.reports.page import Alert, Block, Figures, Findings, Page, Picture, Section, Text
from tichu_sim.runs.result import Status, status_alerts
from tichu_sim.stats.estimates import ALPHA, to_json
from tichu_sim.studies.analyze.page import LONGEST_LABEL, MOST_ROWS_DRAWN
from tichu_sim.studies.playouts.comparing import BY_POINTS, Mean
from tichu_sim.studies.review.settings import ReviewSettings
from tichu_sim.text import counted

LEAST_COST = 5  # points; what costs less is not worth a player's thought, however sure it is
LISTED = 5  # for each player
_PLAIN = ("deal", "move", "seat", "player", "decision", "hand", "on", "played", "alternative")
COLUMNS = (*_PLAIN, "mistake", "cost", "cost_low", "cost_high")


class Summary(Status):
    """docs/analysis.md describes each key."""

    players: list[dict[str, Any]]
    comparisons: int
    decisions: list[dict[str, Any]]
    log: str
    skipped: list[dict[str, Any]]
    strategy: str
    deals: int
    seed: int


def summarize(
    judged: Sequence[Mapping[str, Any]],
    settings: ReviewSettings,
    status: Status,
    log: str,
    skipped: list[dict[str, Any]],
) -> Summary:
    """Each cost comes from layouts that had no part in picking it, so Bonferroni's bound holds."""
    comparisons = sum(row["cost"] is not None for row in judged)
    decisions = []
    for row in judged:
        cost = row["cost"] and Mean(**row["cost"]).estimate(BY_POINTS, ALPHA / comparisons)
        is_mistake = cost is not None and cost.low > 0 and cost.value >= LEAST_COST
        decisions.append({**row, "cost": to_json(cost), "mistake": is_mistake})
    players = []
    for name in dict.fromkeys(row["player"] for row in sorted(judged, key=lambda row: row["seat"])):
        own = [row for row in decisions if row["player"] == name]
        mistakes = sorted((r for r in own if r["mistake"]), key=lambda r: -r["cost"]["value"])
        counts = {"name": name, "decisions": len(own), "mistakes": len(mistakes)}
        players.append(counts | {"costliest": mistakes[:LISTED]})
    return {
        **status,
        "players": players,
        "comparisons": comparisons,
        "decisions": decisions,
        "log": log,
        "skipped": skipped,
        "strategy": settings.strategy.label,
        "deals": settings.deals,
        "seed": settings.seed,
    }


def flat_rows(summary: Summary) -> list[dict[str, Any]]:
    return [flatten(row, ["cost"], (*_PLAIN, "mistake")) for row in summary["decisions"]]


def page(summary: Summary) -> Page:
    players, strategy = summary["players"], summary["strategy"]
    deals = len({row["deal"] for row in summary["decisions"]})
    decisions = counted(len(summary["decisions"]), "decision")
    skipped = [f"Deal {one['deal']} was left out: {one['reason']}" for one in summary["skipped"]]
    method = (
        f"In {summary['comparisons']:,} of the {decisions} an alternative looked better "
        f"at first, and its gain was measured on {summary['deals']:,} fresh layouts of the cards "
        "that the player could not see. The intervals of these costs are wide enough to hold all "
        "together with a chance of 95%. A cost is in points of the deal, whatever the game's "
        f"score. A choice that is only good with better play than {strategy}'s afterwards counts "
        "as a mistake too."
    )
    faultless = [
        f"{one['name']}: no mistake was confirmed in {counted(one['decisions'], 'decision')}."
        for one in players
        if not one["mistakes"]
    ]
    blocks: list[Block] = [
        Text(
            f"{summary['log']}: {decisions} in {counted(deals, 'deal')}, judged by playing on with "
            f"{strategy} in all seats."
        ),
        *map(Alert, skipped),
        *status_alerts(summary),
        Findings(faultless),
        Picture("mistakes"),
        *(_table(one) for one in players if one["mistakes"]),
        Section("Method", [Text(method, "note")]),
    ]
    rows = {"decisions": flat_rows(summary)}
    return Page(f"Review of {summary['log']}", blocks, rows, partial(draw, summary))


def draw(summary: Summary) -> Figures:
    rows = [row for player in summary["players"] for row in player["costliest"]][:MOST_ROWS_DRAWN]
    if not rows:
        return {"mistakes": None}
    labels = (f"{r['player']}, deal {r['deal']}, move {r['move']}: {r['played']}" for r in rows)
    figure = style.ladder(
        "Each player's costliest mistakes",
        f"Judged with {summary['strategy']}. The intervals hold together with a chance of 95%.",
        style.plot_labels(labels, LONGEST_LABEL),
        [row["cost"] for row in rows],
        "Points lost",
    )
    return {"mistakes": figure}


def _table(player: Mapping[str, Any]) -> Table:
    rows = player["costliest"]
    played = [row["played"] + (f" on {row['on']}" if _follows(row) else "") for row in rows]
    return Table(
        f"{player['name']}: {counted(player['mistakes'], 'mistake')} in "
        f"{counted(player['decisions'], 'decision')}",
        [
            *(Column(key, [str(row[key]) for row in rows]) for key in ("deal", "move", "seat")),
            Column("decision", [row["decision"] for row in rows], is_text=True),
            Column("played", played, is_text=True),
            Column("better", [row["alternative"] for row in rows], is_text=True),
            Column("cost", plus_minus(row["cost"] for row in rows)),
        ],
        " ".join(_notes(player)),
    )


def _notes(player: Mapping[str, Any]) -> Iterator[str]:
    listed = player["costliest"]
    kinds = {row["decision"] for row in listed}
    if player["mistakes"] > len(listed):
        yield f"The {len(listed)} costliest. tables/decisions.csv has all, with the hands."
    if "exchange" in kinds:
        yield "Gifts go to the next seat, the partner and the previous seat."
    if "bomb" in kinds:
        yield "A bomb's chance came just before that move: analyze it with --decide bomb."


def _follows(row: Mapping[str, Any]) -> bool:
    return bool(row["on"]) and row["decision"] in ("play", "bomb")
