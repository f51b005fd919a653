"""What a review says."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from tichu_sim.engine.state import SEATS
from tichu_sim.reports import display, style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import Column, Table
from tichu_sim.reports.page import (
    Alert,
    Block,
    Fan,
    Fans,
    Figures,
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
from tichu_sim.runs.result import status_alerts
from tichu_sim.studies.playouts.positions import CARD_KEY, cards_in, in_cards
from tichu_sim.studies.playouts.questions import SEAT_NAMES
from tichu_sim.studies.playouts.wording import LONGEST_LABEL, MOST_ROWS_DRAWN, cells
from tichu_sim.studies.review.deal_pages import path_of
from tichu_sim.studies.review.summary import LISTED, Row, Summary, accusation, gravity
from tichu_sim.studies.review.wording import findings, judgement, on_what, short_cost, where
from tichu_sim.text import counted

_PLAIN = ("deal", "move", "seat", "player", "decision", "hand", "on", "played", "alternative")
_VERDICTS, _COSTS = ("mistake", "disputed"), ("cost", "game_cost", "second_cost")
_COST_COLUMNS = flatten(dict.fromkeys(_COSTS), _COSTS)
DTYPES = dict.fromkeys(_VERDICTS, "bool") | dict.fromkeys(_COST_COLUMNS, "float64")
COLUMNS = (*_PLAIN, *DTYPES)


def flat_rows(summary: Summary) -> list[dict[str, Any]]:
    return [
        flatten(
            row | {"second_cost": row["second"] and row["second"]["cost"]},
            _COSTS,
            (*_PLAIN, *_VERDICTS),
        )
        for row in summary["decisions"]
    ]


def page(summary: Summary) -> Page:
    skipped = [f"Deal {one['deal']} was left out: {one['reason']}" for one in summary["skipped"]]
    flagged = sorted((r for r in summary["decisions"] if r["position"]), key=gravity, reverse=True)
    links = [Link(f"{deal['deal']}", path_of(deal["deal"])) for deal in summary["scores"]]
    sentence = [part for link in links for part in (Link(" ", None), link)]
    blocks: list[Block] = [
        *map(Alert, skipped),
        *status_alerts(summary),
        Findings(list(findings(summary))),
        Text(CARD_KEY, "note") if flagged else None,
        _luck_and_skill(summary),
        *(_mistakes(player, flagged, summary) for player in summary["players"]),
        _disputes([row for row in flagged if row["disputed"]], summary),
        Picture("mistakes"),
        in_report("Deal by deal", _scores(summary), Links([[Link("See deal", None), *sentence]])),
        Section("Method", [Text(text, "note") for text in _method(summary)]),
    ]
    rows = {"decisions": flat_rows(summary)}
    return Page(f"Review of {summary['log']}", blocks, rows, partial(draw, summary))


def draw(summary: Summary) -> Figures:
    costliest = (row for player in summary["players"] for row in player["costliest"])
    if not (rows := [row for row in costliest if not row["game_cost"]][:MOST_ROWS_DRAWN]):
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


def _luck_and_skill(summary: Summary) -> Table | None:
    teams = summary["teams"]
    if not teams or not teams[0]["luck"]:
        return None
    columns = [
        Column("team", [team["name"] for team in teams], is_text=True),
        Column("points", [f"{team['points']:+}" for team in teams]),
        *(Column(key, cells((t[key] for t in teams), signed=True)) for key in ("skill", "luck")),
    ]
    if summary["second"]:
        luck = cells((team["second"]["luck"] for team in teams), signed=True)
        columns.append(Column(f"luck by {summary['second']}", luck))
    note = (
        f"Skill is what a team's decisions gained over {summary['strategy']}'s in its place. Luck "
        "is what neither team's skill accounts for: the cards, and how they lay."
    )
    return Table("Luck and skill", columns, note)


def _scores(summary: Summary) -> Table:
    scores = summary["scores"]

    def both(key: str) -> list[str]:
        return ["{} to {}".format(*one[key]) if one[key] else display.NOTHING for one in scores]

    columns = [Column("deal", [str(one["deal"]) for one in scores])]
    columns += [Column("score before", both("before"))] * any(one["before"] for one in scores)
    columns.append(Column("result", both("result")))
    if any(luck := [one["luck"] for one in scores]):
        columns.append(Column("luck", cells(luck, signed=True)))
    return Table("Deal by deal", columns, f"For {' and '.join(scores[0]['names'][::2])}.")


def _mistakes(player: Row, flagged: Sequence[Row], summary: Summary) -> Section | None:
    if not (rows := [r for r in flagged if r["mistake"] and r["player"] == player["name"]]):
        return None
    title = f"{player['name']}: {counted(len(rows), 'mistake')}"
    costs = [Column("cost", [short_cost(row) for row in rows[:LISTED]])]
    return _listing(title, rows, costs, summary, open_rows=LISTED)


def _disputes(rows: Sequence[Row], summary: Summary) -> Section | None:
    if not rows:
        return None
    listed = rows[:LISTED]
    by = [summary["strategy"] if accusation(r) is r else str(summary["second"]) for r in listed]
    costs = [
        Column("cost", [short_cost(accusation(row)) for row in listed]),
        Column("says only", by, is_text=True),
    ]
    return _listing(
        f"Disputed: {counted(len(rows), 'decision')}", rows, costs, summary, open_rows=2
    )


def _listing(
    title: str, rows: Sequence[Row], costs: Sequence[Column], summary: Summary, open_rows: int
) -> Section:
    """A table of the costliest in the terminal, and every position in the report."""
    listed, positions = rows[:LISTED], [_position(row, summary) for row in rows]
    played = [row["played"] + on_what(row) for row in listed]
    columns = [
        *(Column(key, [str(row[key]) for row in listed]) for key in ("deal", "move", "seat")),
        Column("played", played, is_text=True),
        Column("better", [accusation(row)["alternative"] for row in listed], is_text=True),
        *costs,
    ]
    rest = Section(f"{len(rows) - open_rows} more", positions[open_rows:], style="folded")
    table = Table(title, columns, " ".join(_notes(listed, len(rows))))
    return Section(title, [in_terminal(table), in_report("", *positions[:open_rows], rest)])


def _position(row: Row, summary: Summary) -> Section:
    seats = next(one["names"] for one in summary["scores"] if one["deal"] == row["deal"])
    names = {
        word: seats[(row["seat"] + step) % SEATS] + f" ({word})" * bool(step)
        for step, word in enumerate(SEAT_NAMES)
    }
    done = "Gave" if row["decision"] == "exchange" else "Played"
    better = "Perhaps better" if row["disputed"] else "Better"
    choices = ((done, row["played"]), (better, accusation(row)["alternative"]))
    ways = "to next, partner, previous" * (row["decision"] == "exchange")
    fans = [
        *in_cards(row["position"], names),
        *(Fan(label, cards_in(w), ways if cards_in(w) else w) for label, w in choices),
    ]
    link = Link(
        "See it at the table", path_of(row["deal"]), f"move={row['move']}&seat={row['seat']}"
    )
    return Section(
        where(row), [Text(judgement(row, summary)), Fans(fans), Links([[link]])], style="card"
    )


def _notes(listed: Sequence[Row], count: int) -> Iterator[str]:
    kinds = {row["decision"] for row in listed}
    if count > len(listed):
        yield f"The {len(listed)} costliest; the report has all."
    if "exchange" in kinds:
        yield "Gifts go to the next seat, the partner and the previous seat."
    if "bomb" in kinds:
        yield "A bomb's chance came just before that move: analyze it with --decide bomb."
    if any(accusation(row)["game_cost"] for row in listed):
        yield "% is of the chance to win the game."


def _method(summary: Summary) -> Iterator[str]:
    decisions, second = counted(len(summary["decisions"]), "decision"), summary["second"]
    how = "evenly" if summary["uniform"] else "as the exchange, calls, plays and passes suggest"
    yield (
        f"The cards that a player could not see were dealt {how}, and {summary['strategy']} played "
        f"on in all seats. In {summary['comparisons']:,} of the {decisions} an alternative looked "
        f"better at first, and its gain was measured on {summary['deals']:,} fresh layouts. These "
        "intervals all hold together with a chance of 95%; a cost without one is exact. "
        f"A mistake costs {summary['least_cost']} points or more."
    )
    if second:
        yield f"{second} did the same on its own. A mistake is what both confirm."
