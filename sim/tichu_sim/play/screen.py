"""All that the page is told. Until a deal ends, it is made only of what the person's seat knows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tichu_sim.engine import keys, state
from tichu_sim.engine.notation import format_cards
from tichu_sim.play.choices import WISHES
from tichu_sim.play.deal import ME, LiveDeal
from tichu_sim.play.folder import SIDES, SavedDeal
from tichu_sim.play.standing import game_score, lead_over_bot, tally, winner
from tichu_sim.plugins.versions import BUILT_INS
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.text import printable
from tichu_sim.viewer.frames import Frame, frames_so_far
from tichu_sim.viewer.page import caption, drawn
from tichu_sim.viewer.words import a_rank, card_name, rank_name

TEAMS = ("We", "They")
FRAMES_SENT = 6  # more than one request can add

_OPENING = {
    "eight": "You get eight cards.",
    "fourteen": "You get six more cards.",
    "choose": "All have chosen their gifts.",
}


class _AtTheTable(NamedDeal):
    def who(self, seat: int) -> str:
        return "you" if seat == ME else SIDES[seat]


def of(
    live: LiveDeal,
    deals: Sequence[SavedDeal],
    bots: Sequence[str],
    failed: int | None,
    awaits_twin: bool,
) -> dict[str, Any]:
    position, last = live.position, deals[-1]
    named = _AtTheTable("", position.record(), (SIDES[ME], *bots))
    frames = [_addressed(named, one) for one in frames_so_far(named, position, ME)]
    history = [{"kind": one.kind, "move": one.move, "caption": _told(named, one)} for one in frames]
    ask = None if failed else _ask(live)
    own_steps = sum(step.seat == ME for step in live.steps)
    shown = {"labels": SIDES, "marks": [side[0] for side in SIDES], "teams": TEAMS}
    return {
        **drawn(named, frames[-FRAMES_SENT:]) | shown,
        # Not the count of all steps, which would tell that a bot was offered a bomb.
        "at": f"{len(deals)}.{len(frames)}.{own_steps}.{ask['kind'] if ask else ''}",
        "game": last.game,
        "deal": last.number,
        "history": history,
        "ask": ask,
        "turn": None if failed else _turn(live),
        "may_call": not failed and bool(position.may_call_tichu(ME)),
        "failed": failed and {"who": _bot(bots, failed), "others": list(BUILT_INS)},
        "end": _end(last, awaits_twin) if live.is_over else None,
        "game_score": game_score(last),
        "setting": replace(named, record=replace(named.record, game_score=None)).setting,
        "target": position.rules.target_score,
        "sheet": [_line(deal) for deal in deals if deal.game == last.game and deal.record],
        "tally": tally(deals),
    }


def _bot(bots: Sequence[str], seat: int) -> str:
    return f"{printable(bots[seat - 1])} ({SIDES[seat]})"


def _addressed(named: NamedDeal, frame: Frame) -> Frame:
    """With its words spoken to the person."""
    if frame.kind == "exchange":
        gifts = named.record.gifts
        got = (f"{card_name(gifts[seat][3 - seat])} from {SIDES[seat]}" for seat in (3, 2, 1))
        return replace(frame, text=f"You get {', '.join(got)}.")
    lines = [
        line._replace(label=line.label.replace(" of ", " by ", 1)) for line in frame.score_lines
    ]
    text = _OPENING.get(frame.kind, frame.text)
    if frame.seat == ME:
        text = re.sub(r"(?<=ss|sh)es\b|s\b", "", text, count=1)  # the verb comes first
    return replace(frame, text=text, score_lines=tuple(lines))


def _told(named: NamedDeal, frame: Frame) -> str:
    text = caption(named, frame)
    return text[0].upper() + text[1:]


def _turn(live: LiveDeal) -> int | None:
    position = live.position
    if live.is_over or not position.now["exchanged"]:
        return ME if live.asked else None
    return int(position.now["turn"]) if position.decision == state.BOMB_OFFER else position.actor


def _ask(live: LiveDeal) -> dict[str, Any] | None:
    """`options` are the answers that need no cards, each with its label."""
    options: list[tuple[int, str]] = []
    match kind := live.asked:
        case None:
            return None
        case "grand":
            prompt = "Call Grand Tichu, and win or lose 200 points?"
            options = [(1, "Call Grand Tichu"), (0, "No, deal on")]
        case "exchange":
            prompt = "Choose a card for Left, Partner and Right."
        case "wish":
            prompt = "Wish for a rank. The first who can play it must."
            options = [(rank, rank_name(rank) if rank else "No wish") for rank in WISHES]
        case "gift":
            prompt = "The Dragon's trick goes to an opponent. Which?"
            options = [(seat, f"Give it to {SIDES[seat]}") for seat in (3, 1)]
        case _:
            return {"kind": kind, **_about_plays(live)}
    return {"kind": kind, "prompt": prompt, "options": options}


def _about_plays(live: LiveDeal) -> dict[str, Any]:
    now, offered = live.position.now, live.position.plays()
    plays = [(cards, key) for cards, key in offered if cards]
    may_pass, is_last_chance = len(plays) < len(offered), bool(now["turn"] == now["owner"])
    if live.asked == "bomb":
        prompt = "Last chance to bomb this trick." if is_last_chance else "You may bomb."
    elif not plays:
        prompt = "You cannot beat it."
    elif now["wish"] and not may_pass and now["top"]:
        prompt = f"Your turn. You must meet the wish for {a_rank(int(now['wish']))}."
    else:
        prompt = "Your turn." if now["top"] else "Your lead."
    bombs = sorted((key, cards) for cards, key in plays if keys.kind_of(key) == keys.BOMB)
    return {
        "prompt": prompt,
        "is_lead": not now["top"],
        "may_pass": may_pass,
        "may_play": bool(plays),
        "bombs": [format_cards(cards).split() for _, cards in bombs],
        "is_urgent": is_last_chance and bool(now["owner"] % 2),
    }


def _end(deal: SavedDeal, awaits_twin: bool) -> dict[str, Any]:
    bot, team, (ours, theirs) = printable(deal.bots[1]), winner(deal), game_score(deal)
    if deal.twin and deal.twin.score:
        twin = "With your cards, {} scored {} to {}.".format(bot, *deal.twin.score)
    else:
        twin = f"{bot} is playing your cards…" if awaits_twin else "No bot finished your cards."
    result = "" if team is None else f"You {('win', 'lose')[team]} the game, {ours} to {theirs}."
    return {"twin": twin, "has_twin": deal.twin is not None, "result": result}


def _line(deal: SavedDeal) -> dict[str, Any]:
    assert deal.record is not None
    return {"deal": deal.number, "score": deal.record.score, "lead": lead_over_bot(deal)}
