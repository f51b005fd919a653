"""Turn the lines of a BrettspielWelt log into logged deals.

Names may hold nearly anything, so every line is read from its two ends: the seat number at the
front, the cards or the keyword at the back.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum

from tichu_sim.errors import InputError
from tichu_sim.logs.logged_deal import Action, Flaw, Hand, LoggedDeal
from tichu_sim.logs.tch_words import CARD_WORDS, RANK_WORDS, RULES_LINE, read_rules_line

# A deal takes about 100 lines. The limit ends an endless file that is no log within moments.
MAX_LINES_PER_DEAL = 10_000

_CARDS = {word.lower(): card for card, word in CARD_WORDS.items()}
_RANKS = {word.lower(): rank for rank, word in RANK_WORDS.items()}


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# Searched for, not matched: where a cut log was joined to the next, a stump comes before it.
_HEADING = _pattern(r"---\s*(gr\.?\s*tichukarten|startkarten|rundenverlauf)\s*-*$")
_EXCHANGE = _pattern(r"schupfen\s*:?")
_SEAT = _pattern(r"\(([0-3])\)(.*)")
_GIVES = _pattern(r"\sgibt\s*:")
_GIFT = _pattern(r":\s*(\w+)(?:\s+-(?=\s|$)|$)")
_CALL = _pattern(r"(gro(?:ss|ß)es\s+)?tichu\s*:\s*\(([0-3])\).*")
_WISH = _pattern(r"wunsch\s*:\s*(.*)")
_DRAGON = _pattern(r"drache\s+an\s*:\s*\(([0-3])\).*")
_BOMB_HOLDERS = _pattern(r"bombe\s*:.*")
_RESULT = _pattern(r"ergebnis\s*:\s*([-+]?[0-9]{1,9})\s*-\s*([-+]?[0-9]{1,9})")
# Word processors turn the dashes of a result into these.
_DASHES = str.maketrans("\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}", "---")
_BLANKS = " \t\r\n\f\0\x1a\N{NO-BREAK SPACE}\N{ZERO WIDTH SPACE}"


class _Section(Enum):
    FIRST_EIGHT = 0
    HANDS = 1
    EXCHANGE = 2
    PLAY = 3


def parse_log(lines: Iterable[str], file: str) -> Iterator[LoggedDeal]:
    """Each deal in the lines, which keep their newlines. A bad line spoils its own deal only."""
    reader = _Reader(file)
    try:
        for number, line in enumerate(lines, start=1):
            if finished := reader.read(number, line):
                yield finished
    except InputError:
        if reader.deal:
            yield reader.deal
        raise
    if reader.deal:
        yield reader.deal
    elif reader.saw_text and not reader.count:
        raise InputError(
            f"{file}: not a BrettspielWelt log: no deal starts with a `Gr.Tichukarten` heading."
        )


class _Reader:
    def __init__(self, file: str) -> None:
        self.file = file
        self.deal: LoggedDeal | None = None
        self.section = _Section.FIRST_EIGHT
        self.count = 0
        self.saw_text = False
        self.last_start = 0
        self.stated_rules: tuple[int, re.Match[str]] | None = None

    def read(self, number: int, line: str) -> LoggedDeal | None:
        """Take in one line, and return the deal that it ends, if it ends one."""
        if number - self.last_start > MAX_LINES_PER_DEAL:
            raise InputError(
                f"{self.file}: line {number}: no deal starts within the limit of "
                f"{MAX_LINES_PER_DEAL:,} lines. Is this a BrettspielWelt log?"
            )
        text = line.strip(_BLANKS)
        if not text:
            return None
        self.saw_text = True
        if "---" in text and (heading := _HEADING.search(text)):
            return self._read_heading(number, heading[1].lower())
        if text[0] != "(" and (stated := RULES_LINE.fullmatch(text)):
            self.stated_rules = number, stated
            return None
        if self.deal is None and _SEAT.match(text) and _is_pass(text):
            # The headings of this deal were lost. It is counted, not passed over in silence.
            self._start(number)
            self.section = _Section.PLAY
        return self._read_into(self.deal, number, text, line[-1] == "\n") if self.deal else None

    def _read_heading(self, number: int, heading: str) -> LoggedDeal | None:
        section = {"g": _Section.FIRST_EIGHT, "s": _Section.HANDS, "r": _Section.PLAY}[heading[0]]
        before, finished = self.deal, None
        is_dealing = self.section in (_Section.FIRST_EIGHT, _Section.HANDS)
        if before and is_dealing and section is _Section.FIRST_EIGHT:
            self.count -= 1
            restarted = self._start(number)
            restarted.restarts = before.restarts + 1
            restarted.rules = restarted.rules or before.rules
        elif not before or (not is_dealing and section is not _Section.PLAY):
            finished = before
            self._start(number)
        elif section is _Section.HANDS:
            before.hands.clear()
        self.section = section
        return finished

    def _start(self, number: int) -> LoggedDeal:
        self.count += 1
        self.last_start = number
        deal = self.deal = LoggedDeal(self.file, self.count, number, number)
        if self.stated_rules:
            (line, stated), self.stated_rules = self.stated_rules, None
            try:
                deal.rules = read_rules_line(stated)
            except InputError as error:
                deal.flaw = Flaw(line, str(error))
        return deal

    def _read_into(
        self, deal: LoggedDeal, number: int, text: str, is_whole: bool
    ) -> LoggedDeal | None:
        deal.last_line = number
        if text[0] != "(" and (result := _RESULT.fullmatch(text.translate(_DASHES))):
            deal.score = int(result[1]), int(result[2])
            deal.cut_line = None if is_whole else number
            self.deal = None
            return deal
        try:
            action = self._read_statement(deal, number, text)
        except InputError as error:
            deal.flaw = deal.flaw or Flaw(number, str(error))
            deal.cut_line = deal.cut_line or number
            return None
        deal.cut_line = None if is_whole else number
        if action and not deal.flaw:
            deal.actions.append(action)
        return None

    def _read_statement(self, deal: LoggedDeal, number: int, text: str) -> Action | None:
        if seated := _SEAT.fullmatch(text):
            seat, rest = int(seated[1]), seated[2]
            if self.section in (_Section.FIRST_EIGHT, _Section.HANDS):
                self._read_hand(deal, number, seat, rest)
                return None
            return _seat_action(number, seat, rest)
        if _EXCHANGE.fullmatch(text):
            self.section = _Section.EXCHANGE
            return None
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

    def _read_hand(self, deal: LoggedDeal, number: int, seat: int, rest: str) -> None:
        hands, size = (deal.hands, 14) if self.section is _Section.HANDS else (deal.first_eight, 8)
        if seat in hands:
            raise InputError(f"seat {seat} is dealt a second hand.")
        name, words = _name_and_words(rest, size)
        hand = _cards(words)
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


def _is_pass(text: str) -> bool:
    return text[-6:].lower().endswith(("passt", "passt."))


def _seat_action(number: int, seat: int, rest: str) -> Action:
    if _is_pass(rest):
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
