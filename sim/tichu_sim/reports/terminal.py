"""A page in the terminal: 80 columns in a pipe, and nothing that needs colour."""

import io
import sys
import textwrap
from dataclasses import replace
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text as RichText

from tichu_sim.reports.display import Column, Table
from tichu_sim.reports.page import Alert, Block, Findings, Page, Text, printed
from tichu_sim.text import printable

_PIPE_WIDTH = 80
_NARROWEST_TEXT = 8


class Printer:
    """Writes text as it is: rich reads no markup in it, and the terminal no escape codes."""

    def __init__(self, file: TextIO | None = None) -> None:
        self._file = file or sys.stdout
        self._console = Console(file=self._file, force_jupyter=False)
        # A narrower window had better wrap whole lines than have digits cut off.
        self._console.width = max(self._console.width if self._file.isatty() else 0, _PIPE_WIDTH)
        self._is_unicode = self._console.encoding.startswith("utf")

    def say(self, text: str = "", *, style: str = "") -> None:
        """Print a paragraph, never breaking a line between a value and its ±."""
        held = printable(text).replace(" ±", "\0±")
        if not self._is_unicode:
            held = held.replace("±", "+-")
        for line in textwrap.wrap(held, self._console.width, break_on_hyphens=False) or [""]:
            self._write(self._text(line.replace("\0", " "), style))

    def command(self, text: str) -> None:
        """Print a line unbroken, so that it can be copied."""
        self._file.write(f"  {self._text(text).plain}\n")

    def table(self, table: Table) -> None:
        table = replace(table, columns=[one for one in table.columns if not one.is_detail])
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for column in table.columns:
            title = self._text(column.title)
            if column.is_text:
                grid.add_column(title, overflow="fold", min_width=_NARROWEST_TEXT)
            else:
                grid.add_column(title, justify="right", no_wrap=True)
        for row in table.rows:
            grid.add_row(*map(self._text, row))
        self.say()
        self.say(table.title, style="bold")
        # A wide table had better overrun the window than have digits cut off.
        width = self._console.width
        self._console.width = max(width, sum(map(self._least_width, table.columns)))
        self._write(grid)
        self._console.width = width
        if table.note:
            self.say(table.note, style="dim")

    def _least_width(self, column: Column) -> int:
        cells = (self._text(cell).cell_len for cell in (column.title, *column.cells))
        return 2 + (_NARROWEST_TEXT if column.is_text else max(cells))

    def _text(self, text: str, style: str = "") -> RichText:
        encoding = self._console.encoding
        if not self._is_unicode:
            text = text.replace("±", "+-")
        return RichText(
            printable(text).encode(encoding, "backslashreplace").decode(encoding), style
        )

    def _write(self, content: RichText | RichTable) -> None:
        # Not straight to the file: rich would end the process on a closed pipe.
        with self._console.capture() as captured:
            self._console.print(content)
        lines = captured.get().splitlines()
        self._file.writelines(f"{line.rstrip()}\n" for line in lines)


def print_page(page: Page, file: TextIO | None = None) -> None:
    printer, previous = Printer(file), None
    places = {Findings: 1, Alert: 2}
    for block in sorted(printed(page.blocks), key=lambda block: places.get(type(block), 0)):
        if isinstance(block, Table):
            printer.table(block)
        elif not isinstance(block, Findings) or block.sentences:
            if previous is not None and not (
                isinstance(block, Text) and isinstance(previous, Text)
            ):
                printer.say()
            _print_words(printer, block)
        previous = block


def page_text(page: Page) -> str:
    print_page(page, text := io.StringIO())
    return text.getvalue().rstrip()


def _print_words(printer: Printer, block: Block) -> None:
    match block:
        case Text(text, "line"):
            printer.command(text)
        case Text(text, style):
            printer.say(text, style={"strong": "bold", "note": "dim"}.get(style, ""))
        case Findings(sentences):
            for sentence in sentences:
                printer.say(sentence)
        case Alert(text, command):
            printer.say(text, style="bold")
            if command:
                printer.command(command)
