"""Short logs written move by move, on one fixed layout of the cards."""

from tichu_sim.engine.notation import CARD_NAMES
from tichu_sim.logs.replayer import replay_deal
from tichu_sim.logs.tch_reading import parse_deal
from tichu_sim.logs.tch_splitting import split_log
from tichu_sim.logs.tch_words import CARD_WORDS

# After the exchange, in which each seat gives away the last three cards that it was dealt:
HANDS = [
    "Ma R2 G3 R4 R5 G6 R7 R8 G9 R10 RB GD RK GA",  # one long straight
    "S2 S3 S4 S5 S6 R9 B9 S9 S10 G10 B10 Ph Hu SA",
    "Dr G2 B2 R3 B3 G4 B4 G5 B5 R6 B6 G7 RA BA",
    "B7 S7 G8 B8 S8 GB BB SB RD BD SD GK BK SK",
]
ALL_OUT_OF_0 = f"(0): {HANDS[0]}"


def parse_log(lines, file):
    return (parse_deal(text, file) for text in split_log(lines, file))


def opening(calls=""):
    held = [hand.split() for hand in HANDS]
    assert sorted(card for hand in held for card in hand) == sorted(map(CARD_WORDS.get, CARD_NAMES))
    gifts = [[held[(seat + step) % 4][-step] for step in (1, 2, 3)] for seat in range(4)]
    dealt = [held[seat][:11] + gifts[seat] for seat in range(4)]
    return [
        "---------------Gr.Tichukarten------------------",
        *(f"({seat}) {' '.join(cards[:8])}" for seat, cards in enumerate(dealt)),
        "---------------Startkarten------------------",
        *(f"({seat}) {' '.join(cards)}" for seat, cards in enumerate(dealt)),
        *filter(None, calls.split("; ")),
        "Schupfen:",
        *(f"({seat}) gibt: " + "".join(f": {c} - " for c in gifts[seat]) for seat in range(4)),
        "---------------Rundenverlauf------------------",
    ]


def script(moves, calls=""):
    """`moves` are lines parted by "; ". A run of digits stands for those seats' passes."""
    lines = opening(calls)
    for move in filter(None, moves.split("; ")):
        lines += [f"({seat}) passt." for seat in move] if move.isdigit() else [move]
    return "".join(f"{line}\n" for line in lines)


def judge_all(text, rules=None):
    lines = text.split("\n")
    lines = [*(f"{line}\n" for line in lines[:-1]), *filter(None, lines[-1:])]
    return [replay_deal(deal, rules) for deal in parse_log(lines, "test.tch")]


def judge(text, rules=None):
    (deal,) = judge_all(text, rules)
    return deal
