"""A table's folder: its settings, a file for each deal, and a log for each game."""

import json
import secrets
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import described_rules
from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument, write_atomically
from tichu_sim.logs.narrator import narrate
from tichu_sim.logs.tch_writing import format_deal, player_name
from tichu_sim.play.deal import LiveDeal, Start, Step
from tichu_sim.play.settings import PlaySettings
from tichu_sim.plugins.versions import RELEASED
from tichu_sim.records.named_deal import record_from_json
from tichu_sim.runs.entries import Entry, with_entries
from tichu_sim.runs.folder import fresh_folder, locked
from tichu_sim.runs.schema import validate

FORMAT = 1
SETTINGS = "table.json"
SIDES = ("You", "Right", "Partner", "Left")  # by seat


@dataclass(frozen=True)
class SavedDeal:
    game: int  # from 1
    number: int  # in its game, from 1
    start: Start
    steps: tuple[Step, ...] = ()
    bots: tuple[str, ...] = ()  # their names, for seats 1 to 3
    has_hints: bool = False
    record: DealRecord | None = None  # once it is over
    twin: DealRecord | None = None  # with the partner's strategy in the person's seat

    @cached_property
    def names(self) -> tuple[str, ...]:
        """For a log, whose readers tell the seats apart by their names."""
        others = zip(SIDES[1:], self.bots, strict=True)
        return (SIDES[0], *(player_name(f"{side}_{bot}") for side, bot in others))


class TableFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def settings(self, given: PlaySettings, chosen: Mapping[str, Any]) -> PlaySettings:
        """Those stored, if there are any, with the options that were `chosen` this time."""
        if not (file := self.path / SETTINGS).exists():
            return replace(given, seed=secrets.randbits(48)) if given.seed is None else given
        with _reading(file) as stored:
            before = validate(PlaySettings, stored["settings"], str(file), base=None)
        before = with_entries(before, _with_first_versions)
        for key, was in (("seed", before.seed), ("rules", described_rules(before.rules))):
            if key in chosen and getattr(given, key) != getattr(before, key):
                raise InputError(
                    f"{self.path}: this table began with {key} = {was}. Leave --{key} out, or "
                    "choose another folder."
                )
        return replace(before, **{key: getattr(given, key) for key in chosen})

    def save_settings(self, settings: PlaySettings) -> None:
        _write(self.path / SETTINGS, {"settings": settings.to_json()})

    def deals(self) -> list[SavedDeal]:
        found = []
        for count in range(1, len(list(self.path.glob("deals/[0-9]*.json"))) + 1):
            with _reading(self._file(count)) as stored:
                found.append(deal := _deal_from(stored["deal"]))
                if deal.record is None:
                    LiveDeal(deal.start, deal.steps)
        return found

    def save_deal(self, index: int, deal: SavedDeal) -> None:
        _write(self._file(index + 1), {"deal": asdict(deal)})

    def log(self, game: int) -> Path:
        return self.path / f"game-{game}.tch"

    def write_log(self, game: int, deals: Sequence[SavedDeal]) -> None:
        told = [narrate(one.record, one.names) for one in deals if one.game == game and one.record]
        if told:
            write_atomically(self.log(game), "".join(map(format_deal, told)).encode())

    def _file(self, count: int) -> Path:
        return self.path / "deals" / f"{count:05}.json"


@contextmanager
def opened_folder(out: PathArgument | None) -> Iterator[TableFolder]:
    """A new or a stored table, locked. If nothing comes to be saved, nothing is left behind."""
    path = fresh_folder("play") if out is None else Path(out).expanduser()
    is_ours = out is None or not path.exists()
    is_free = is_ours or (path.is_dir() and all(one.name[0] == "." for one in path.iterdir()))
    if not is_free and not (path / SETTINGS).is_file():
        raise InputError(f"{path}: is neither an empty folder nor a table's. Choose another.")
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        try:
            yield TableFolder(path.absolute())
        except KeyboardInterrupt as stop:
            if (path / SETTINGS).exists():
                command = shlex.join(["tichu-sim", "play", "--out", str(path)])
                stop.add_note(f"The game is saved. To go on:\n  {command}")
            raise
        finally:
            if is_ours and not (path / SETTINGS).exists():
                shutil.rmtree(path)


def _with_first_versions(place: str, bot: Entry) -> Entry:
    """A table that stores no version of what a bot borrows had only the first ones."""
    return bot if bot.borrows else bot.pinned(RELEASED)


def _write(file: Path, content: Mapping[str, Any]) -> None:
    write_atomically(file, json.dumps({"format": FORMAT, **content}).encode())


@contextmanager
def _reading(file: Path) -> Iterator[dict[str, Any]]:
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{file}: was written by a newer tichu-sim. Upgrade this one.")
        yield stored
    except InputError:
        raise
    except (FileNotFoundError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{file}: damaged ({type(error).__name__}: {error}).") from error


def _deal_from(stored: dict[str, Any]) -> SavedDeal:
    start = stored["start"] | {"record": record_from_json(stored["start"]["record"])}
    parts: dict[str, Any] = {
        "start": Start(**start),
        "steps": tuple(Step(*step) for step in stored["steps"]),
        "bots": tuple(stored["bots"]),
        **{key: stored[key] and record_from_json(stored[key]) for key in ("record", "twin")},
    }
    return SavedDeal(**stored | parts)
