"""Carry strategies, as they were at the start, to workers that share no disk with the driver."""

import ast
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from tichu_sim.errors import InputError
from tichu_sim.plugins.loading import is_path, load_strategy, source_files
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.workers.jobs import Heartbeat, Job

if TYPE_CHECKING:
    from tichu_sim.plugins.seating import Player

MAX_BUNDLE_BYTES = 500_000_000
_LARGEST_MENTIONED_FILE = 20_000_000


@dataclass(frozen=True)
class Bundle:
    """A strategy's files, or a weights file. An installed strategy's are compared, not sent."""

    source: str
    root: Path
    digests: dict[str, str]
    contents: dict[str, bytes] = field(repr=False)
    default_player: str | None

    def locate(self, shelf: Path) -> str:
        """The source to load on this machine: the original if it is unchanged, else a copy."""
        if not self.contents:
            if _digests(source_files(self.source)[1]) != self.digests:
                raise InputError(
                    f"the strategy {self.source!r} on {os.uname().nodename} is not the one that "
                    "the run began with. Install the same version on every node."
                )
            return self.source
        with suppress(OSError):
            originals = {name: self.root / name for name in self.digests}
            if _digests(originals) == self.digests:
                return self.source
        return str(self._unpack(shelf) / Path(self.source).resolve().name)

    def _unpack(self, shelf: Path) -> Path:
        key = sha256(repr([(n, _digest(data)) for n, data in self.contents.items()]).encode())
        folder = shelf / key.hexdigest()[:32]
        if not folder.is_dir():
            shelf.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=shelf) as draft:
                for name, data in self.contents.items():
                    path = Path(draft, "files", name)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
                with suppress(OSError):  # Another worker was quicker.
                    Path(draft, "files").rename(folder)
        return folder


@dataclass(frozen=True)
class Profile:
    """What loading a strategy showed. The bundles are its own and its players', by source."""

    name: str
    params: dict[str, float]
    bundles: dict[str, Bundle]

    @property
    def code(self) -> dict[str, dict[str, str]]:
        """For each source, the digest of each file: store this, to notice a change later."""
        return {source: bundle.digests for source, bundle in self.bundles.items()}


@dataclass(frozen=True)
class Inspection(Job[Profile]):
    spec: PlayerSpec

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return (self.spec,)

    def run(
        self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int
    ) -> Profile:
        return Profile(players[0].strategy.name, players[0].params, pack(self.spec))


def bundle_keys(spec: PlayerSpec) -> set[str]:
    """The sources and the weights files that a spec names."""
    return {key for one in _chain(spec) for key in (one.source, one.weights) if key}


def _chain(spec: PlayerSpec | None) -> Iterator[PlayerSpec]:
    while spec is not None:
        yield spec
        spec = spec.player


def pack(spec: PlayerSpec) -> dict[str, Bundle]:
    """Bundles for a strategy and for all that may play its rollouts. This imports them."""
    bundles = {one.weights: _pack_weights(one.weights) for one in _chain(spec) if one.weights}
    sources = [one.source for one in _chain(spec)]
    for source in sources:
        if source not in bundles:
            bundle = bundles[source] = _pack(source)
            sources += filter(None, [bundle.default_player])
    return bundles


def _pack(source: str) -> Bundle:
    root, files = source_files(source)
    _require_small(source, files)
    travelling = _mentioned(root, files) | files if is_path(source) else {}
    contents = {name: path.read_bytes() for name, path in sorted(travelling.items())}
    return Bundle(source, root, _digests(files), contents, load_strategy(source).player)


def _pack_weights(file: str) -> Bundle:
    path = Path(file)
    _require_small(file, files := {path.name: path})
    return Bundle(file, path.parent, _digests(files), {path.name: path.read_bytes()}, None)


def _require_small(source: str, files: Mapping[str, Path]) -> None:
    if sum(path.stat().st_size for path in files.values()) > MAX_BUNDLE_BYTES:
        raise InputError(f"{source}: its files exceed the limit of {MAX_BUNDLE_BYTES:,} bytes.")


def _mentioned(root: Path, files: Mapping[str, Path]) -> dict[str, Path]:
    """Undeclared files beside the code that it names in a string, as in `HERE / "book.json"`.

    They travel, but are not compared: the strategy may be writing to them.
    """
    found = {}
    for code in (path for path in files.values() if path.suffix == ".py"):
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(ast.parse(code.read_bytes())):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    with suppress(OSError, ValueError):
                        path = (code.parent / node.value).resolve()
                        if path.is_file() and path.stat().st_size <= _LARGEST_MENTIONED_FILE:
                            found[path.relative_to(root.resolve()).as_posix()] = path
    return found


def _digests(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: _digest(path.read_bytes()) for name, path in files.items()}


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
