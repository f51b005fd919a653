"""What the settings of several kinds of run share. `--help` imports this, so it stays light."""

import re
from typing import Annotated, Any

from tichu_sim.engine.rules import MAX_TARGET_SCORE
from tichu_sim.errors import InputError
from tichu_sim.runs.counts import parse_count
from tichu_sim.runs.schema import Read

DEFAULT_STRATEGY = "neural"


def _score(given: Any) -> tuple[int, ...]:
    if isinstance(given, str):
        given = re.split(r"\s*[:,\s]\s*", given.strip())
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise InputError("a score is two numbers: your team's, then the other's.")
    return tuple(parse_count(one, least=-MAX_TARGET_SCORE, most=MAX_TARGET_SCORE) for one in given)


Score = Annotated[tuple[int, int], Read(_score)]
