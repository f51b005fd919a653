"""What a tournament or a match says."""

from collections.abc import Sequence
from functools import partial

from tichu_sim.reports.page import (
    Block,
    Findings,
    Link,
    Links,
    Page,
    Picture,
    Section,
    Text,
    in_report,
    in_terminal,
)
from tichu_sim.runs.faults import disqualification
from tichu_sim.runs.result import fault_alert, status_alerts
from tichu_sim.studies.tournament import findings, standings
from tichu_sim.studies.tournament.figures import draw
from tichu_sim.studies.tournament.summary import Summary
from tichu_sim.studies.tournament.tables import tournament_tables

PAIRINGS_PRINTED = 28  # a round robin of eight


def page(summary: Summary, title: str, notable: Sequence[Sequence[Link]] = ()) -> Page:
    blocks: list[Block] = [Text(findings.overview(summary)), *status_alerts(summary)]
    for one in summary["strategies"]:
        if fault := one["fault"]:
            sentence = disqualification(one["name"], fault)
            blocks.append(fault_alert(f"{sentence} Its pairings are left out.", fault))
    blocks += _results(summary, notable) if summary["deals"] else []
    title += "" if summary["complete"] else " (not finished)"
    return Page(title, blocks, tournament_tables(summary), partial(draw, summary))


def _results(summary: Summary, notable: Sequence[Sequence[Link]]) -> list[Block]:
    count, table = len(summary["pairings"]), standings.pairings_table(summary)
    elsewhere = in_terminal(Text(f"The report lists all {count:,} pairings."))
    pairings = [table] if count <= PAIRINGS_PRINTED else [in_report("", table), elsewhere]
    swings = (
        "The largest swings between the two seatings: the same cards, in the other team's hands."
    )
    method = (
        f"Every {'game' if summary['games'] else 'deal'} is played twice, with the teams' cards "
        "swapped, and that pair is the unit of every interval. All pairings play the same cards; "
        "the intervals of ratings and of pooled rates allow for that. The difference of two "
        "ratings predicts the points per deal between the two strategies. Each interval holds on "
        "its own: among many, expect a few to miss."
    )
    if summary["match"]:
        method += (
            " The intervals are wider than ordinary ones, so that they hold although the results "
            "decided when to stop."
        )
    return [
        Findings(findings.findings(summary)),
        Section("Ranking", [standings.ranking_table(summary), Picture("ratings")]),
        Section("Pairings", [Picture("head_to_head"), Picture("points_per_deal"), *pairings]),
        Section("Calls", [standings.calls_table(summary), Picture("calls")]),
        in_report("", *standings.planning_tables(summary)),
        in_report("Notable deals", Text(swings), Links(notable)) if notable else None,
        in_report("Method", Text(method)),
    ]
