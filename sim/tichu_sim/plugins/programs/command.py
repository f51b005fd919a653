"""How a program is started, and which files it consists of.

A program's source is its folder and then, where a file's name would be, its table as JSON. So it
is stored, shipped and moved like the path of any other strategy.
"""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tichu_sim.errors import InputError

KEYS = ("command", "files", "base")
_SOURCE = re.compile(r'(.*)/(\{"command": [^/]*\})', re.DOTALL)
CODE = {
    *(".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".sh", ".bash", ".rb", ".lua", ".pl", ".php"),
    *(".jl", ".r", ".go", ".rs", ".java", ".kts", ".scala", ".cs", ".dart", ".swift", ".hs"),
    *(".jar", ".class", ".wasm", ".dll", ".so", ".exe"),
}
_PATH_IN_TEXT = re.compile(r"[\w.-]*[./][\w./-]*\w")
_LARGEST_SCRIPT, _LARGEST_SPARE_FILE = 1_000_000, 20_000_000
_LONGEST_COMMAND = 10_000


def is_program(source: str) -> bool:
    return _SOURCE.fullmatch(source) is not None


@dataclass(frozen=True)
class Command:
    folder: Path
    words: tuple[str, ...]
    files: tuple[str, ...] = ()
    base: str | None = None

    @classmethod
    def of(cls, source: str) -> Self:
        found = _SOURCE.fullmatch(source)
        assert found is not None
        try:
            return cls._checked(json.loads(found[2]), Path(found[1] or "/"))
        except json.JSONDecodeError:
            raise InputError(f"{source!r:.200} names no program.") from None

    @classmethod
    def written_in(cls, folder: Path, table: Mapping[str, Any]) -> Self:
        """From a config. Its code is named from the folder, so that a copy of both will run."""
        given = cls._checked(table, folder.resolve())
        words = [os.path.expanduser(word) for word in given.words]  # noqa: PTH111 (keeps "./")
        for at, word in enumerate(words):
            if Path(word).is_absolute() and given._is_code(at, word):
                words[at] = ("" if at else "./") + os.path.relpath(word, given.folder)
        return cls(given.folder, tuple(words), given.files, given.base)

    @classmethod
    def _checked(cls, table: Mapping[str, Any], folder: Path) -> Self:
        words, files, base = table["command"], table.get("files", ()), table.get("base")
        if not words or not _are_texts(words) or not words[0]:
            example = words.split() if isinstance(words, str) else None
            raise InputError(
                "command: a list of words in quotes, as in command = "
                f"{json.dumps(example or ['node', 'bot.js']):.200}. No shell reads it."
            )
        if sum(len(os.fspath(word)) + 1 for word in words) > _LONGEST_COMMAND:
            raise InputError(f"command: longer than the limit of {_LONGEST_COMMAND:,} characters.")
        if not _are_texts(files := [files] if isinstance(files, str) else files):
            raise InputError('files: a list of patterns, as in files = ["lib/*.js"].')
        if not isinstance(base, str | None):
            raise InputError("base: a strategy's name, or the path of its file.")
        return cls(folder, tuple(map(os.fspath, words)), tuple(map(os.fspath, files)), base)

    @property
    def source(self) -> str:
        table = dict(zip(KEYS, (self.words, self.files, self.base), strict=True))
        text = json.dumps({key: value for key, value in table.items() if value})
        return str(self.folder / text.replace("/", r"\u002f"))

    @property
    def name(self) -> str:
        """That of its code, or else its last word."""
        own = (word for word in self.words[1:] if Path(word).suffix.lower() in CODE)
        word = self.words[0] if self.words[0].startswith(".") else next(own, self.words[-1])
        is_name = re.fullmatch(r"\w[\w@. -]{0,99}", Path(word).stem)
        return Path(word if is_name else self.words[0]).stem[:100].strip() or "program"

    def __str__(self) -> str:
        """Reports get published, so this names files without their folders."""
        return shlex.join(Path(word).name if "/" in word else word for word in self.words)

    def own_files(self) -> tuple[list[Path], list[Path]]:
        """Its code, and the other files that its command or its scripts name."""
        words = list(enumerate(self.words))
        code = [self._path(word) for at, word in words if self._is_code(at, word)]
        spare = [self._path(word) for word in self.words[1:] if not Path(word).is_absolute()]
        for file in code:
            for path in _named_in(file, self.folder):
                found = code if path.suffix.lower() in CODE else spare
                found += [] if path in found else [path]
        spare += [file.with_name("package.json") for file in code if file.suffix == ".js"]
        sizes = {path: _size(path) for path in spare if path.is_relative_to(self.folder)}
        return code, [one for one, n in sizes.items() if n is not None and n <= _LARGEST_SPARE_FILE]

    def _path(self, word: str) -> Path:
        return Path(os.path.normpath(self.folder / word))

    def _is_code(self, at: int, word: str) -> bool:
        if _size(path := self._path(word)) is None:
            return False
        if at:
            return path.suffix.lower() in CODE
        # An interpreter is installed on each node, and would not run from a copy.
        is_installed = path.parent.name == "bin" and (
            Path(word).is_absolute() or (path.parents[1] / "pyvenv.cfg").exists()
        )
        return "/" in word and not is_installed


def _are_texts(given: Any) -> bool:
    return isinstance(given, list | tuple) and all(
        isinstance(one, str | os.PathLike) and "\0" not in os.fspath(one) for one in given
    )


def _size(path: Path) -> int | None:
    """None for anything but a file."""
    with suppress(OSError, ValueError):
        return path.stat().st_size if path.is_file() else None
    return None


def _named_in(script: Path, folder: Path) -> Iterator[Path]:
    """The files whose relative paths stand in a script, with or without the script's own suffix."""
    if (_size(script) or 0) > _LARGEST_SCRIPT or b"\0" in (data := script.read_bytes()):
        return
    if script.suffix == ".py":
        from tichu_sim.plugins.files import sibling_modules

        yield from sibling_modules(script)
    words = re.findall(r"[\w./-]{1,200}", data.decode(errors="replace"))
    for word in sorted(filter(_PATH_IN_TEXT.fullmatch, set(words))):
        for start in () if word.startswith("/") else dict.fromkeys((script.parent, folder)):
            for name in (word, word + script.suffix, f"{word}/index{script.suffix}"):
                if _size(path := Path(os.path.normpath(start / name))) is not None:
                    yield path
