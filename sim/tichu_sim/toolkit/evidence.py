"""What a viewer has seen of each other seat, as the inputs of the network behind its beliefs.

Each input is a byte, in sixteenths. The stored weights rely on every field and on their order.
Only events tell who played what, so a position that begins in the middle of a deal can be read.
"""

import numpy as np

from tichu_sim.engine.board import table_at
from tichu_sim.engine.cards import ACE, DECK, PHOENIX, Cards, card_points, count_cards
from tichu_sim.engine.keys import (
    BOMB,
    DOG_LEAD,
    EXCHANGED,
    FULL_HOUSE,
    PAIR,
    PASS,
    SINGLE,
    STAIRS,
    STRAIGHT,
    TICHU_CALLED,
    TRICK_TAKEN,
    TRIPLE,
    WISHED,
    Key,
    kind_of,
    length_of,
    pair_rank_of,
    whole_rank_of,
)
from tichu_sim.engine.scoring import partner_of
from tichu_sim.engine.state import INT, SEATS
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import clear_record, record_on_stack, struct
from tichu_sim.toolkit.shares import (
    GROUPS,
    OTHERS,
    cards_of_group,
    count_in,
    group_of,
)

ONE = 16
_BYTE = np.uint8
_KINDS, _FULL_HAND = BOMB + 1, 14
_SINGLES, _PAIRS, _TRIPLES, _RUNS, _SHAPES = range(5)

# Of one seat and one group. An axis of 2 is for the play of an opponent, or of the partner.
GROUP_EVIDENCE = struct(
    # Passes on a play that this group could have beaten.
    ("passes", _BYTE, (2, _SHAPES)),
    ("pass_with_few", _BYTE, _SHAPES),
    ("pass_close_below", _BYTE, _SHAPES),
    ("pass_under_threat", _BYTE, _SHAPES),
    ("pass_on_points", _BYTE),
    ("pass_instead_of_out", _BYTE, 2),  # for no reason, or while the partner had a call to make
    # Plays of a higher rank, where this one would have done.
    ("skipped", _BYTE, _SHAPES),
    ("led_above", _BYTE, _SHAPES),
    ("last_lead_above", _BYTE),
    ("last_lead_below", _BYTE),
    ("rider_above", _BYTE),
    # Plays of this group, and beside it.
    ("played", _BYTE, _SHAPES),
    ("led_alone", _BYTE),
    ("in_stairs", _BYTE),
    ("with_phoenix", _BYTE),
    ("beside_straight", _BYTE),
    ("beside_stairs", _BYTE),
    ("wished", _BYTE, SEATS),  # by the seat so many places after this one
    # The exchange, and the count.
    ("given", _BYTE),
    ("received", _BYTE, (2, 3)),  # this group is below, that of, or above the card from this seat
    ("received_elsewhere", _BYTE),
    ("known", _BYTE),
    ("unseen", _BYTE),
    ("viewers", _BYTE),
    ("unplayed_above", _BYTE),
)

# Of one seat. An axis of `SEATS` counts from that seat.
SEAT_EVIDENCE = struct(
    ("place_from_viewer", _BYTE, OTHERS),
    ("count", _BYTE, _FULL_HAND + 1),
    ("counts", _BYTE, SEATS),
    ("is_out", _BYTE, SEATS),
    ("calls", _BYTE, (SEATS, 2)),
    ("called_early", _BYTE, SEATS),
    ("led_first", _BYTE, SEATS),
    ("is_before_exchange", _BYTE),
    ("lacks_gifts", _BYTE),
    ("lacks_history", _BYTE),
    ("owns_top", _BYTE),
    ("passes", _BYTE, (2, _KINDS)),
    ("follows", _BYTE, (2, _KINDS)),
    ("leads", _BYTE, _KINDS),
    ("last_lead", _BYTE, _KINDS),
    ("last_play", _BYTE, GROUPS),
    ("played", _BYTE, GROUPS),
    ("given", _BYTE, GROUPS),
    ("received", _BYTE, (2, GROUPS)),
    ("unseen", _BYTE, GROUPS),
)

EVIDENCE = struct(("seats", SEAT_EVIDENCE, OTHERS), ("groups", GROUP_EVIDENCE, (OTHERS, GROUPS)))

# The table just before an event.
_MOMENT = struct(("counts", INT, SEATS), ("top", INT), ("owner", INT), ("trick", INT))
_moment_on_stack = record_on_stack(_MOMENT)


@kernel
def gather_evidence(evidence: Record, viewer: Record, bounds: Record) -> None:
    clear_record(evidence)
    for other in range(OTHERS):
        note_table(evidence.seats[other], viewer, other)
        note_cards(evidence, viewer, bounds, other)
    note_history(evidence, viewer)


@kernel
def note_table(seen: Record, viewer: Record, other: int) -> None:
    now, number = table_at(viewer.table).now, (viewer.number + 1 + other) & 3
    seen.place_from_viewer[other] = seen.count[now.counts[number]] = ONE
    for step in range(SEATS):
        seat = (number + step) & 3
        seen.counts[step], seen.is_out[step] = 2 * now.counts[seat], ONE * (not now.counts[seat])
        if now.calls[seat]:
            seen.calls[step, now.calls[seat] - 1] = ONE
    seen.is_before_exchange = ONE * (not now.exchanged)
    seen.lacks_gifts = ONE * (not viewer.received[other])
    seen.owns_top = ONE * (now.top != 0 and now.owner == number)


@kernel
def note_cards(evidence: Record, viewer: Record, bounds: Record, other: int) -> None:
    seen, is_partner = evidence.seats[other], int(other == 1)
    unseen = bounds.free | bounds.known[0] | bounds.known[1] | bounds.known[2]
    received = viewer.received[other]
    given = viewer.gave[other] if received else 0
    elsewhere = (viewer.received[0] | viewer.received[2]) & ~received
    above = DECK
    for group in range(GROUPS):
        about, cards = evidence.groups[other, group], cards_of_group(group)
        above ^= cards
        seen.given[group] = about.given = ONE * (given & cards != 0)
        seen.received[is_partner, group] = ONE * (received & cards != 0)
        if received:
            about.received[is_partner, np.sign(group - group_of(received)) + 1] = ONE
        about.received_elsewhere = ONE * (elsewhere & cards != 0)
        about.known = ONE * count_in(bounds.known[other], group)
        seen.unseen[group] = about.unseen = ONE // 4 * count_in(unseen, group)
        about.viewers = ONE // 2 * count_in(viewer.hand, group)
        about.unplayed_above = min(2 * count_cards((unseen | viewer.hand) & above), 2 * ONE)


@kernel
def note_history(evidence: Record, viewer: Record) -> None:
    table, then = table_at(viewer.table), _moment_on_stack()
    is_whole = rewind(then, table)
    # A position that comes without its gifts does not tell when a call was made.
    is_early, is_first_lead = viewer.received[0] != 0, is_whole
    for index in range(table.now.event_count):
        event = table.events[index]
        kind, number, key = kind_of(event.key), event.seat, event.key
        is_early &= kind != EXCHANGED
        for other in range(OTHERS):
            step, seen = (number - viewer.number - 1 - other) & 3, evidence.seats[other]
            if kind == WISHED and then.top:  # else it is not known whose wish it was
                evidence.groups[other, whole_rank_of(key)].wished[step] = ONE
            elif kind == TICHU_CALLED and is_early:
                seen.called_early[step] = ONE
            elif kind <= BOMB and is_first_lead:
                seen.led_first[step] = ONE
            if kind == PASS and not step:
                note_pass(evidence, other, then, number, table.now)
            elif kind <= BOMB and not step:
                note_play(evidence, other, then, number, event.cards, key)
        if kind >= TRICK_TAKEN or kind == DOG_LEAD:
            then.top = then.trick = 0
        elif PASS < kind <= BOMB:
            then.top, then.owner, then.trick = key, number, then.trick | event.cards
        if kind <= BOMB:
            then.counts[number] -= count_cards(event.cards)
            is_first_lead = False
    for other in range(OTHERS):
        evidence.seats[other].lacks_history = ONE * (not is_whole)


@kernel
def rewind(then: Record, table: Record) -> bool:
    """Go back to the first event, and say whether no card had been played by then."""
    clear_record(then)
    for number in range(SEATS):
        then.counts[number] = table.now.counts[number]
    for index in range(table.now.event_count):
        event = table.events[index]
        if kind_of(event.key) <= BOMB:
            then.counts[event.seat] += count_cards(event.cards)
    return then.counts[0] + then.counts[1] + then.counts[2] + then.counts[3] == SEATS * _FULL_HAND


@kernel
def note_pass(evidence: Record, other: int, then: Record, number: int, now: Record) -> None:
    partner = partner_of(number)
    on_partner, shape = int(then.owner == partner), shape_of(then.top)
    passes, count = evidence.seats[other].passes, then.counts[number]
    passes[on_partner, kind_of(then.top)] = once_more(passes[on_partner, kind_of(then.top)])
    if count < length_of(then.top) or kind_of(then.top) == BOMB or whole_rank_of(then.top) > ACE:
        return
    may_wait = int(now.calls[partner] != 0 and then.counts[partner] != 0)
    threat = ONE // 2 * (now.calls[then.owner] != 0) + ONE // max(then.counts[then.owner], 1)
    for group in range(whole_rank_of(then.top) + 1, GROUPS):
        about = evidence.groups[other, group]
        about.passes[on_partner, shape] = once_more(about.passes[on_partner, shape])
        if count == length_of(then.top):
            about.pass_instead_of_out[may_wait] = 4 * ONE  # rare, but all but a proof
        if not on_partner:
            closeness = 2 * ONE // (1 + group - whole_rank_of(then.top))
            about.pass_with_few[shape] = max(about.pass_with_few[shape], 3 * ONE // (count + 1))
            about.pass_close_below[shape] = max(about.pass_close_below[shape], closeness)
            about.pass_under_threat[shape] = max(about.pass_under_threat[shape], threat)
            about.pass_on_points = max(about.pass_on_points, min(card_points(then.trick), 2 * ONE))


@kernel
def note_play(
    evidence: Record, other: int, then: Record, number: int, cards: Cards, key: Key
) -> None:
    seen, kind, shape = evidence.seats[other], kind_of(key), shape_of(key)
    rank = group_of(cards) if kind == SINGLE else whole_rank_of(key)
    if then.top:
        on_partner = int(then.owner == partner_of(number))
        seen.follows[on_partner, kind] = once_more(seen.follows[on_partner, kind])
    else:
        seen.leads[kind] = once_more(seen.leads[kind])
        for each in range(_KINDS):
            seen.last_lead[each] = ONE * (each == kind)
    lowest = lowest_rank_of(key) if shape == _RUNS else rank
    for group in range(GROUPS):
        about, count = evidence.groups[other, group], count_in(cards, group)
        seen.played[group] += ONE // 2 * count
        seen.last_play[group] = ONE * (group == rank)
        if count:
            about.played[shape] = once_more(about.played[shape])
            about.led_alone |= ONE * (kind == SINGLE and not then.top)
            about.in_stairs |= ONE * (kind == STAIRS)
        if kind == BOMB or kind == DOG_LEAD:
            continue
        if not then.top:
            about.last_lead_above = ONE * (group < lowest)
            about.last_lead_below = ONE * (group > rank)
            if group < lowest:
                about.led_above[shape] = once_more(about.led_above[shape])
        elif whole_rank_of(then.top) < group < rank:
            about.skipped[shape] = once_more(about.skipped[shape])
        about.rider_above |= ONE * (group < pair_rank_of(key))
        if cards & PHOENIX and lowest <= group <= rank and count < cards_per_rank(key):
            about.with_phoenix = ONE
        if not then.top and (group == lowest - 1 or group == rank + 1):
            about.beside_straight |= ONE * (kind == STRAIGHT)
            about.beside_stairs |= ONE * (kind == STAIRS or kind == PAIR)


@inlined
def once_more(sixteenths: int) -> int:
    """Count toward two, in ever smaller steps: the first time says the most."""
    return ONE + sixteenths // 2


@kernel
def shape_of(key: Key) -> int:
    kind = kind_of(key)
    if kind <= PAIR:
        return _PAIRS if kind == PAIR else _SINGLES
    return _RUNS if kind == STAIRS or kind == STRAIGHT else _TRIPLES


@kernel
def cards_per_rank(key: Key) -> int:
    kind = kind_of(key)
    return 3 if kind == TRIPLE or kind == FULL_HOUSE else 2 if kind == PAIR or kind == STAIRS else 1


@kernel
def lowest_rank_of(run: Key) -> int:
    return whole_rank_of(run) + 1 - length_of(run) // cards_per_rank(run)
