"""Finished chunks on disk. A file's name holds its range and checksum, so one rename stores it."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tichu_sim.errors import InputError
from tichu_sim.files import write_atomically
from tichu_sim.runs.folder import command_on
from tichu_sim.text import notice
from tichu_sim.workers.jobs import Chunk, Series

_NAME = re.compile(r"(\d+)-(\d+)-([0-9a-f]{8})")


@dataclass(frozen=True, order=True)
class StoredChunk:
    first: int
    count: int
    checksum: int
    path: Path


class ChunkStore:
    """The chunks of a run, a folder for each series. Only the holder of the run's lock writes."""

    def __init__(self, run: Path, suffix: str = ".bin") -> None:
        self._run = run
        self._root = run.absolute() / "chunks"
        self._suffix = suffix
        self._sound: set[Path] = set()

    def add(self, chunk: Chunk[bytes]) -> None:
        name = chunk.series.name
        checksum = _checksum(name, chunk.first, chunk.count, chunk.value)
        path = self._root / name / f"{chunk.first:013}-{chunk.count}-{checksum:08x}{self._suffix}"
        # No sync: what a power cut tears fails its checksum, and is played again.
        write_atomically(path, chunk.value, sync=False)
        self._sound.add(path)

    def chunks(self, series: Series[Any]) -> list[StoredChunk]:
        """The files that lie within a series, in order and without overlaps."""
        found = [
            StoredChunk(int(parts[1]), int(parts[2]), int(parts[3], 16), path)
            for path in (self._root / series.name).glob(f"*{self._suffix}")
            if (parts := _NAME.fullmatch(path.name.removesuffix(self._suffix)))
        ]
        chunks, reached = [], series.start
        for chunk in sorted(found):
            if reached <= chunk.first and chunk.first + chunk.count <= series.stop:
                chunks.append(chunk)
                reached = chunk.first + chunk.count
        return chunks

    def count(self, series: Series[Any]) -> int:
        """How many of its numbers are stored."""
        return sum(chunk.count for chunk in self.chunks(series))

    def has(self, series: Series[Any]) -> bool:
        return self.count(series) == series.stop - series.start

    def gaps(self, series: Series[Any]) -> list[range]:
        """What is yet to be played. Damaged chunks are deleted, and so are among it."""
        while damaged := [chunk for chunk in self.chunks(series) if not self._is_sound(chunk)]:
            for chunk in damaged:
                notice(f"{chunk.path} is damaged, and will be played again.")
                chunk.path.unlink()
        for draft in (self._root / series.name).glob(".*.part"):
            draft.unlink()
        gaps, reached = [], series.start
        for chunk in self.chunks(series):
            gaps.append(range(reached, chunk.first))
            reached = chunk.first + chunk.count
        return [gap for gap in (*gaps, range(reached, series.stop)) if gap]

    def _is_sound(self, chunk: StoredChunk) -> bool:
        if chunk.path not in self._sound and _read_if_sound(chunk) is not None:
            self._sound.add(chunk.path)
        return chunk.path in self._sound

    def read(self, series: Series[bytes]) -> Iterator[Chunk[bytes]]:
        """The stored chunks of a series in order, one in memory at a time."""
        for chunk in self.chunks(series):
            data = _read_if_sound(chunk)
            if data is None:
                command = command_on(self._run, "resume")
                raise InputError(f"{chunk.path} is damaged. `{command}` plays it again.")
            yield Chunk(series, chunk.first, chunk.count, data)


def _read_if_sound(chunk: StoredChunk) -> bytes | None:
    data = chunk.path.read_bytes()
    checksum = _checksum(chunk.path.parent.name, chunk.first, chunk.count, data)
    return data if checksum == chunk.checksum else None


def _checksum(series: str, first: int, count: int, data: bytes) -> int:
    # The place is summed too, so that a file that was moved or renamed counts as damaged.
    return zlib.crc32(data, zlib.crc32(f"{series} {first} {count}".encode()))
