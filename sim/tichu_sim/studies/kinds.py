"""Which module looks after each kind of run, so that `resume`, `load` and `report` take any.

A kind is named after its command. Its module has `resume_run(folder, *, workers, address,
time_limit, progress)`, `load_run(folder)` and `report_run(folder)`, each returning the kind's
results; its command's module has `present(results, args) -> int`.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from tichu_sim.errors import InputError
from tichu_sim.runs.folder import PathArgument, read_run

KINDS = {
    "tournament": "tichu_sim.runs.driver",
    "match": "tichu_sim.runs.driver",
    "analyze": "tichu_sim.studies.analyze.stored",
    "review": "tichu_sim.studies.review.run",
    "sweep": "tichu_sim.studies.sweep.run",
    "tune": "tichu_sim.studies.tune.run",
    "train": "tichu_sim.studies.train.run",
    "calls": "tichu_sim.studies.calls.run",
}


def kind_of(folder: PathArgument) -> str:
    kind = read_run(folder).kind
    if kind not in KINDS:
        raise InputError(f"{folder}: this tichu-sim knows no runs of kind {kind!r}. Upgrade it.")
    return kind


def handler(folder: PathArgument, action: str) -> Callable[..., Any]:
    kind = kind_of(folder)
    function: Callable[..., Any] | None = getattr(import_module(KINDS[kind]), f"{action}_run", None)
    if function is None:
        raise InputError(f"{folder}: `{action}` does not apply to a run of `{kind}`.")
    return function
