"""Find where each deal of a BrettspielWelt log starts and ends, without reading its moves.

One process does this for all the workers, so it looks at only five lines of an ordinary deal.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tichu_sim.engine.rules import Rules
from tichu_sim.errors import InputError
from tichu_sim.logs import tch_words as words
from tichu_sim.logs.logged_deal import Flaw

# A deal takes about 100 lines. The limit ends an endless file that is no log within moments.
MAX_LINES_PER_DEAL = 10_000

# Hands, moves and calls, told by their first letter. Only a heading within one could matter here.
_PLAIN_LINES = re.compile(r"(?:[(BDGTW].*+\n)*+")


class DealText(NamedTuple):
    """A deal's lines, with all that the rest of its log says about it."""

    number: int  # from 1 in each file
    line: int
    restarts: int
    rules: Rules | None
    flaw: Flaw | None  # in the line that states the rules
    text: str


def split_log(lines: Iterable[str], file: str) -> Iterator[DealText]:
    """Each deal in the lines, which keep their newlines and may come several to a string."""
    splitter = _Splitter(file)
    try:
        for block in lines:
            yield from splitter.take(block)
    except InputError:
        yield from splitter.close()
        raise
    yield from splitter.close()
    if splitter.saw_text and not splitter.count:
        raise InputError(
            f"{file}: not a BrettspielWelt log: no deal starts with a `Gr.Tichukarten` heading."
        )


class _Splitter:
    def __init__(self, file: str) -> None:
        self.count = 0
        self.saw_text = False
        self._file = file
        self._line = self._start_line = self._restarts = 0
        self._lines: list[str] = []  # of the open deal; empty between deals
        self._is_dealing = False
        self._rules: Rules | None = None
        self._flaw: Flaw | None = None
        self._stated_rules: tuple[int, re.Match[str]] | None = None

    def take(self, block: str) -> Iterator[DealText]:
        """The deals that end in these lines."""
        at = 0
        while at < len(block):
            if self._lines:
                at = self._skim(block, at)
            end = block.find("\n", at) + 1 or len(block)
            if at < end:
                yield from self._take_line(block[at:end])
            at = end

    def close(self) -> tuple[DealText, ...]:
        """The open deal, if there is one."""
        if not self._lines:
            return ()
        text, self._lines = "".join(self._lines), []
        return (
            DealText(self.count, self._start_line, self._restarts, self._rules, self._flaw, text),
        )

    def _skim(self, block: str, at: int) -> int:
        """Add the plain lines from here on to the open deal, and say where they end."""
        dashes = block.find("---", at)
        plain = _PLAIN_LINES.match(block, at, len(block) if dashes < 0 else dashes)
        assert plain is not None
        lines = plain[0]
        count, room = lines.count("\n"), self._start_line + MAX_LINES_PER_DEAL - self._line
        if count > room:
            lines, count = lines.removesuffix(lines.split("\n", room)[-1]), room
        self._lines.append(lines)
        self._line += count
        return at + len(lines)

    def _take_line(self, line: str) -> tuple[DealText, ...]:
        self._line += 1
        if self._line - self._start_line > MAX_LINES_PER_DEAL:
            raise InputError(
                f"{self._file}: line {self._line}: no deal starts within the limit of "
                f"{MAX_LINES_PER_DEAL:,} lines. Is this a BrettspielWelt log?"
            )
        text = line.strip(words.BLANKS)
        self.saw_text = self.saw_text or bool(text)
        kind = words.landmark(text)
        if kind in words.HEADINGS:
            return self._take_heading(kind, line)
        if kind == words.STATED_RULES:
            stated = words.RULES_LINE.fullmatch(text)
            self._stated_rules = stated and (self._line, stated)
        if self._lines:
            self._lines.append(line)
            self._is_dealing = self._is_dealing and kind != words.EXCHANGE
        elif text[:3] in words.SEATS and words.is_pass(text):
            # The headings of this deal were lost. It is counted, not passed over in silence.
            self._start(line)
            self._is_dealing = False
        return self.close() if kind == words.RESULT else ()

    def _take_heading(self, heading: int, line: str) -> tuple[DealText, ...]:
        finished: tuple[DealText, ...] = ()
        if self._lines and self._is_dealing and heading == words.FIRST_EIGHT:
            restarts, rules = self._restarts, self._rules
            self.count -= 1
            self._start(line)
            self._restarts, self._rules = restarts + 1, self._rules or rules
        elif not self._lines or (not self._is_dealing and heading != words.PLAY):
            finished = self.close()
            self._start(line)
        else:
            self._lines.append(line)
        self._is_dealing = heading != words.PLAY
        return finished

    def _start(self, line: str) -> None:
        self.count += 1
        self._lines, self._start_line, self._restarts = [line], self._line, 0
        self._rules = self._flaw = None
        if self._stated_rules:
            (number, stated), self._stated_rules = self._stated_rules, None
            try:
                self._rules = words.read_rules_line(int(stated[1]), stated[2])
            except InputError as error:
                self._flaw = Flaw(number, str(error))
