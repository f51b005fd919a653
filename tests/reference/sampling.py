"""Seeded hands, positions and answers that lean toward the places where rules go wrong."""

from reference.cards import DECK, DOG, DRAGON, MAHJONG, PHOENIX, RANKS, SUITS, Card
from reference.plays import PASS, beats, laid_on, plays_in


def clump(rng):
    """Cards that belong together: a bomb, a long suit, a few crowded ranks, or specials."""
    low = rng.randint(2, 12)
    style = rng.choice(["quad", "flush", "flush", "crowd", "run", "specials"])
    if style == "quad":
        rank = rng.randint(2, 14)
        return [Card(rank, suit) for suit in SUITS]
    if style == "flush":
        suit, low = rng.choice(SUITS), rng.randint(2, 10)
        return [Card(rank, suit) for rank in range(low, min(15, low + rng.randint(4, 8)))]
    if style == "crowd":
        crowd = [card for card in DECK[2:-2] if low <= card.rank <= low + rng.randint(1, 5)]
        return rng.sample(crowd, rng.randint(min(4, len(crowd)), min(10, len(crowd))))
    if style == "run":
        ranks = range(max(2, low - rng.randint(2, 10)), low + 3)
        return [MAHJONG, *(Card(rank, rng.choice(SUITS)) for rank in ranks if rng.random() < 0.9)]
    return rng.sample([DOG, MAHJONG, PHOENIX, DRAGON], 2)


def biased_hand(rng, size, free):
    """`size` of the `free` cards, in a shuffled list."""
    wanted = [PHOENIX] if rng.random() < 0.5 else []
    for _ in range(rng.randint(0, 4)):
        wanted += clump(rng)
    wanted += rng.sample(sorted(free), len(free))
    hand = [card for card in dict.fromkeys(wanted) if card in free][:size]
    return rng.sample(hand, size)


def biased_deal(rng):
    free, dealt = set(DECK), []
    for _ in range(4):
        dealt.append(biased_hand(rng, 14, free))
        free -= set(dealt[-1])
    return rng.sample(dealt, 4)


def any_by_kind(rng, plays):
    """Drawing the kind first keeps rare kinds from drowning among singles and straights."""
    kind = rng.choice(sorted({play.kind for play in plays}))
    return rng.choice([play for play in plays if play.kind == kind])


def biased_trick(rng, plays, rules):
    """Up to three of the plays, each beating the one before."""
    trick = []
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
        top = trick[-1] if trick else None
        used = {card for play in trick for card in play.cards}
        free = [laid_on(play, top, rules) for play in plays if not play.cards & used]
        fitting = [p for p in free if p.kind != "dog" and (not top or beats(p, top, rules))]
        if fitting:
            trick.append(any_by_kind(rng, fitting))
    return trick


def positions(rng, rules, per_hand=10):
    """Endless (hand, trick, wish). Each hand meets several tricks, since listing it is slow."""
    while True:
        hand = frozenset(biased_hand(rng, rng.choice([*range(1, 15), 12, 13, 14, 14]), set(DECK)))
        others = plays_in(frozenset(biased_hand(rng, 10, set(DECK) - hand)))
        held = sorted({card.rank for card in hand} & set(RANKS.values()))
        for _ in range(per_hand):
            wishes = [None, rng.randint(2, 14), *rng.sample(held, min(1, len(held)))]
            yield hand, biased_trick(rng, others, rules), rng.choice(wishes) if rules.wish else None


def any_answer(rng, question):
    """An answer that keeps bombs in hands for a while and lets seats call late."""
    decision, _, choices = question
    if decision in ("grand", "tichu"):
        return rng.random() < 0.08
    if decision == "exchange":
        return rng.sample(choices, 3)
    if decision in ("wish", "dragon"):
        return rng.choice(choices)
    if PASS in choices and rng.random() < (0.8 if decision == "bomb" else 0.2):
        return PASS
    return any_by_kind(rng, choices)
