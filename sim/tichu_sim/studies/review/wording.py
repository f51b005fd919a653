"""A review's verdicts in a player's words."""

from collections.abc import Iterator

from tichu_sim.stats.estimates import Estimate
from tichu_sim.studies.playouts.comparing import BY_GAME, BY_POINTS
from tichu_sim.studies.playouts.wording import amount, cells
from tichu_sim.studies.review.summary import Row, Summary, accusation
from tichu_sim.text import counted

_DEEDS = {
    "pass": "passed",
    "call Tichu": "called Tichu",
    "no Tichu": "did not call Tichu",
    "call Grand Tichu": "called Grand Tichu",
    "no Grand Tichu": "did not call Grand Tichu",
}
_ALTERNATIVES = {
    "pass": "a pass",
    "call Tichu": "a Tichu",
    "call Grand Tichu": "a Grand Tichu",
    "decide later": "waiting",
}


def findings(summary: Summary) -> Iterator[str]:
    if summary["teams"] and summary["teams"][0]["luck"]:
        yield _outcome(summary)
    for player in summary["players"]:
        decisions = counted(player["decisions"], "decision")
        if not player["mistakes"]:
            yield f"{player['name']}: no mistake was confirmed in {decisions}."
            continue
        row = player["costliest"][0]
        yield (
            f"{player['name']}: {counted(player['mistakes'], 'mistake')} in {decisions}. "
            f"The costliest, in deal {row['deal']}: {deed(row)}, where {_better(row)}."
        )
    if disputed := sum(player["disputed"] for player in summary["players"]):
        yield (
            f"Disputed: {counted(disputed, 'decision')} that only one of {summary['strategy']} "
            f"and {summary['second']} calls a mistake."
        )


def _outcome(summary: Summary) -> str:
    team = max(summary["teams"], key=lambda team: team["points"])
    points, luck = team["points"], team["luck"]
    play = Estimate(points - luck["value"], points - luck["high"], points - luck["low"])
    verdict = "Who played better is too close to tell"
    scored = f"{counted(points, 'point')} more than" if points else "as many points as"
    if side := play.side_of(0):
        verdict = f"They played {'better' if side > 0 else 'worse'}"
        if team["second"] and side * (points - team["second"]["luck"]["value"]) < 0:
            verdict += f", though {summary['second']} doubts it"
    by_play, by_luck = cells([play.to_json(), luck], signed=True)
    also = ""
    if team["second"]:
        [others] = cells([team["second"]["luck"]], signed=True)
        also = f" By the standard of {summary['second']}, luck accounts for {others}."
    return (
        f"{team['name']} scored {scored} the others. {verdict}: "
        f"the play accounts for {by_play} points, and luck for {by_luck}.{also}"
    )


def where(row: Row) -> str:
    return f"Deal {row['deal']}, " + (f"move {row['move']}" if row["move"] else "before the play")


def deed(row: Row) -> str:
    played, decision = row["played"], row["decision"]
    if played == "no bomb":
        return f"did not bomb {row['on']}"
    if decision == "wish":
        return played.replace("wish for", "wished for").replace("no wish", "made no wish")
    verb = {"exchange": "gave", "gift": "gave the Dragon's"}.get(decision, "played")
    return _DEEDS.get(played, f"{verb} {played}") + on_what(row)


def on_what(row: Row) -> str:
    return f" on {row['on']}" if row["on"] and row["decision"] in ("play", "bomb") else ""


def cost_of(verdict: Row) -> str:
    if verdict["game_cost"]:
        return amount(verdict["game_cost"], BY_GAME.name)
    return amount(verdict["cost"], BY_POINTS.name)


def short_cost(verdict: Row, choice: str = "") -> str:
    """For a table. With a `choice`, it is that one's gain."""
    is_game = bool(verdict["game_cost"])
    gains = {one["choice"]: one["gain"] for one in verdict["choices"]}
    estimate = gains[choice] if choice else verdict["game_cost"] or verdict["cost"]
    return cells([estimate], percent=is_game, signed=bool(choice))[0] + "%" * is_game


def _better(verdict: Row) -> str:
    choice = _ALTERNATIVES.get(verdict["alternative"], verdict["alternative"])
    return f"{choice} was better by {cost_of(verdict)}"


def judgement(row: Row, summary: Summary) -> str:
    """Of a mistake, or of a decision that is disputed."""
    start, accuser = f"{row['player']} {deed(row)}.", accusation(row)
    if not row["second"]:
        return f"{start} For {summary['strategy']}, {_better(row)}."
    sides = [(summary["strategy"], row), (summary["second"], row["second"])]
    (name, _), (other_name, other) = sides if accuser is row else sides[::-1]
    if row["mistake"]:
        is_same = other["alternative"] == row["alternative"]
        reply = f"agrees, by {cost_of(other)}" if is_same else f"too finds fault: {_better(other)}"
        return f"{start} For {name}, {_better(row)}; {other_name} {reply}."
    is_seen = other["cost"] and (other["game_cost"] or other["cost"])["low"] > 0
    reply = f"puts the cost at only {cost_of(other)}" if is_seen else "finds nothing clearly better"
    return f"{start} For {name}, {_better(accuser)}; but {other_name} {reply}."
