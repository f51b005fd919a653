"""A deal in progress as text."""

import textwrap

from tichu_sim.engine.notation import format_cards
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.state import HOOK_NAMES, OVER
from tichu_sim.environments.actions import ACTION_NAMES
from tichu_sim.environments.core import Core
from tichu_sim.environments.partial_actions import describe_legal_actions
from tichu_sim.jit.dispatcher import Record
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.viewer.frames import frames_of
from tichu_sim.viewer.transcript import transcript
from tichu_sim.viewer.wording import CALLS

_WIDTH = 80


def render_deal(core: Core, slot: Record) -> str:
    """What the asked seat knows, and its choices. Once the deal is over, all of it."""
    deal = slot.deal
    named = NamedDeal(f"Deal {slot.number}", DealRecord.of(deal, core.rules), core.names)
    if deal.decision == OVER:
        return transcript(named, frames_of(named), None)
    seat, now = int(deal.actor), deal.table.now
    frames = frames_of(named, seat) if now.exchanged else []
    past = transcript(named, frames, seat).rstrip()
    calls = [f"{named.who(by)} has called {CALLS[c]}." for by, c in enumerate(now.calls) if c]
    lines = [*calls, *_question(named.who(seat), slot)]
    wrapped = (textwrap.fill(line, _WIDTH, subsequent_indent="  ") for line in lines)
    return "\n".join([past, "", *wrapped])


def _question(who: str, slot: Record) -> list[str]:
    deal, partial = slot.deal, slot.partial
    chosen = [
        f"{format_cards(card)} to {(deal.actor + step) & 3}"
        for step, card in enumerate(partial.gifts[: partial.gift_count], start=1)
    ]
    if shape := partial["shape"]:
        chosen = [ACTION_NAMES[shape], *format_cards(partial.cards).split()]
    return [
        f"{who} holds {format_cards(deal.hands[deal.actor])}",
        f"To decide: {HOOK_NAMES[deal.decision]}",
        *([f"Chosen so far: {', '.join(chosen)}"] if chosen else []),
        f"Actions: {describe_legal_actions(partial)}",
    ]
