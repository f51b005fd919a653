"""A subject as JSON, so that a stored analysis needs no position file, log or run."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import state
from tichu_sim.engine.rules import Rules
from tichu_sim.studies.analyze.subjects import Subject
from tichu_sim.studies.playouts.choices import Choice
from tichu_sim.studies.playouts.questions import Question


def subject_to_json(subject: Subject) -> dict[str, Any]:
    """The table goes by its fields' names: how they lie in memory is no part of the format."""
    stored = asdict(subject)
    table = np.frombuffer(stored["question"].pop("table_bytes"), state.TABLE).reshape(())
    return stored | {"table": _fields_of(table)}


def subject_from_json(stored: Mapping[str, Any]) -> Subject:
    table = np.zeros((), state.TABLE)
    _fill_in(table, stored["table"])
    parts: dict[str, Any] = {
        key: tuple(part) if isinstance(part, list) else part
        for key, part in stored["question"].items()
    }
    question = Question(Rules(**parts.pop("rules")), table.tobytes(), **parts)
    chosen = None if stored["chosen"] is None else Choice(*stored["chosen"])
    return Subject(question, stored["origin"], stored["suits"], chosen)


def _fields_of(array: NDArray[Any]) -> Any:
    """A list ends with its last entry that is not zero, for most events are yet to come."""
    if array.dtype.names:
        return {name: _fields_of(array[name]) for name in array.dtype.names}
    return (np.trim_zeros(array, "b") if array.ndim == 1 else array).tolist()


def _fill_in(array: NDArray[Any], stored: Any) -> None:
    if array.dtype.names:
        for name in array.dtype.names:
            if name in stored or array[name].dtype.names:  # a field added since then stays zero
                _fill_in(array[name], stored[name])
    elif array.ndim == 1:
        array[: len(stored)] = stored
    else:
        array[...] = stored
