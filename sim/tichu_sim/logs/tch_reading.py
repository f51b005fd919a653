"""Turn the lines of a BrettspielWelt log into logged deals.

Names may hold nearly anything, so every line is read from its two ends: the seat number at the
front, the cards or the keyword at the back.
"""

import re
from functools import lru_cache

from tichu_sim.errors import InputError
from tichu_sim.logs import tch_words as words
from tichu_sim.logs.logged_deal import Action, Flaw, Hand, LoggedDeal, Move
from tichu_sim.logs.tch_splitting import DealText
from tichu_sim.logs.tch_words import BLANKS, CARD_WORDS, RANK_WORDS, SEATS, is_pass

_CARDS = {word.lower(): card for card, word in CARD_WORDS.items()}
_new_tuple = tuple.__new__  # thrice as fast as a named tuple's own constructor
_RANKS = {word.lower(): rank for rank, word in RANK_WORDS.items()}


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_GIVES = _pattern(r"\sgibt\s*:")
_GIFT = _pattern(r":\s*(\w+)(?:\s+-(?=\s|$)|$)")
_CALL = _pattern(r"(gro(?:ss|ß)es\s+)?tichu\s*:\s*\(([0-3])\).*")
_WISH = _pattern(r"wunsch\s*:\s*(.*)")
_DRAGON = _pattern(r"drache\s+an\s*:\s*\(([0-3])\).*")
_BOMB_HOLDERS = _pattern(r"bombe\s*:.*")


def parse_deal(source: DealText, file: str) -> LoggedDeal:
    deal = LoggedDeal(file, source.number, source.line, source.line, source.rules)
    deal.flaw, deal.restarts = source.flaw, source.restarts
    *lines, unended = source.text.split("\n")
    section, in_play = words.PLAY, False
    for number, line in enumerate(lines, source.line):
        if in_play and (move := _sound_move(line)):
            deal.actions.append(_new_tuple(Action, (number,) + move))  # noqa: RUF005 (faster)
            deal.last_line = number
        else:
            section = _read_line(deal, section, number, line, is_whole=True)
            in_play = section == words.PLAY and not deal.flaw
    _read_line(deal, section, source.line + len(lines), unended, is_whole=False)
    return deal


@lru_cache(maxsize=4096)
def _sound_move(line: str) -> Move | None:
    """What `_read_line` would find in a seat's line during the play. Such lines often repeat."""
    seat = SEATS.get(line[:3])
    try:
        return None if seat is None or "---" in line else _seat_move(seat, line[3:].rstrip(BLANKS))
    except InputError:
        return None


def _read_line(deal: LoggedDeal, section: int, number: int, line: str, *, is_whole: bool) -> int:
    """Add a line to the deal, and return the section that the next one is in."""
    text = line.strip(BLANKS)
    seat = SEATS.get(text[:3])
    kind = words.landmark(text) if seat is None or "---" in text else words.NO_LANDMARK
    if kind in words.HEADINGS:
        if kind == words.HANDS:
            deal.hands.clear()
        return kind
    if not text or kind == words.STATED_RULES:
        return section
    deal.last_line, move = number, None
    try:
        if seat is not None and section in (words.FIRST_EIGHT, words.HANDS):
            _read_hand(deal, section, number, seat, text[3:])
        elif seat is not None:
            move = _seat_move(seat, text[3:])
        elif kind == words.RESULT:
            deal.score = words.score_in(text)
        elif kind != words.EXCHANGE:
            move = _read_statement(deal, text)
    except InputError as error:
        deal.flaw = deal.flaw or Flaw(number, str(error))
        deal.cut_line = deal.cut_line or number
        return section
    deal.cut_line = None if is_whole else number
    if move and not deal.flaw:
        deal.actions.append(Action(number, *move))
    return kind if kind == words.EXCHANGE else section


def _read_statement(deal: LoggedDeal, text: str) -> Move | None:
    if call := _CALL.fullmatch(text):
        return "grand" if call[1] else "tichu", int(call[2]), (), 0
    if wish := _WISH.fullmatch(text):
        return "wish", -1, (), _rank(wish[1])
    if dragon := _DRAGON.fullmatch(text):
        return "dragon", int(dragon[1]), (), 0
    if _BOMB_HOLDERS.fullmatch(text):
        deal.bomb_holders = tuple(map(int, re.findall(r"[:\s]\(([0-3])\)", text)))
        return None
    raise InputError(f"{_quoted(text)} is not a line of a BrettspielWelt log.")


def _read_hand(deal: LoggedDeal, section: int, number: int, seat: int, rest: str) -> None:
    hands, size = (deal.hands, 14) if section == words.HANDS else (deal.first_eight, 8)
    if seat in hands:
        raise InputError(f"seat {seat} is dealt a second hand.")
    name, hand = _name_and_cards(rest, size)
    if len(hand) != size:
        raise InputError(f"seat {seat} must be dealt {size} cards, not {len(hand)}.")
    hands[seat] = Hand(number, hand)
    deal.names[seat] = name.strip() or deal.names[seat]


def _name_and_cards(rest: str, size: int) -> tuple[str, tuple[str, ...]]:
    """A hand's line, parted after the name: at the first space, if only cards follow it."""
    name, _, cards = rest.partition(" ")
    try:
        if (hand := _cards(cards)) or len(rest.split()) < size:
            return name, hand
    except InputError:
        if len(rest.split()) < size:
            raise
    every_word = rest.split()
    return " ".join(every_word[:-size]), _cards(" ".join(every_word[-size:]))


def _seat_move(seat: int, rest: str) -> Move:
    if is_pass(rest):
        return "pass", seat, (), 0
    name, colon, cards = rest.rpartition(":")
    if ":" in name and (gives := _GIVES.search(rest)):
        gifts = _cards(" ".join(_GIFT.findall(rest, gives.end())))
        if len(gifts) != 3:
            raise InputError(f"seat {seat} must give 3 cards, not {len(gifts)}.")
        return "give", seat, gifts, 0
    if not colon or not (played := _played_cards(cards)):
        raise InputError(f"seat {seat} neither plays nor passes in {_quoted(rest)}.")
    return "play", seat, played, 0


def _cards(text: str) -> tuple[str, ...]:
    try:
        return tuple(map(_CARDS.__getitem__, text.lower().split()))
    except KeyError:
        word = next(word for word in text.split() if word.lower() not in _CARDS)
        raise InputError(
            f"{_quoted(word)} is not a card. Cards look like R2, G10, SB or Ph."
        ) from None


_played_cards = lru_cache(maxsize=4096)(_cards)


def _rank(word: str) -> int:
    if word.lower() not in _RANKS:
        raise InputError(f"{_quoted(word)} cannot be wished for. Ranks are 2 to 10, B, D, K, A.")
    return _RANKS[word.lower()]


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
