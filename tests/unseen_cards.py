"""The slow twin of the layout sampler."""

from itertools import combinations

import tichu_sim as ts


def agrees(view, layout):
    """Replay the history as if these were the hands: would every turn have been legal?"""
    hands = [hand | played for hand, played in zip(layout, view.played, strict=True)]
    if any(gift & ~hand for gift, hand in zip(view.gave, hands, strict=True)):
        return False
    actions = [e for e in view.history if e.kind not in ("grand", "tichu", "exchange")]
    if view.exchanged and not hands[actions[0].seat if actions else view.turn] & ts.MAHJONG:
        return False
    top, wish = None, 0
    for event in actions:
        if event.kind in ("wish", "trick", "gift"):
            top, wish = (top, int(event.rank)) if event.kind == "wish" else (None, wish)
            continue
        wished = ts.cards_of_rank(wish)
        is_excused = event.cards & wished or (event.kind == "bomb" and top)
        if wish and not is_excused:
            leads = ts.legal_plays(hands[event.seat])
            if any(play.cards & wished and beats(play, top) for play in leads):
                return False
        hands[event.seat] ^= event.cards
        wish = 0 if event.cards & wished else wish
        top = top if event.kind == "pass" else None if event.kind == "dog" else event
    return True


def beats(play, top):
    if top is None or (play.kind == "bomb" and top.kind != "bomb"):
        return True
    comparable = play.kind == top.kind and (play.kind == "bomb" or play.length == top.length)
    return comparable and (play.length, play.rank) > (top.length, top.rank)


def all_layouts(view):
    unseen = {1 << bit for bit in range(56) if view.unseen >> bit & 1}
    for first in combinations(unseen, view.counts[1]):
        for second in combinations(unseen - set(first), view.counts[2]):
            yield view.hand, sum(first), sum(second), view.unseen - sum(first) - sum(second)
