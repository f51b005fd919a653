"""What a call study says."""

from collections.abc import Iterator
from functools import partial

from tichu_sim.reports.page import Block, Findings, Page, Picture, Section, Text, in_report
from tichu_sim.runs.result import status_alerts
from tichu_sim.studies.calls import figures, tables, wording
from tichu_sim.studies.calls.bands import BATCHES
from tichu_sim.studies.calls.summary import Summary
from tichu_sim.studies.log_reading import left_out_alert


def page(summary: Summary, title: str | None) -> Page:
    blocks: list[Block] = [
        Text(wording.overview(summary)),
        *status_alerts(summary),
        left_out_alert(summary["logs"]),
        *(_results(summary) if summary["deals"] else ()),
    ]
    title = title or f"When to call {wording.subject(summary)}"
    return Page(title, blocks, tables.flat_tables(summary), partial(figures.call_figures, summary))


def _results(summary: Summary) -> Iterator[Block]:
    logs = summary["logs"]
    if asked := summary["at_score"]:
        yield Findings(list(wording.at_score(asked, summary)))
    yield Section("A rule for the table", list(_rule(summary)), style="card")
    yield Findings(list(wording.findings(summary)))
    if summary["rule"]:
        yield tables.counts_table(summary)
    if summary["game_scores"]:
        yield in_report("What does the score change?", *_by_score(summary))
    if summary["rules"]:
        yield Section("How good is the rule?", [tables.rules_table(summary)])
    breakdowns = in_report("", tables.breakdowns_table(summary)) if summary["breakdowns"] else None
    groups: list[Block] = [Picture("groups"), tables.groups_table(summary), breakdowns]
    yield Section("Which hands make it?", groups)
    if summary["chances"]:
        boldness = Text(wording.sweep(summary)), Picture("sweep"), Picture("calibration")
        yield in_report("How bold should you be?", *boldness)
    people: list[Block] = [tables.logs_table(summary, logs) if logs else None]
    if found := summary["people_correlation"]:
        caution = (
            "People called only with the hands that they liked, so expect them to do better with "
            "the weak hands than a seat that is made to call."
        )
        people[:0] = (
            Text(wording.correlation(found)),
            in_report("", Text(caution), Picture("people")),
        )
    yield Section("And people?", people)
    yield in_report("Method", *map(Text, _method(summary)))


def _rule(summary: Summary) -> Iterator[Block]:
    rule = summary["rule"]
    yield tables.rule_table(rule) if rule else None
    yield Text(wording.rule(summary), "strong")
    if summary["at_score"]:
        yield Text("This rule ignores the score. The findings give the count for yours.")
    if close := wording.close_call(summary):
        yield Text(close)
    if rule and rule["points"].keys() & {"plays", "low_singles"}:
        sorting = (
            "Sort the hand into straights, stairs, full houses, triples, pairs and lone cards, "
            "with bombs kept whole, and no Ace in stairs or a full house. Each is one play."
        )
        yield Text(sorting, "note")
    if worked := list(wording.worked_hand(summary)):
        yield from (Text("A worked hand", "strong"), *map(Text, worked))


def _by_score(summary: Summary) -> Iterator[Block]:
    if not any(one["needed"] for one in summary["game_scores"]):
        yield Text("This study has too few deals to tell the chance that a call needs.")
    elif summary["rule"]:
        yield Text(
            "The rule wins the most points, but in the end only the game counts. Find your score "
            'and theirs, and call from the count there. "No" means that no count was found to be '
            "enough. A question mark means that the count may be far off."
        )
        yield Picture("call_from")
        counts = tables.score_table(summary, "call_from", "The count to call from")
        yield Section("The same as a table", [counts], style="folded")
    needed = tables.score_table(summary, "needed", "The chance that a call needs, in %")
    win = tables.score_table(summary, "win", "The chance to win the game, in %")
    chances: list[Block] = [Picture("needed"), needed, Picture("win"), win]
    yield Section("The chance that a call needs, and to win the game", chances, style="folded")


def _method(summary: Summary) -> Iterator[str]:
    yield (
        "One seat makes no call until the decision. There the deal is forked and played out twice, "
        "on the same cards and random streams: once with the call, which the others hear and react "
        f"to, and once without. {wording.not_calling(summary)} The gain is the change in the "
        "team's points minus its opponents'."
    )
    yield (
        "That seat is dealt Aces, the Dragon, the Phoenix and bombs more often than a shuffle "
        "would, and each deal is weighted back by its exact chance. All rates are those of a fair "
        "shuffle, and the intervals allow for the weights. Each interval holds on its own: among "
        "many, expect a few to miss."
    )
    yield (
        "A logistic fit to half of the deals gives each hand's chance. Its weights, rounded to "
        "small whole numbers, are the count. The rule, the thresholds and the calibration are "
        "judged on the other half. The other three seats go on calling as the "
        "strategy does."
    )
    later = " (a later Tichu in it does not mind the score either)" * summary["later_tichu"]
    yield (
        f"Games are finished by drawing from {summary['plain_deals']:,} ordinary deals of "
        "self-play, in which nobody minds the score. For the chance needed, the first deal is a "
        f"forked one, once called and once not{later}. That measures what the call adds to the "
        "chance of winning, for hands in each band of 10% of fitted chance; the figure is where a "
        f"parabola through the bands crosses zero. The intervals come from {BATCHES} independent "
        "batches of deals: they cover the luck of the sample, not these assumptions. The count "
        "to call from is the one from which hands make the call that often."
    )
    if summary["call"] == "grand":
        yield (
            "People's figures and the rule of thumb are from fabianvdW/tichu-essentials, an "
            "analysis of deals played on BrettspielWelt."
        )
