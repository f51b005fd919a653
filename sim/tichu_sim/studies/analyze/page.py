"""What an analysis says."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.notation import RANK_LETTERS
from tichu_sim.reports import display, style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Interval, Table
from tichu_sim.reports.page import (
    Block,
    Fans,
    Figures,
    Findings,
    Page,
    Picture,
    Rows,
    Section,
    Text,
    in_terminal,
)
from tichu_sim.runs.result import status_alerts
from tichu_sim.studies.analyze.advice import second_ranking
from tichu_sim.studies.analyze.ranking import CLOSE_POINTS, ESTIMATES
from tichu_sim.studies.analyze.summary import Summary
from tichu_sim.studies.playouts.positions import CARD_KEY, cards_in, in_cards, in_words
from tichu_sim.studies.playouts.questions import SEAT_NAMES
from tichu_sim.studies.playouts.wording import LONGEST_LABEL, MOST_ROWS_DRAWN, cells, chance
from tichu_sim.text import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLAIN = ("choice", "verdict", "played", "deals")
_TELLING = ("Dragon", "Phoenix", "Dog", "A", "K")  # the cards shown where there are too many
_MOST_CARDS_SHOWN = 12
_NOTABLE_CHANCE = 0.03
_FITS = {
    "strategy": "holds cards on which {strategy} would call too",
    "high_cards": "holds one of its strongest possible hands, for {strategy} would hardly call",
    "none": "holds any cards: too few layouts fit all the calls",
}


def page(summary: Summary) -> Page:
    position = summary["position"]
    blocks: list[Block] = [
        Text(position["origin"]) if position["origin"] else None,
        in_terminal(*map(Text, in_words(position))),
        *status_alerts(summary),
        Findings([summary["advice"], *_details(summary)]),
        Fans(list(in_cards(position, {}))),
        *_tables(summary),
        _beliefs(summary),
        Picture("choices"),
        Picture("exchanges"),
        Section("Method", [Text(" ".join(_method(summary)), "note")]),
    ]
    rows = {"choices": flat_rows(summary["choices"]), "exchanges": flat_rows(summary["exchanges"])}
    return Page("Analysis", blocks, rows, partial(draw, summary))


def draw(summary: Summary) -> Figures:
    return {
        "choices": _figure(summary, "choices", summary["choices"]),
        "exchanges": _figure(summary, "exchanges", summary["exchanges"]),
    }


def _figure(summary: Summary, what: str, ranked: Rows) -> "Figure | None":
    if not (rows := ranked[:MOST_ROWS_DRAWN]):
        return None
    is_game = summary["measure"] == "game_win"
    how = "exact" if summary["exact"] else "paired 95% intervals"
    return style.ladder(
        f"The best {what}" if len(rows) < len(ranked) else f"The {what}, ranked",
        f"{summary['position']['hand']}. Played on by {summary['strategy']}; {how}.",
        style.plot_labels(_names(rows), LONGEST_LABEL),
        [row[_behind(summary, what)] or display.ZERO for row in rows],
        f"{'Percentage points of the game' if is_game else 'Points'} behind the best",
        scale=100 if is_game else 1,
    )


def _names(rows: Rows) -> list[str]:
    return [row["choice"] + " (played)" * row["played"] for row in rows]


def flat_rows(rows: Rows) -> Rows:
    return [flatten(row, ESTIMATES, PLAIN) for row in rows]


def _details(summary: Summary) -> Iterator[str]:
    own, second = summary["success"], summary["second"]
    if summary["gain"] and len(summary["choices"]) > 2:
        yield "What the call gains or loses is counted against never calling in this deal."
    other = second["success"] if second else None
    if own and second and other and _lie_apart(own, other):
        yield (
            f"Chance of making the call: {chance(own)} if all play like {summary['strategy']}, "
            f"but {chance(other)} if all play like {second['strategy']}. Who plays matters more "
            "than the ± shows."
        )
    elif own:
        also = f" ({second['strategy']}: {chance(other)})" if second and other else ""
        yield f"Chance of making the call: {chance(own)}{also}."
    if summary["game_gain"] and (gain := summary["gain"]):
        [points] = cells([gain], signed=True)
        yield f"In this deal's points, the call is worth {points} to {summary['strategy']}."
    if summary["choices"] and (exchanges := summary["exchanges"]):
        words = f"The exchange that did best: {exchanges[0]['choice']} (next / partner / previous)."
        if close := sum(row["verdict"] == "close" for row in exchanges):
            words += f" It is not clearly better than {counted(close, 'other')}."
        if second:
            name, measure = second["strategy"], summary["measure"]
            words += f" {second_ranking(exchanges, second['exchanges'], name, measure)[1]}"
        yield words


def _lie_apart(one: Interval, other: Interval) -> bool:
    gap = abs(one["value"] - other["value"])
    return gap > max(display.reach(one) + display.reach(other), _NOTABLE_CHANCE)


def _tables(summary: Summary) -> Iterator[Table]:
    if summary["choices"]:
        yield _table(summary, "choices", "Choices", "choice")
    if summary["exchanges"]:
        title = f"The best exchanges, on {summary['exchanges'][0]['deals']:,} layouts"
        title += ", if you have not called" if summary["choices"] else ""
        yield _table(summary, "exchanges", title, "next / partner / previous")


def _behind(summary: Mapping[str, Any], what: str) -> str:
    """The key of the interval that the verdict rests on. A call's is the advice, not its rows'."""
    return f"{summary['measure']}_behind" if what == "choices" and summary["gain"] else "behind"


def _table(summary: Mapping[str, Any], what: str, title: str, heading: str) -> Table:
    rows, second, key = summary[what], summary["second"], _behind(summary, what)
    is_game = summary["measure"] == "game_win"

    def judged(name: str, rows: Rows) -> Iterator[Column]:
        yield Column(name, cells((row[key] for row in rows), percent=is_game))
        if key == "behind":
            yield Column("", [row["verdict"] for row in rows], is_text=True)

    columns = [Column(heading, _names(rows), is_text=True)]
    columns += judged("behind best", rows)
    if second:
        by_choice = {row["choice"]: row for row in second[what]}
        columns += judged(second["strategy"], [by_choice[row["choice"]] for row in rows])
    has_room = not (second and is_game and key == "behind")
    if is_game:
        columns.append(Column("game won %", cells((r["game_win"] for r in rows), percent=True)))
    points = cells((row["points"] for row in rows), signed=True)
    columns.append(Column("points", points, is_detail=not has_room))
    unit = "percentage points of the game" if is_game else "points"
    note = (
        f", if all play like {summary['strategy']}, and like {second['strategy']}" if second else ""
    )
    return Table(title, columns, f"Behind the best in {unit}{note}.")


def _beliefs(summary: Summary) -> Table | None:
    """Cards of one rank share a row if they have the same chances."""
    beliefs, position = summary["beliefs"], summary["position"]
    if not beliefs or not (position["origin"] or position["calls"]):
        return None
    telling = (*_TELLING, RANK_LETTERS[position["wish"] - 2] if position["wish"] else "")
    rows: dict[tuple[str, ...], list[str]] = {}
    has_suits = _has_suits(position)
    for card, chances in reversed(beliefs.items()):
        rank = card if len(card) > 2 else card[0]
        if len(beliefs) <= _MOST_CARDS_SHOWN or rank in telling:
            alike = rows.setdefault((rank, *map(_share, chances.values())), [])
            alike.insert(0, card if has_suits else rank)
    seats = enumerate(SEAT_NAMES[1:], 1)
    columns = [Column("card", [" ".join(cards) for cards in rows.values()], is_text=True)]
    columns += [Column(name, [key[step] for key in rows]) for step, name in seats]
    return Table("Who probably holds each card, in %", columns) if rows else None


def _has_suits(position: Mapping[str, Any]) -> bool:
    """Those of a hand typed without any are made up, and so are those that it leaves over."""
    return cards_in(position["hand"]) == position["hand"].split()


def _share(chance: float) -> str:
    if chance in (0, 1):
        return "100" if chance else display.NOTHING
    return "<1" if chance < 0.01 else ">99" if chance > 0.99 else f"{100 * chance:.0f}"


def _method(summary: Summary) -> Iterator[str]:
    strategy, position = summary["strategy"], summary["position"]
    if not summary["complete"]:
        yield f"{strategy} is to play all seats on layouts of the hidden cards."
        return
    layouts = counted(summary["deals"], "layout")
    if summary["exact"]:
        yield f"The hidden cards allow {layouts}, and {strategy} played all seats on each."
        yield "Once two seats were left, a solver played for both wherever it could see to the end."
        yield "No luck is left in the figures, but they rest on that play."
        yield f"A choice is close if it is under {CLOSE_POINTS} points behind."
    else:
        yield f"{strategy} played all seats on {layouts} of the hidden cards."
        yield "An interval holds with a chance of 95%, and covers only the luck of the layouts."
    if summary["beliefs"]:
        yield "Layouts count by how well they fit the exchange, calls, plays and passes."
    yield "Points are your team's minus the other's."
    if position["score"]:
        yield f"The rest of the game is drawn from {strategy}'s ordinary deals."
    for call in position["calls"]:
        if call["seat"] != "me" and call["fit"] in _FITS:
            yield f"In every layout, {call['seat']} {_FITS[call['fit']].format(strategy=strategy)}."
    if _has_suits(position):
        yield CARD_KEY
    if position["unclaimed_points"]:
        yield f"Earlier tricks with {position['unclaimed_points']} points count for nobody."
