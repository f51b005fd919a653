"""What loading a strategy shows: its name, what it borrows, and the code that is shipped."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from tichu_sim.errors import InputError
from tichu_sim.files import digest
from tichu_sim.plugins.libraries import BUILT_IN_CODE
from tichu_sim.plugins.pitfalls import warning_about
from tichu_sim.plugins.players import PlayerSpec, borrows_of, load_chain
from tichu_sim.plugins.strategy import resolve_params
from tichu_sim.plugins.versions import is_built_in
from tichu_sim.workers.bundles import Bundle, pack
from tichu_sim.workers.jobs import Heartbeat, Job
from tichu_sim.workers.messages import Code

if TYPE_CHECKING:
    from tichu_sim.plugins.seating import Player


@dataclass(frozen=True)
class Profile:
    """The bundles are a strategy's own and its players', by source."""

    name: str
    params: dict[str, float]
    bundles: dict[str, Bundle]
    borrows: dict[str, int]
    """Store this, and give it back as `PlayerSpec.borrows` to play as before."""
    warning: str | None = None

    @property
    def code(self) -> Code:
        """Store this, to notice a change later. A built-in is told by its version instead."""
        return {key: one.digests for key, one in self.bundles.items() if not is_built_in(key)}

    def changes(self, recorded: Mapping[str, Mapping[str, str]]) -> list[str]:
        """How the code differs from a record of it, in phrases such as "helper.py differs"."""
        sources = self.code.keys() & recorded.keys()
        return sorted(
            {one for key in sources for one in _changes(self.bundles[key], recorded[key])}
        )


def _changes(bundle: Bundle, recorded: Mapping[str, str]) -> Iterator[str]:
    unrecorded = bundle.digests.keys() - recorded.keys()
    # A record need not hold the modules that only running the bot reveals.
    yield from (f"{name} is new" for name in unrecorded - bundle.revealed)
    for name, before in recorded.items():
        if name in bundle.digests:
            now = [bundle.digests[name]]
        else:
            # The module may now be imported from another folder, or not yet at all.
            twins = (other for other in unrecorded if _module_name(other) == _module_name(name))
            now = [bundle.digests[twin] for twin in twins if twin in bundle.revealed]
            path = Path(os.path.normpath(bundle.root / name))
            if path.is_relative_to(BUILT_IN_CODE):
                continue
            if not now and path.is_file():
                now = [digest(path.read_bytes())]
        if before not in now:
            yield f"{name} differs" if now else f"{name} is gone"


def _module_name(file: str) -> str:
    path = PurePosixPath(file)
    return path.parent.name if path.name == "__init__.py" else path.name


def add_late_code(late: Code, reported: Code, bundles: Mapping[str, Bundle]) -> None:
    """Add what a worker has loaded while playing, unless others have played with something else."""
    for source, files in reported.items():
        known = bundles[source].digests | late.get(source, {})
        if edited := [name for name in files if known.get(name, files[name]) != files[name]]:
            raise InputError(
                f"{source}: {edited[0]} has changed since the run began. "
                "Undo that, or start a new run."
            )
        late.setdefault(source, {}).update(files)


def profile_of(spec: PlayerSpec) -> Profile:
    """This imports the strategy into the calling process, but compiles nothing."""
    chain = load_chain(spec)
    strategy = chain[0][1].strategy
    params = resolve_params(strategy, spec.params)
    warning = warning_about(*chain[0])
    return Profile(strategy.name, params, pack(spec), borrows_of(chain), warning)


@dataclass(frozen=True)
class Inspection(Job[Profile]):
    spec: PlayerSpec

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return (self.spec,)

    def warm_up(self) -> None:
        """Nothing is played."""

    def run(
        self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int
    ) -> Profile:
        return profile_of(self.spec)
