"""Carry a training run from wherever it stands to its weights."""

from importlib.util import find_spec
from pathlib import Path

from tichu_sim.engine.rules import RulesLike
from tichu_sim.errors import InputError
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.reports.display import points
from tichu_sim.runs.folder import PathArgument, new_run, read_run, reopened_run
from tichu_sim.studies.lifecycle import load_strategies, pool_to_resume
from tichu_sim.studies.tournament.run import EntryLike
from tichu_sim.studies.train.results import Training, write_outputs
from tichu_sim.studies.train.settings import settle
from tichu_sim.studies.train.stored import StoredTraining
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.progress import notice


def train(
    config: PathArgument | None = None,
    *,
    teacher: EntryLike | None = None,
    imitation: int | str | None = None,
    rounds: int | None = None,
    deals: int | str | None = None,
    match: int | str | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    address: str | None = None,
    out: PathArgument | None = None,
    progress: bool = True,
) -> Training:
    """Make weights for `neural`: imitate a teacher, then improve in rounds. It needs PyTorch.

    Each option overrides the config's key of the same name; see docs/neural.md.
    """
    options = {
        **{"teacher": teacher, "imitation": imitation, "rounds": rounds, "deals": deals},
        **{"match": match, "seed": seed, "rules": rules, "time_limit": time_limit},
        **{"workers": workers, "address": address},
    }
    settings = settle(config, options)
    _require_torch()
    pool = settings.pool(progress=progress)
    stem = Path(config).stem if config else None
    with new_run(out, "train", {"settings": settings.to_json()}, stem) as folder:
        return _carry_on(StoredTraining(folder), pool, progress)


def resume_run(
    folder: PathArgument,
    *,
    workers: int | None,
    address: str | None,
    time_limit: float | None,
    progress: bool,
) -> Training:
    with reopened_run(folder) as opened:
        run = StoredTraining(opened)
        if run.is_complete:
            return write_outputs(run)
        _require_torch()
        pool = pool_to_resume(opened, workers, address, time_limit, progress)
        return _carry_on(run, pool, progress)


def load_run(folder: PathArgument) -> Training:
    return Training(StoredTraining(read_run(folder)))


def report_run(folder: PathArgument) -> Training:
    with reopened_run(folder) as opened:
        return write_outputs(StoredTraining(opened))


def _require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError("training needs PyTorch: pip install torch (the extra `train`).")


def _carry_on(run: StoredTraining, pool: Pool, progress: bool) -> Training:
    from tichu_sim.studies.train.rounds import Coach

    settings = run.settings
    specs = {"teacher": settings.teacher.spec, "the learner": PlayerSpec("neural")}
    specs |= {f"opponents[{at}]": one.spec for at, one in enumerate(settings.opponents)}
    run.folder.save(fault=None)
    try:
        with pool:
            load_strategies(run.folder, pool, specs)
            for done in Coach(run, pool).rounds():
                write_outputs(run)
                if progress:
                    verdict = "accepted" if done.accepted else "not accepted"
                    notice(
                        f"Round {done.number} of {settings.rounds}: {points(done.over_teacher)} "
                        f"points per deal over the teacher; {verdict}."
                    )
    except Fault as fault:
        run.folder.save(fault={"source": fault.series, "reason": str(fault)})
        return write_outputs(run)
    return Training(run)
