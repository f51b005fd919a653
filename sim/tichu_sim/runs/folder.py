"""A run's folder: its manifest, run.json, and the lock that keeps it to one writer."""

import json
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from tichu_sim._version import __version__
from tichu_sim.errors import InputError
from tichu_sim.files import Anchored, PathArgument, write_atomically

FORMAT = 2  # `migrations` reads the earlier ones
MANIFEST = "run.json"
CONFIG = "config.toml"
RESULTS = Path("results")
_LOCK = ".lock"


class RunFolder:
    """`manifest` is a JSON object: `format`, `kind`, `version`, and whatever the kind adds."""

    def __init__(self, path: Path, manifest: dict[str, Any], *, is_kept: bool = True) -> None:
        self._place = Anchored(path)
        self.manifest = manifest
        self.is_kept = is_kept

    @property
    def path(self) -> Path:
        return self._place.path

    @property
    def kind(self) -> str:
        return str(self.manifest["kind"])

    def save(self, **changes: Any) -> None:
        self.manifest |= changes
        if self.is_kept:
            text = json.dumps(self.manifest, indent=2) + "\n"
            write_atomically(self.path / MANIFEST, text.encode())

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around code that takes the manifest apart."""
        try:
            yield
        except InputError:
            raise
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise InputError(f"{self.path / MANIFEST}: damaged ({error!r}).") from error


def command_on(path: Path, *command: str) -> str:
    return shlex.join(["tichu-sim", *command, str(path)])


def read_run(folder: PathArgument) -> RunFolder:
    """A run, for reading only."""
    path = Path(folder).expanduser()
    file = path / MANIFEST
    if not file.is_file():
        problem = f"it has no {MANIFEST}" if path.is_dir() else "there is no such folder"
        raise InputError(f"{path}: not a run: {problem}.")
    try:
        manifest = json.loads(file.read_bytes())
        is_newer = manifest["format"] > FORMAT
        if not is_newer and not isinstance(manifest["kind"], str):
            raise TypeError("kind is not text")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file}: damaged ({type(error).__name__}: {error}).") from error
    if is_newer:
        raise InputError(
            f"{path}: written in format {manifest['format']} by a newer tichu-sim "
            f"({manifest.get('version')}); this one ({__version__}) reads format {FORMAT}. "
            "Upgrade tichu-sim."
        )
    return RunFolder(path, manifest)


@contextmanager
def reopened_run(folder: PathArgument) -> Iterator[RunFolder]:
    """An existing run, locked for writing."""
    path = read_run(folder).path
    with locked(path), _resumable(path):
        yield read_run(path)


@contextmanager
def new_run(
    out: PathArgument | None, name: str | None, manifest: Mapping[str, Any]
) -> Iterator[RunFolder]:
    """A new run, locked for writing: in `out`, or in a fresh folder `results/<name>`.

    With neither, it lives in a temporary folder until the `with` statement ends.
    If bad input comes to light before anything is played, nothing is left behind.
    """
    manifest = {"format": FORMAT, "version": __version__, **manifest}
    if out is None and name is None:
        with TemporaryDirectory(prefix="tichu-sim-") as scratch:
            yield RunFolder(Path(scratch), manifest, is_kept=False)
        return
    path = fresh_folder(str(name)) if out is None else Path(out).expanduser()
    is_ours = out is None or not path.exists()
    require_empty(path)
    path.mkdir(parents=True, exist_ok=True)
    with locked(path), _resumable(path):
        require_empty(path)
        run = RunFolder(path, manifest)
        try:
            run.save()
            yield run
        except InputError:
            if not (run.path / "chunks").exists():
                _undo(run.path, is_ours)
            raise


def _undo(path: Path, is_ours: bool) -> None:
    if is_ours:
        shutil.rmtree(path)
    else:
        for name in (MANIFEST, CONFIG, _LOCK):
            (path / name).unlink(missing_ok=True)


def fresh_folder(stem: str) -> Path:
    RESULTS.mkdir(exist_ok=True)
    for number in count(1):
        path = RESULTS / (stem if number == 1 else f"{stem}-{number}")
        try:
            path.mkdir()
        except FileExistsError:
            continue
        return path
    raise AssertionError("count() has no end")


def require_empty(path: Path) -> None:
    if (path / MANIFEST).exists():
        raise InputError(
            f"{path}: already holds a run, which is never overwritten. Choose another folder, "
            f"or go on with `{command_on(path, 'resume')}`."
        )
    leftovers = {_LOCK, f".{MANIFEST}.part"}
    if path.exists() and (not path.is_dir() or {f.name for f in path.iterdir()} - leftovers):
        raise InputError(f"{path}: exists and is not an empty folder. Choose another.")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    # The system lets go of this lock when its holder dies, however it dies.
    lock = FileLock(path / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"{path}: another process is writing this run. Wait for it, or stop it."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _resumable(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OSError) as stop:
        if (path / MANIFEST).exists():
            stop.add_note(f"What was played is kept. To go on:\n  {command_on(path, 'resume')}")
        raise
