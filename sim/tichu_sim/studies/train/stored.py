"""A training run on disk: a record of each round, the accepted versions, and one checkpoint."""

from dataclasses import asdict
from pathlib import Path

from tichu_sim.files import write_atomically
from tichu_sim.plugins.weight_files import opened_arrays
from tichu_sim.reports.display import Interval
from tichu_sim.runs.folder import MANIFEST
from tichu_sim.runs.run import Run
from tichu_sim.runs.schema import Schema, validate
from tichu_sim.studies.train.settings import TrainSettings

WEIGHTS_FILE, CHECKPOINT = "trained.npz", "checkpoint.npz"


class Round(Schema):
    """Round 0 is the imitation. Counts are from the start of the run; leads are per deal."""

    number: int
    deals: int
    cpu_hours: float
    over_teacher: Interval
    over_champion: Interval | None
    accepted: bool


class _History(Schema):
    rounds: list[Round]


class StoredTraining(Run[TrainSettings]):
    @property
    def rounds(self) -> list[Round]:
        stored = {"rounds": self.manifest.get("rounds", [])}
        return validate(_History, stored, str(self.path / MANIFEST), base=None).rounds

    @property
    def is_complete(self) -> bool:
        return len(self.rounds) > self.settings.rounds

    @property
    def versions(self) -> list[Path]:
        """The accepted weights, of which the last is the champion."""
        return [self._version(one.number) for one in self.rounds if one.accepted]

    def champion(self) -> bytes:
        """Its file, unless that is damaged."""
        with opened_arrays(self.versions[-1]) as arrays:
            dict(arrays)  # reading an array checks its sum
        return self.versions[-1].read_bytes()

    def checkpoint(self, number: int) -> Path:
        return self.path / "chunks" / f"learner-{number:04}.npz"

    def add(self, done: Round, weights: bytes, learner: bytes) -> None:
        """The manifest is written last: until then, the round before is whole and counts."""
        files = {self.checkpoint(done.number): learner}
        if done.accepted:
            files[self._version(done.number)] = weights
        for path, data in files.items():
            write_atomically(path, data)
        self.folder.save(rounds=[asdict(one) for one in (*self.rounds, done)])
        self.checkpoint(done.number - 1).unlink(missing_ok=True)

    def _version(self, number: int) -> Path:
        return self.path / "versions" / f"round-{number:04}.npz"
