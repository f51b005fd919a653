"""Paths that keep their meaning, digests, and files that are whole or absent."""

import os
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

from tichu_sim.errors import InputError

PathArgument: TypeAlias = str | os.PathLike[str]


class Anchored:
    """A path as the user gave it, until the working directory changes; from then on absolute."""

    def __init__(self, path: PathArgument) -> None:
        self._given = Path(path).expanduser()
        self._absolute = self._given.absolute()

    @property
    def path(self) -> Path:
        is_still_there = self._given.exists() and self._given.absolute() == self._absolute
        return self._given if is_still_there else self._absolute


def digest(data: bytes) -> str:
    """By which a run knows a file of a bot's."""
    return sha256(data).hexdigest()[:16]


def require_unused(path: Path, overwrite: bool) -> None:
    """Refuse a file that holds anything, unless it is to be overwritten."""
    if path.exists() and path.stat().st_size and not overwrite:
        raise InputError(f"{path}: already exists. Choose another name, or pass --overwrite.")


def write_atomically(path: Path, data: bytes, *, sync: bool = True) -> None:
    """Readers find the old file or the new one, whenever the writer dies."""
    draft = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()
