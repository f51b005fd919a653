"""Read from source files what they import and which files they name, without running them."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tichu_sim.plugins import versions
from tichu_sim.plugins.libraries import BUILT_IN_CODE


def follow_imports(
    files: Mapping[Path, Path], home_of: Callable[[str], Path | None]
) -> dict[Path, Path]:
    """The files and all that import statements lead to, each with the folder that it is under.

    `home_of` gives that folder for a top-level name, or None for a module that does not count.
    """
    found, queue = dict(files), list(files)
    for file in queue:
        for parts, is_relative in _imports(file, found[file]):
            if (home := found[file] if is_relative else home_of(parts[0])) is None:
                continue
            for depth in range(1, len(parts) + 1):
                stem = home.joinpath(*parts[:depth])
                for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
                    if path not in found and BUILT_IN_CODE not in path.parents and path.is_file():
                        found[path] = home
                        queue.append(path)
    return found


def top_level_name(file: Path, home: Path) -> str:
    return file.relative_to(home).parts[0].partition(".")[0]


def built_ins_named(files: Iterable[Path]) -> set[str]:
    """The built-ins that the files import, by a statement or by a string."""
    names: list[tuple[str, ...]] = []
    for file in files:
        names += [parts for parts, is_relative in _imports(file, file.parent) if not is_relative]
        names += [tuple(text.split(".")) for text in _read(file)[1]]
    known = {(versions.PACKAGE, name) for name in versions.BUILT_INS}
    return {parts[1] for parts in names if parts[:2] in known}


def files_named(file: Path) -> Iterator[Path]:
    """The files whose paths from this one stand in a string, as in `HERE / "book.json"`."""
    for text in _read(file)[1]:
        with suppress(OSError, ValueError):
            if (path := (file.parent / text).resolve()).is_file():
                yield path


def _imports(file: Path, home: Path) -> Iterator[tuple[tuple[str, ...], bool]]:
    package = file.relative_to(home).parts[:-1]
    for level, name in _read(file)[0]:
        base = package[: len(package) + 1 - level] if level else ()
        yield (*base, *name.split(".")), level > 0


def _read(file: Path) -> tuple[list[tuple[int, str]], list[str]]:
    return _parse(file.read_bytes() if file.suffix.lower() == ".py" else b"")


@lru_cache(maxsize=1024)
def _parse(source: bytes) -> tuple[list[tuple[int, str]], list[str]]:
    """What is imported, each after its number of leading dots; and the strings."""
    imports: list[tuple[int, str]] = []
    strings = []
    with suppress(SyntaxError, ValueError):  # importing the file will say so
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                imports += [(0, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                prefix = f"{node.module}." if node.module else ""
                imports += [(node.level, prefix + alias.name) for alias in node.names]
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                strings.append(node.value)
    return imports, strings
