"""Paths that keep their meaning, and files that are whole or absent."""

import os
from pathlib import Path
from typing import TypeAlias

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
