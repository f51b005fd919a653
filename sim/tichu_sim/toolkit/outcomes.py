"""What an endgame's value can be, without a search: by the points left, and by earlier searches.

Values are the score of team 0 minus that of team 1. A range is the least and the most.
"""

import numpy as np

from tichu_sim.engine.cards import DRAGON, PHOENIX, Cards, count_cards
from tichu_sim.engine.scoring import partner_of, points_in, score_deal, team_of
from tichu_sim.engine.state import INT, OVER, PLAY, SEATS
from tichu_sim.engine.streams import mix
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import copy_record, struct

UNSOLVED = 10_000  # more than any deal scores
_BUCKETS = 1 << 12

# A lead that was met before. Its two keys are the whole position, not a hash of it.
_ENTRY = struct(("cards", INT), ("stakes", INT), ("least", np.int32), ("most", np.int32))
# A bucket keeps the lead with the most cards, which was the most work, and the latest of the rest.
MEMO = struct(("buckets", struct(("dearest", _ENTRY), ("latest", _ENTRY)), _BUCKETS))


@inlined
def window_of(sign: int, low: int, high: int) -> tuple[int, int]:
    """The same range of values, as the team with this sign sees it."""
    return (low, high) if sign > 0 else (-high, -low)


@inlined
def held_cards(deal: Record) -> Cards:
    return deal.hands[0] | deal.hands[1] | deal.hands[2] | deal.hands[3]


@kernel
def range_of(memo: Record, deal: Record) -> tuple[int, int]:
    if deal.decision == OVER:
        return deal.score[0] - deal.score[1], deal.score[0] - deal.score[1]
    least, most = range_by_points(deal)
    if is_lead(deal):
        cards, stakes = keys_of(deal)
        bucket = bucket_for(memo, cards, stakes)
        entry = bucket.dearest if is_for(bucket.dearest, cards, stakes) else bucket.latest
        if is_for(entry, cards, stakes):
            return max(least, entry.least), min(most, entry.most)
    return least, most


@inlined
def range_by_points(deal: Record) -> tuple[int, int]:
    """With two opponents left, every call is decided, and a new one could only fail.

    One of the two is the partner of the first seat out, and the other its rival. If the rival is
    last, its tricks and all cards still in play go to that team, unless the Dragon gives some away.
    """
    now, rules = deal.table.now, deal.table.rules
    ally, team = partner_of(now.first_out), team_of(now.first_out)
    if now.seats_out != 2 or not deal.hands[ally]:
        return -UNSOLVED, UNSOLVED
    rival = ally ^ 1 if deal.hands[ally ^ 1] else ally ^ 3
    score_deal(deal)  # as if both were last: take their hands and the rival's tricks out again
    rivals_tricks = points_in(now.taken[rival], rules)
    settled = deal.score[team] - deal.score[1 - team] - rivals_tricks
    settled += points_in(deal.hands[ally], rules) - points_in(deal.hands[rival], rules)
    in_play = held_cards(deal) | now.trick
    swing = points_in(in_play & ~PHOENIX, rules) - points_in(in_play & PHOENIX, rules)
    if_rival_is_last = rivals_tricks + (swing if in_play & DRAGON else points_in(in_play, rules))
    least, most = -abs(rivals_tricks) - swing, max(if_rival_is_last, swing - rivals_tricks)
    return window_of(1 - 2 * team, settled + least, settled + most)


@kernel
def remember(memo: Record, deal: Record, found: tuple[int, int]) -> None:
    if not is_lead(deal):
        return
    cards, stakes = keys_of(deal)
    bucket = bucket_for(memo, cards, stakes)
    entry = bucket.dearest if is_for(bucket.dearest, cards, stakes) else bucket.latest
    if not is_for(entry, cards, stakes):
        if count_cards(cards) >= count_cards(bucket.dearest.cards):
            copy_record(bucket.latest, bucket.dearest)
            entry = bucket.dearest
        entry.cards, entry.stakes, entry.least, entry.most = cards, stakes, -UNSOLVED, UNSOLVED
    entry.least, entry.most = max(entry.least, found[0]), min(entry.most, found[1])


@inlined
def is_lead(deal: Record) -> bool:
    return deal.decision == PLAY and not deal.table.now.top


@inlined
def keys_of(deal: Record) -> tuple[Cards, int]:
    """All that tells two leads of one search apart, where no card changes hands."""
    now = deal.table.now
    stakes = deal.actor << 4 | now.wish
    for seat in range(SEATS):
        points = points_in(now.taken[seat], deal.table.rules) & 0xFF
        stakes = stakes << 10 | points << 2 | now.calls[seat]
    return held_cards(deal), stakes


@inlined
def bucket_for(memo: Record, cards: Cards, stakes: int) -> Record:
    return memo.buckets[mix(mix(cards) + np.uint64(stakes)) & np.uint64(_BUCKETS - 1)]


@inlined
def is_for(entry: Record, cards: Cards, stakes: int) -> bool:
    return entry.cards == cards and entry.stakes == stakes
