"""The legal plays of a position that is given as text."""

from collections.abc import Sequence

from tichu_sim.engine.cards import ACE, DOG, Cards
from tichu_sim.engine.facts import Play, describe_play
from tichu_sim.engine.keys import Key
from tichu_sim.engine.notation import format_cards, parse_groups
from tichu_sim.engine.plays import list_plays
from tichu_sim.engine.rules import RulesLike, resolve_rules
from tichu_sim.engine.state import PLAY_LIST, RULES, write_rules
from tichu_sim.errors import InputError
from tichu_sim.jit.dispatcher import Record
from tichu_sim.jit.intrinsics import new_record

HAND_SIZE = 14


def legal_plays(
    hand: Cards | str,
    table: Sequence[str | Cards] = (),
    wish: int | None = None,
    rules: RulesLike = "official",
) -> list[Play]:
    """What a seat on turn may do with this hand.

    `table` is the open trick's plays in order, an ambiguous Phoenix read high; empty for a lead.
    Plays that differ only in suits are listed once, unless they keep different straight flushes.
    """
    house_rules = resolve_rules(rules)
    record = new_record(RULES)
    write_rules(record, house_rules)
    if wish is not None and wish not in range(2, ACE + 1):
        raise InputError(f"a wish is a rank from 2 to 14, or None, not {wish!r}.")
    cards, trick = _read_cards(hand, table)
    plays = plays_on(cards, top_of(trick, record), int(wish or 0) * house_rules.wish, record)
    return [describe_play(*play) for play in plays]


def _read_cards(
    hand: Cards | str, table: Sequence[str | Cards] | None
) -> tuple[Cards, list[Cards]]:
    groups = [hand, *([table] if isinstance(table, str) else table or ())]
    cards, *trick = parse_groups([g if isinstance(g, str) else format_cards(g) for g in groups])
    if cards.bit_count() > HAND_SIZE:
        raise InputError(f"a hand has at most {HAND_SIZE} cards, not {cards.bit_count()}.")
    return cards, trick


def top_of(trick: Sequence[Cards], rules: Record) -> Key:
    """The key of the last of a trick's plays."""
    top = 0
    for cards in trick:
        if cards == DOG:
            raise InputError("no trick follows the Dog: the next player leads to an empty table.")
        keys = readings(cards, top, rules)
        if not keys:
            fault = (
                "does not beat the play before it" if readings(cards, 0, rules) else "is no play"
            )
            raise InputError(f"table: {format_cards(cards)!r} {fault}.")
        top = keys[0]
    return top


def readings(cards: Cards, top: Key, rules: Record) -> list[Key]:
    """The ways in which exactly these cards beat `top`, highest first."""
    if not 0 < cards.bit_count() <= HAND_SIZE:
        return []
    return sorted(
        (key for play, key in plays_on(cards, top, 0, rules) if play == cards), reverse=True
    )


def plays_on(hand: Cards, top: Key, wish: int, rules: Record) -> list[tuple[Cards, Key]]:
    plays = new_record(PLAY_LIST)
    list_plays(plays, hand, top, wish, rules)
    return listed(plays)


def listed(plays: Record) -> list[tuple[Cards, Key]]:
    """A play list as Python values."""
    return list(plays["items"][: plays["count"]].tolist())
