"""Write a new strategy's first file."""

import os
import re
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path

from tichu_sim.errors import InputError

_SUFFIXES = {"python": "py", "py": "py", "js": "js", "javascript": "js"}
_HOW_TO_START = """\
# Name this file wherever a strategy is named. The command runs in this folder, with no shell.
command = ["node", "my_bot.js"]
"""
_NAME = re.compile(r"\w[\w-]{0,99}")
# A file of such a name would be imported in place of the real thing by any script beside it.
_TAKEN = {*sys.stdlib_module_names, "numba", "numpy", "pandas", "ray", "scipy", "tichu_sim"}


def new(name: str | os.PathLike[str], *, language: str | None = None) -> Path:
    """Write a short working bot to `name`.py, which may be in a folder, and return its path.

    With `language="js"` it writes `name`.js, and returns the `name`.toml that says how to start it.
    An existing file is never overwritten, and a failure leaves nothing behind.
    """
    given = Path(name).expanduser()
    written = _SUFFIXES.get(given.suffix.casefold().removeprefix("."))
    suffix = _SUFFIXES.get(str(language).casefold()) if language else written or "py"
    if suffix is None:
        raise InputError(f"there is no starter in {language!r:.60}. Choose from: python, js.")
    stem = given.stem if written == suffix else given.name
    if not _NAME.fullmatch(stem):
        raise InputError(
            f"{stem!r:.60} cannot name a bot: use up to 100 letters, digits, '_' and '-'."
        )
    if suffix == "py" and stem in _TAKEN:
        raise InputError(f"{stem}.py would hide the Python module {stem!r}. Try 'my_{stem}'.")
    template = Path(__file__).with_name(f"bot_template.{suffix}").read_text(encoding="utf-8")
    texts = {suffix: template} | ({"toml": _HOW_TO_START} if suffix == "js" else {})
    files = {given.with_name(f"{stem}.{end}"): texts[end].replace("my_bot", stem) for end in texts}
    _write_all(files)
    return list(files)[-1]


def _write_all(files: dict[Path, str]) -> None:
    for path in filter(os.path.lexists, files):
        raise InputError(f"{path}: exists, and is never overwritten. Choose another name.")
    with ExitStack() as undo:
        for path, text in files.items():
            for folder in reversed(path.parents):
                if not folder.is_dir():
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            with path.open("x", encoding="utf-8") as file:
                undo.callback(path.unlink)
                file.write(text)
        undo.pop_all()


def files_of(path: Path) -> list[Path]:
    """All that `new` wrote, by the path that it returned."""
    return [path.with_suffix(".js"), path] if path.suffix == ".toml" else [path]


def next_steps(path: Path) -> list[str]:
    quoted = shlex.quote(str(path))
    return [f"tichu-sim check {quoted}", f"tichu-sim match {quoted} greedy"]
