"""Import a user's file, and find the modules beside it that it needs."""

import ast
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib import invalidate_caches
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from tichu_sim.errors import InputError
from tichu_sim.plugins.strategy import Strategy

_modules: dict[Path, tuple[str, ModuleType]] = {}


class _FreshLoader(SourceFileLoader):
    """Always reads the source: bytecode files miss an edit within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _SiblingFinder(MetaPathFinder):
    """Finds modules beside strategy files, the latest folder first; only `names`, if given."""

    def __init__(self, folders: list[str], names: set[str] | None = None) -> None:
        self.folders, self.names = folders, names

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if path or (self.names is not None and name not in self.names):
            return None
        spec = PathFinder.find_spec(name, self.folders)
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FreshLoader(name, spec.loader.path)
        return spec


_folders: list[str] = []
_last_resort = _SiblingFinder(_folders)  # for imports that a hook makes while it plays


def forget_files() -> None:
    """Import strategy files anew from now on: what they read at import may have changed."""
    _modules.clear()


def import_file(path: Path) -> ModuleType:
    """The module in a file, imported again if it, its siblings or its data have changed."""
    siblings = sibling_modules(path)
    if path in _modules:
        digest, module = _modules[path]
        if digest == _digest([*siblings, *data_files(module)]):
            return module
    name = f"tichu_plugin_{_digest(siblings)[:16]}"
    spec = spec_from_file_location(name, path, loader=_FreshLoader(name, str(path)))
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = module_from_spec(spec)
    with _siblings_first(path, siblings):
        spec.loader.exec_module(module)
    _modules[path] = _digest([*siblings, *data_files(module)]), module
    return module


def _digest(files: list[Path]) -> str:
    return sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def data_files(module: ModuleType, strategy: Strategy | None = None) -> list[Path]:
    """The files that the module's strategy says it needs."""
    folder, files = Path(module.__file__ or "").parent, []
    for pattern in getattr(strategy or getattr(module, "strategy", None), "files", ()):
        if Path(pattern).is_absolute() or ".." in Path(pattern).parts:
            raise InputError(f"files: {pattern!r} must lie in the strategy's folder.")
        if not (found := sorted(path for path in folder.glob(pattern) if path.is_file())):
            raise InputError(f"files: no file matches {pattern!r}.")
        files += found
    return files


@contextmanager
def _siblings_first(path: Path, siblings: list[Path]) -> Iterator[None]:
    """Two strategies may each have a `helpers.py`, and the working folder a third."""
    folder = str(path.parent)
    _folders[:] = [folder, *(other for other in _folders if other != folder)]
    if _last_resort not in sys.meta_path:
        sys.meta_path.append(_last_resort)
    tops = {file.relative_to(folder).parts[0].removesuffix(".py") for file in siblings[1:]}
    names = {name for name in tops if not _is_in_use_as_library(name)}
    for name in list(sys.modules):
        if name.partition(".")[0] in names:
            del sys.modules[name]
    invalidate_caches()
    finder = _SiblingFinder([folder], names)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


def _is_in_use_as_library(name: str) -> bool:
    """A sibling called `random.py` or `numpy.py` must not replace what the engine relies on."""
    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    is_installed = "site-packages" in file.parts or "dist-packages" in file.parts
    return is_installed or name in sys.stdlib_module_names or name in ("__main__", "tichu_sim")


def sibling_modules(file: Path, root: Path | None = None) -> list[Path]:
    """The file, and all under `root` (its folder) that import statements lead to from it."""
    root = root or file.parent
    # An installed strategy's neighbours are other packages; only its own package counts.
    own = None if root == file.parent else file.relative_to(root).parts[0]
    found = [file]
    for current in found:
        for parts in _imported_names(current, root):
            for depth in range(1, len(parts) + 1 if own in (None, parts[0]) else 0):
                stem = root.joinpath(*parts[:depth])
                for path in (stem / "__init__.py", stem.with_suffix(".py")):
                    if path.is_file() and path not in found:
                        found.append(path)
    return found


def _imported_names(file: Path, root: Path) -> Iterator[tuple[str, ...]]:
    try:
        tree = ast.parse(file.read_bytes(), str(file))
    except (SyntaxError, ValueError):
        return  # importing the file will say so
    package = file.relative_to(root).parts[:-1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = tuple(node.module.split(".")) if node.module else ()
            yield from ((*base, *module, alias.name) for alias in node.names)
