"""How results look as the last line of a notebook's cell."""

import io
from abc import ABC, abstractmethod
from contextlib import redirect_stdout
from typing import Any


class Printable(ABC):
    """A notebook shows it as the command prints it."""

    @abstractmethod
    def _print(self) -> None: ...

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        with redirect_stdout(io.StringIO()) as shown:
            self._print()
        printer.text(shown.getvalue().rstrip())
