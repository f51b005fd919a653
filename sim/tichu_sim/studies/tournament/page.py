"""What a tournament or a match says."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from tichu_sim.reports.display import percent, plus_minus, points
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
from tichu_sim.studies.tournament import tables
from tichu_sim.studies.tournament.figures import draw
from tichu_sim.studies.tournament.ranking import Record, neighbours, ranked, ranked_pairings
from tichu_sim.studies.tournament.summary import Neighbours, Summary, level
from tichu_sim.text import counted

PAIRINGS_PRINTED = 28  # a round robin of eight
_NAMED = 3  # of the things of one sort, in the findings


def page(summary: Summary, title: str, notable: Sequence[Sequence[Link]] = ()) -> Page:
    blocks: list[Block] = [Text(overview(summary)), *status_alerts(summary)]
    for one in summary["strategies"]:
        if fault := one["fault"]:
            sentence = disqualification(one["name"], fault)
            blocks.append(fault_alert(f"{sentence} Its pairings are left out.", fault))
    blocks += _results(summary, notable) if summary["deals"] else []
    title += "" if summary["complete"] else " (not finished)"
    return Page(title, blocks, tables.tournament_tables(summary), partial(draw, summary))


def _results(summary: Summary, notable: Sequence[Sequence[Link]]) -> list[Block]:
    count, table = len(summary["pairings"]), tables.pairings_table(summary)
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
        Findings(findings(summary)),
        Section("Ranking", [tables.ranking_table(summary), Picture("ratings")]),
        Section("Pairings", [Picture("head_to_head"), Picture("points_per_deal"), *pairings]),
        Section("Calls", [tables.calls_table(summary), Picture("calls")]),
        in_report("", *tables.planning_tables(summary)),
        in_report("Notable deals", Text(swings), Links(notable)) if notable else None,
        in_report("Method", Text(method)),
    ]


def overview(summary: Summary) -> str:
    if not summary["deals"]:
        return "No pairing has results."
    games = f" in {counted(summary['games'], 'game')}" if summary["games"] else ""
    return (
        f"{counted(summary['deals'], 'deal')}{games}, "
        f"{counted(len(summary['pairings']), 'pairing')}. ± or a range marks a {level(summary)}."
    )


def findings(summary: Summary) -> list[str]:
    parts = (_verdict, _leader, _groups, _neighbours, _indirect_leads, _cycles, _games, _swapping)
    return [sentence for part in parts for sentence in part(summary)]


def _verdict(summary: Summary) -> Iterator[str]:
    """Of a single pairing, who is better. Of several, the tables say it best."""
    if len(summary["pairings"]) != 1 or not summary["deals"]:
        return
    (pairing,) = ranked_pairings(summary)
    a, b, better = pairing["a"], pairing["b"], pairing["better"]
    result = f"{a} {_result(pairing)}"
    if summary["match"] and summary["match"]["tolerance"]:
        yield _tolerated(summary["match"], summary["pairings"][0])
    elif better is None:
        yield f"{a} and {b} cannot be told apart: {result}."
    else:
        yield f"{better} is better than {b if better == a else a}: {result}."
    if summary["match"]:
        yield {
            "precision_reached": "The match stopped at the precision asked for.",
            "undecided": "The match ended before its sequential test had decided. "
            "Run it again with more deals or games.",
        }.get(summary["match"]["verdict"], "The match stopped as soon as that was clear.")


def _tolerated(match: Record, pairing: Record) -> str:
    """Of a match that asks whether its first strategy is no worse than its second."""
    a, b, tolerance = pairing["a"], pairing["b"], match["tolerance"]
    if pairing["games"]:
        claim = f"{100 * (0.5 - tolerance):g}% of its games against {b}"
        passes, fails = f"{a} wins over {claim}", f"{a} wins under {claim}"
        result = f"it wins {percent(pairing['game_win_rate'])}"
    else:
        claim = f"worse than {b} by more than {tolerance:g} point{'s' * (tolerance != 1)} per deal"
        passes, fails = f"{a} is not {claim}", f"{a} is {claim}"
        result = f"it scores {points(pairing['points_per_deal'])}"
    said = {"a_no_worse": passes, "a_worse": fails}.get(match["verdict"])
    return f"{said or f'It is too close to tell whether {fails}'}: {result}."


def _result(pairing: Record) -> str:
    if pairing["games"]:
        return f"wins {percent(pairing['game_win_rate'])} of the games"
    return f"scores {points(pairing['points_per_deal'])} points per deal"


def _gap(summary: Summary, two: Neighbours) -> str:
    [gap] = plus_minus([two["difference"]], percent=bool(summary["games"]), signed=True)
    return gap


def _leader(summary: Summary) -> Iterator[str]:
    if len(summary["pairings"]) < 2 or not neighbours(summary):
        return
    top = neighbours(summary)[0]
    first, second, lead = top["higher"], top["lower"], _gap(summary, top).removeprefix("+")
    is_linked = len(summary["ratings"]["groups"]) == 1
    if summary["games"]:
        leader = ranked(summary)[0]
        if leader["place"] != ranked(summary)[1]["place"]:
            record = f"{counted(leader['games_won'], 'game')} won and {leader['games_lost']:,} lost"
            clear = f": {lead} percentage points above {second}" * top["told_apart"]
            yield f"{first} is first, with {record}{clear}."
        if is_linked and (by_points := summary["neighbours"][0]["higher"]) != first:
            yield f"By points per deal, {by_points} is rated highest."
    elif is_linked and top["told_apart"]:
        yield f"{first} is rated highest, {lead} points per deal above {second}."


def _some(items: Sequence[str], between: str = ", ") -> str:
    """So few that a sentence stays a sentence."""
    more = f"{between}and {len(items) - _NAMED} more" * (len(items) > _NAMED)
    return between.join(items[:_NAMED]) + more


def _groups(summary: Summary) -> Iterator[str]:
    groups = summary["ratings"]["groups"]
    if len(groups) > 1:
        listed = _some([_some(group) for group in groups], "; ")
        yield f"No pairing links these groups, so ratings compare only within each: {listed}."
    if unrated := [one["name"] for one in ranked(summary) if one["rating"] is None]:
        yield f"Too few deals against others for a rating: {_some(unrated)}."


def _neighbours(summary: Summary) -> Iterator[str]:
    if len(summary["pairings"]) < 2 or not (steps := neighbours(summary)):
        return
    close = [two for two in steps if not two["told_apart"]]
    unit = " percentage points" * bool(summary["games"])
    named = [f"{two['higher']} and {two['lower']} ({_gap(summary, two)}{unit})" for two in close]
    if len(close) > _NAMED:
        yield (
            f"{len(close)} of the {len(steps)} steps in the ranking are too close to tell, the "
            f"first of them between {named[0]}. The report's ranking marks them all."
        )
    elif close:
        yield f"Neighbours in the ranking that cannot be told apart: {'; '.join(named)}."
    else:
        yield f"Every strategy is {'ranked' if unit else 'rated'} clearly above the next."


def _indirect_leads(summary: Summary) -> Iterator[str]:
    """A clear lead in the ranking may come wholly from beating a weak strategy by more."""
    apart = {(two["higher"], two["lower"]) for two in neighbours(summary) if two["told_apart"]}
    pairings = ranked_pairings(summary) if len(summary["pairings"]) > 1 else []
    leads = (one for one in pairings if (one["a"], one["b"]) in apart and one["deals"])
    for one in islice((one for one in leads if one["better"] != one["a"]), _NAMED):
        yield (
            f"{one['a']} is {'ranked' if summary['games'] else 'rated'} above {one['b']} by all "
            f"their results, but their own pairing does not settle it: there it {_result(one)}."
        )


def _cycles(summary: Summary) -> Iterator[str]:
    cycles = summary["cycles"]
    for cycle in cycles[:_NAMED]:
        yield f"A cycle, which no ranking can show: {' beats '.join([*cycle, cycle[0]])}."
    if len(cycles) > _NAMED:
        yield f"summary.json lists {counted(len(cycles) - _NAMED, 'more cycle')}."


def _games(summary: Summary) -> Iterator[str]:
    if not summary["games"]:
        return
    capped = f"{summary['capped_games']:,} of {counted(summary['games'], 'game')}"
    halves = ", and count half" if summary["capped_games"] else ""
    yield f"{capped} reached the cap on deals{halves}."
    if lengths := _extremes(summary, "deals_per_game"):
        spelled = " to ".join(plus_minus(one["deals_per_game"] for one in lengths))
        yield f"A game took {spelled} deals on average{', by pairing' * (len(lengths) > 1)}."


def _swapping(summary: Summary) -> Iterator[str]:
    if savings := _extremes(summary, "swap_saving"):
        spelled = " to ".join(percent(one["swap_saving"]) for one in savings)
        start = "Depending on the pairing, swapping" if len(savings) > 1 else "Swapping"
        unit = "games" if summary["games"] else "deals"
        yield f"{start} the cards saved {spelled} of the {unit} that fresh cards would need."


def _extremes(summary: Summary, key: str) -> list[Record]:
    """The pairings with the least and the most of something; just one if there is just one."""
    having: list[Record] = [pairing for pairing in summary["pairings"] if pairing.get(key)]
    having.sort(key=lambda pairing: pairing[key]["value"])
    return having[:1] + having[1:][-1:]
