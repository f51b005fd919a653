"""Turn the lines of a BrettspielWelt log into logged deals.

Names may hold nearly anything, so every line is read from its two ends: the seat number at the
front, the cards or the keyword at the back.
"""

import re
from collections.abc import Iterable, Iterator

from tichu_sim.errors import InputError
from tichu_sim.logs import tch_words as words
from tichu_sim.logs.logged_deal import Action, Flaw, Hand, LoggedDeal
from tichu_sim.logs.tch_splitting import DealText, split_log
from tichu_sim.logs.tch_words import BLANKS, CARD_WORDS, RANK_WORDS, SEAT, is_pass

_CARDS = {word.lower(): card for card, word in CARD_WORDS.items()}
_RANKS = {word.lower(): rank for rank, word in RANK_WORDS.items()}


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_GIVES = _pattern(r"\sgibt\s*:")
_GIFT = _pattern(r":\s*(\w+)(?:\s+-(?=\s|$)|$)")
_CALL = _pattern(r"(gro(?:ss|ß)es\s+)?tichu\s*:\s*\(([0-3])\).*")
_WISH = _pattern(r"wunsch\s*:\s*(.*)")
_DRAGON = _pattern(r"drache\s+an\s*:\s*\(([0-3])\).*")
_BOMB_HOLDERS = _pattern(r"bombe\s*:.*")


def parse_log(lines: Iterable[str], file: str) -> Iterator[LoggedDeal]:
    """Each deal in the lines, which keep their newlines. A bad line spoils its own deal only."""
    return (parse_deal(source, file) for source in split_log(lines, file))


def parse_deal(source: DealText, file: str) -> LoggedDeal:
    deal = LoggedDeal(file, source.number, source.line, source.line, source.rules)
    deal.flaw, deal.restarts = source.flaw, source.restarts
    lines = source.text.split("\n")
    section, last_line, unended = words.PLAY, source.line, source.line + len(lines) - 1
    for number, line in enumerate(lines, source.line):
        text = line.strip(BLANKS)
        if not text:
            continue
        seated = SEAT.fullmatch(text)
        kind = words.NO_LANDMARK if seated and "---" not in text else words.landmark(text)
        if kind in words.HEADINGS or kind == words.EXCHANGE:
            section = kind
        if kind == words.HANDS:
            deal.hands.clear()
        if kind in words.HEADINGS or kind == words.STATED_RULES:
            continue
        last_line, action = number, None
        try:
            if kind == words.RESULT:
                deal.score = words.score_in(text)
            elif seated and section in (words.FIRST_EIGHT, words.HANDS):
                _read_hand(deal, section, number, int(seated[1]), seated[2])
            elif seated:
                action = _seat_action(number, int(seated[1]), seated[2])
            elif kind != words.EXCHANGE:
                action = _read_statement(deal, number, text)
        except InputError as error:
            deal.flaw = deal.flaw or Flaw(number, str(error))
            deal.cut_line = deal.cut_line or number
            continue
        deal.cut_line = number if number == unended else None
        if action and not deal.flaw:
            deal.actions.append(action)
    deal.last_line = last_line
    return deal


def _read_statement(deal: LoggedDeal, number: int, text: str) -> Action | None:
    if call := _CALL.fullmatch(text):
        return Action(number, "grand" if call[1] else "tichu", int(call[2]))
    if wish := _WISH.fullmatch(text):
        return Action(number, "wish", rank=_rank(wish[1]))
    if dragon := _DRAGON.fullmatch(text):
        return Action(number, "dragon", int(dragon[1]))
    if _BOMB_HOLDERS.fullmatch(text):
        deal.bomb_holders = tuple(map(int, re.findall(r"[:\s]\(([0-3])\)", text)))
        return None
    raise InputError(f"{_quoted(text)} is not a line of a BrettspielWelt log.")


def _read_hand(deal: LoggedDeal, section: int, number: int, seat: int, rest: str) -> None:
    hands, size = (deal.hands, 14) if section == words.HANDS else (deal.first_eight, 8)
    if seat in hands:
        raise InputError(f"seat {seat} is dealt a second hand.")
    name, cards = _name_and_words(rest, size)
    hand = _cards(cards)
    if len(hand) != size:
        raise InputError(f"seat {seat} must be dealt {size} cards, not {len(hand)}.")
    hands[seat] = Hand(number, hand)
    deal.names[seat] = name.strip() or deal.names[seat]


def _name_and_words(rest: str, size: int) -> tuple[str, list[str]]:
    """A hand's line, parted after the name: at the first space, if only cards follow it."""
    name, _, cards = rest.partition(" ")
    words, every_word = cards.split(), rest.split()
    if len(every_word) < size or (words and all(word.lower() in _CARDS for word in words)):
        return name, words
    return " ".join(every_word[:-size]), every_word[-size:]


def _seat_action(number: int, seat: int, rest: str) -> Action:
    if is_pass(rest):
        return Action(number, "pass", seat)
    if rest.count(":") > 1 and (gives := _GIVES.search(rest)):
        gifts = _cards(_GIFT.findall(rest, gives.end()))
        if len(gifts) != 3:
            raise InputError(f"seat {seat} must give 3 cards, not {len(gifts)}.")
        return Action(number, "give", seat, gifts)
    _, colon, cards = rest.rpartition(":")
    if not colon or not cards.strip():
        raise InputError(f"seat {seat} neither plays nor passes in {_quoted(rest)}.")
    return Action(number, "play", seat, _cards(cards.split()))


def _cards(words: list[str]) -> tuple[str, ...]:
    for word in words:
        if word.lower() not in _CARDS:
            raise InputError(f"{_quoted(word)} is not a card. Cards look like R2, G10, SB or Ph.")
    return tuple(_CARDS[word.lower()] for word in words)


def _rank(word: str) -> int:
    if word.lower() not in _RANKS:
        raise InputError(f"{_quoted(word)} cannot be wished for. Ranks are 2 to 10, B, D, K, A.")
    return _RANKS[word.lower()]


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
