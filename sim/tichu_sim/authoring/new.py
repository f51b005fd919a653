"""Write a new strategy's first file."""

import os
import re
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path

from tichu_sim.errors import InputError

_TEMPLATE = Path(__file__).with_name("bot_template.py")
_NAME = re.compile(r"\w[\w-]{0,99}")
# A file of such a name would be imported in place of the real thing by any script beside it.
_TAKEN = {*sys.stdlib_module_names, "numba", "numpy", "pandas", "ray", "scipy", "tichu_sim"}


def new(name: str | os.PathLike[str]) -> Path:
    """Write a short working bot to `name`.py, which may be in a folder, and return its path.

    An existing file is never overwritten, and a failure leaves nothing behind.
    """
    given = Path(name).expanduser()
    stem = given.stem if given.suffix.casefold() == ".py" else given.name
    if not _NAME.fullmatch(stem):
        raise InputError(
            f"{stem!r:.60} cannot name a bot: use up to 100 letters, digits, '_' and '-'."
        )
    if stem in _TAKEN:
        raise InputError(f"{stem}.py would hide the Python module {stem!r}. Try 'my_{stem}'.")
    path = given.with_name(f"{stem}.py")
    text = _TEMPLATE.read_text(encoding="utf-8").replace("my_bot", stem)
    if os.path.lexists(path):
        raise InputError(f"{path}: exists, and is never overwritten. Choose another name.")
    with ExitStack() as undo:
        for folder in reversed(path.parents):
            if not folder.is_dir():
                folder.mkdir()
                undo.callback(folder.rmdir)
        with path.open("x", encoding="utf-8") as file:
            undo.callback(path.unlink)
            file.write(text)
        undo.pop_all()
    return path


def next_steps(path: Path) -> list[str]:
    quoted = shlex.quote(str(path))
    return [f"tichu-sim check {quoted}", f"tichu-sim match {quoted} greedy"]
