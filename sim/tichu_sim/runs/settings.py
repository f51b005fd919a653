"""The settings that tournaments, call studies, tuning and training have in common."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Annotated, Any, Self

from tichu_sim.engine.rules import Rules
from tichu_sim.runs import config
from tichu_sim.runs.folder import PathArgument
from tichu_sim.workers.pool import DEFAULT_TIME_LIMIT, MAX_WORKERS, Pool


class PoolSettings(config.Table):
    format: config.Count = config.FORMAT
    seed: config.Seed = 0
    rules: config.HouseRules = Rules()
    time_limit: config.Seconds = DEFAULT_TIME_LIMIT
    workers: Annotated[int, config.whole_number(0, MAX_WORKERS)] | None = None
    address: str | None = None

    @classmethod
    def read(cls, path: PathArgument | None, options: Mapping[str, Any]) -> Self:
        """As `read_settings`. Where to play is one choice, so an option overrides both keys."""
        settings = config.read_settings(cls, path, options)
        if options.get("workers") == 0 and options.get("address") is None:
            return settings.model_copy(update={"address": None})
        if options.get("address") and options.get("workers") is None and settings.workers == 0:
            return settings.model_copy(update={"workers": None})
        return settings

    def pool(self, *, progress: bool) -> Pool:
        return Pool(self.workers, self.address, time_limit=self.time_limit, progress=progress)

    def to_json(self) -> dict[str, Any]:
        """What is stored with a run: where it was played makes no difference."""
        return self.model_dump(mode="json", exclude={"workers", "address"}, exclude_none=True)


def private_seed(purpose: str) -> int:
    """A seed that nobody would type, so that no tournament replays the cards of a fit."""
    digest = sha256(purpose.encode()).digest()
    return int.from_bytes(digest[:6], "big")  # small enough for any reader of JSON
