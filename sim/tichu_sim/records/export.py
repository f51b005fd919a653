"""Write a run's deals as a BrettspielWelt log. Runs store no moves, so each is played again."""

import gzip
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tichu_sim.engine.position import DealRecord
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.files import PathArgument, require_unused
from tichu_sim.logs.narrator import narrate
from tichu_sim.logs.tch_writing import format_deal, player_name
from tichu_sim.records.replay import pairings_of, replay_all
from tichu_sim.runs.counts import named_count
from tichu_sim.runs.round_robin import read_round_robin
from tichu_sim.workers.counter import deal_counter

DEFAULT_LIMIT = 1000
MAX_LIMIT = 1_000_000  # so many deals still make a log that `replay` takes


def export(
    folder: PathArgument,
    out: PathArgument,
    *,
    format: str = "tch",
    limit: int | str = DEFAULT_LIMIT,
    pairing: Sequence[str] | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> int:
    """Write the first `limit` deals of a run to the file `out`, and return how many there were.

    They come in the order of `load(folder).deals`. `pairing` names two strategies, to write only
    their deals. A file whose name ends in .gz is compressed.
    """
    if str(format).lower() != "tch":
        raise InputError(f"unknown format {format!r}. {did_you_mean(str(format), ['tch'])}")
    most = named_count("limit", limit, most=MAX_LIMIT)
    run = read_round_robin(folder)
    pairings, path, count = pairings_of(run, pairing), Path(out).expanduser(), 0
    with _new_file(path, overwrite) as file, deal_counter("Wrote", is_shown=progress) as add_deals:
        for one in pairings:
            if count == most:
                break
            # Other readers find a gift's receiver by name, so each seat needs a name of its own.
            names = [f"{player_name(name)}_{seat}" for seat, name in enumerate(one.names * 2)]
            for deal in (deal for _, deals in replay_all(run, one, most - count) for deal in deals):
                file.write(format_deal(narrate(DealRecord.of(deal, one.job.rules), names)).encode())
                count += 1
                add_deals(1)
        if not count:
            raise InputError(f"{run.path}: holds no finished deals to export.")
    return count


@contextmanager
def _new_file(path: Path, overwrite: bool) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """A file that appears under its name only once it is whole."""
    _check_free(path, overwrite)
    target = path.resolve()
    draft = target.with_name(f".tichu-sim-export-{os.getpid()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("wb")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error
    try:
        with file:
            if path.suffix.lower() == ".gz":
                with gzip.GzipFile(path.stem, "wb", fileobj=file, mtime=0) as packed:
                    yield packed
            else:
                yield file
        _check_free(path, overwrite)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _check_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: is not a plain file. Name a file to write, such as deals.tch.")
    require_unused(path, overwrite)
