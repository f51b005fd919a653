"""Carry strategies, as they were at the start, to workers that share no disk with the driver."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import islice
from pathlib import Path, PurePosixPath

from tichu_sim.errors import InputError
from tichu_sim.files import digest
from tichu_sim.plugins.importer import home_of
from tichu_sim.plugins.libraries import is_users
from tichu_sim.plugins.loading import Loaded, is_path, load
from tichu_sim.plugins.players import PlayerSpec, borrows_of, load_chain
from tichu_sim.plugins.statements import files_named, top_level_name
from tichu_sim.plugins.versions import is_built_in

MAX_BUNDLE_BYTES = 500_000_000
_LARGEST_MENTIONED_FILE = 20_000_000
# A bot may lie in a home folder, so the search for what it might import later has bounds.
_MOST_ENTRIES_SEARCHED = 10_000
_MOST_SPARE_BYTES = 20_000_000
_IMPORTS_UNSEEN = re.compile(rb"importlib|__import__|sys\.path|addsitedir|runpy|pickle|exec\(")


@dataclass(frozen=True)
class Bundle:
    """A strategy's files, or a weights file. An installed strategy's are compared, not sent.

    Files and folders are named by their paths from `root`, which may begin with "..".
    """

    source: str
    root: Path
    digests: dict[str, str]
    contents: dict[str, bytes] = field(repr=False)
    default_player: str | None = None
    """Unless it is a built-in, which needs no bundle, and whose version may differ by spec."""
    revealed: frozenset[str] = frozenset()
    """Those of `digests` that no import statement leads to within the root."""
    homes: dict[str, str] = field(default_factory=dict)
    """The folder of each top-level module that is not in the root."""

    def locate(self, shelf: Path, borrows: Mapping[str, int] = {}) -> str:
        """The source to load on this machine: the original if it is unchanged, else a copy."""
        if not self.contents:
            loaded = load(self.source, borrows)
            if _digests(_named(loaded, loaded.own_files())) != self.digests:
                raise InputError(
                    f"the strategy {self.source!r} on {os.uname().nodename} is not the one that "
                    "the run began with. Install the same version on every node."
                )
            return self.source
        with suppress(OSError):
            originals = {name: self.root / name for name in self.digests}
            if self.root.is_dir() and _digests(originals) == self.digests:
                return self.source
        return str(self._unpack(shelf) / Path(self.source).resolve().name)

    def name_of(self, file: Path, root: Path) -> str:
        """The name of a file that a worker has loaded for the strategy, located in `root`."""
        name = Path(os.path.relpath(file, root)).as_posix()
        if name in self.contents or root in file.parents:
            return name
        # From a copy too, an absolute path leads to the original.
        return Path(os.path.relpath(file, self.root)).as_posix()

    def _unpack(self, shelf: Path) -> Path:
        """The root's copy, under as many of its parents as the names climb."""
        climb = max(
            PurePosixPath(n).parts.count("..") for n in (*self.contents, *self.homes.values())
        )
        inner = Path(*self.root.parts[len(self.root.parts) - climb :])
        files = [(str(inner / name), digest(data)) for name, data in self.contents.items()]
        folder = shelf / sha256(repr(files).encode()).hexdigest()[:32]
        if not folder.is_dir():
            shelf.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=shelf) as draft:
                for name, data in self.contents.items():
                    path = Path(os.path.normpath(Path(draft, "files", inner, name)))
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
                    path.chmod(0o700)  # any of them may be a program
                with suppress(OSError):  # Another worker was quicker.
                    Path(draft, "files").rename(folder)
        return folder / inner


def bundle_keys(spec: PlayerSpec | None) -> set[str]:
    """The sources and the weights files that a spec names."""
    if spec is None:
        return set()
    return {key for key in (spec.source, spec.weights) if key} | bundle_keys(spec.player)


def pack(spec: PlayerSpec) -> dict[str, Bundle]:
    """Bundles for a strategy and for all that may play its rollouts. This imports them."""
    chain = load_chain(spec)
    bundles = {link.weights: _pack_weights(link.weights) for link, _ in chain if link.weights}
    bundles |= {link.source: _pack(link.source, loaded) for link, loaded in reversed(chain)}
    players = [bundle.default_player for bundle in bundles.values()]
    for source in players:
        if source is not None and source not in bundles:
            bundles[source] = _pack(source, load(source, {**spec.borrows, **borrows_of(chain)}))
            players.append(bundles[source].default_player)
    return bundles


def _pack(source: str, loaded: Loaded) -> Bundle:
    code, own = loaded.code(), _named(loaded, loaded.own_files())
    _require_small(source, files := dict(sorted((own | _named(loaded, code)).items())))
    player = loaded.strategy.player
    player = None if player is None or is_built_in(player) else player
    if not is_path(source):
        return Bundle(source, loaded.root, _digests(files), {}, player)
    modules = _spare_modules(loaded, code) | code
    spare = loaded.command.own_files()[1] if loaded.command else []
    travelling = _named(loaded, [*modules, *_mentioned(loaded.root, modules), *spare]) | files
    contents = {name: path.read_bytes() for name, path in sorted(travelling.items())}
    with loaded.scope.active():
        names = {top_level_name(file, home) for file, home in modules.items()}
        found = {name: home_of(loaded.scope, name) for name in names if name.isidentifier()}
    homes = {name: loaded.name_of(at) for name, at in found.items() if at and at != loaded.root}
    digests = {name: digest(contents[name]) for name in files}
    revealed = frozenset(files.keys() - own.keys())
    return Bundle(source, loaded.root, digests, contents, player, revealed, homes)


def _pack_weights(file: str) -> Bundle:
    path = Path(file)
    _require_small(file, files := {path.name: path})
    return Bundle(file, path.parent, _digests(files), {path.name: path.read_bytes()})


def _require_small(source: str, files: Mapping[str, Path]) -> None:
    if sum(path.stat().st_size for path in files.values()) > MAX_BUNDLE_BYTES:
        raise InputError(f"{source}: its files exceed the limit of {MAX_BUNDLE_BYTES:,} bytes.")


def _spare_modules(loaded: Loaded, code: Mapping[Path, Path]) -> dict[Path, Path]:
    """What a bot that imports by computed names or paths might load while it plays.

    They travel, but count as its code only once it has loaded them.
    """
    if not any(_IMPORTS_UNSEEN.search(file.read_bytes()) for file in code):
        return {}
    with loaded.scope.active():
        added = [Path(entry).resolve() for entry in loaded.scope.added_paths()]
    # Packages first: a module of theirs may be the one that is chosen by name.
    packages = {file.parent: home for file, home in code.items() if file.parent != home}
    folders = packages | {folder: folder for folder in (*added, loaded.root)}
    found, room = {}, _MOST_SPARE_BYTES
    for path, home in islice(_walk(folders, loaded.root), _MOST_ENTRIES_SEARCHED):
        with suppress(OSError):
            if path.suffix == ".py" and os.access(path, os.R_OK) and path.is_file():
                size = path.stat().st_size
                if path not in found and size <= room:
                    found[path], room = home, room - size
    return found


def _walk(folders: Mapping[Path, Path], root: Path) -> Iterator[tuple[Path, Path]]:
    """The entries under some folders, shallow ones first, each with its folder's home."""
    queue = list(folders.items())
    for folder, home in queue:
        with suppress(OSError):
            for path in sorted(folder.iterdir()) if is_users(folder, root) else ():
                yield path, home
                if path.is_dir() and not path.is_symlink() and not path.name.startswith("."):
                    queue.append((path, home))


def _mentioned(root: Path, modules: Iterable[Path]) -> Iterator[Path]:
    """Undeclared files beside the code that it names in a string.

    They travel, but are not compared: the strategy may be writing to them.
    """
    for module in modules:
        for path in files_named(module):
            is_beside = path.is_relative_to(root) or path.is_relative_to(module.parent)
            if is_beside and path.stat().st_size <= _LARGEST_MENTIONED_FILE:
                yield path


def _named(loaded: Loaded, files: Iterable[Path]) -> dict[str, Path]:
    return {loaded.name_of(file): file for file in files}


def _digests(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: digest(path.read_bytes()) for name, path in files.items()}
