"""Find one deal by its number, in a stored run or in a log."""

import operator
import os
from collections.abc import Sequence
from pathlib import Path

from tichu_sim.engine.rules import RulesLike, resolve_rules
from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.logs.one_log import deals_of, numbered_deal
from tichu_sim.logs.replayer import replay_deal
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.runs.folder import MANIFEST
from tichu_sim.text import printable

_PROBLEMS = {
    "illegal": "The log breaks the rules at line {}.",
    "incomplete": "The log is incomplete at line {}.",
    "score_differs": "The log gives another score at line {}.",
}


def find_deal(
    source: PathArgument,
    deal: int | None = None,
    *,
    pairing: Sequence[str] | None = None,
    rules: RulesLike | None = None,
) -> NamedDeal:
    """Without a number, the first deal."""
    if not os.fspath(source):
        raise InputError("name a run's folder or a log.")
    path = Path(source).expanduser()
    number = None if deal is None else plain_int("deal", deal)
    if is_run(path, pairing, rules):
        from tichu_sim.records.replay import replay_from_folder

        return replay_from_folder(path, number, pairing)
    return _in_log(path, 1 if number is None else number, rules)


def is_run(path: Path, pairing: Sequence[str] | None, rules: RulesLike | None) -> bool:
    """Otherwise it is taken for a log. What is only for the other kind is refused."""
    if (path / MANIFEST).is_file():
        if rules is not None:
            raise InputError(f"{path}: a run keeps its own rules. Leave the rules out.")
        return True
    if pairing is not None:
        if not path.exists():
            next(deals_of(path), None)  # says so, unless it is a log inside an archive
        raise InputError(f"{path}: is not a run, so it has no pairings. Leave the pairing out.")
    return False


def plain_int(what: str, value: int) -> int:
    """Also from one of NumPy's: numbers often come out of a DataFrame."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{what} must be a whole number, not {value!r}.")
    return operator.index(value)


def _in_log(path: Path, number: int, rules: RulesLike | None) -> NamedDeal:
    house_rules = None if rules is None else resolve_rules(rules)
    replayed = replay_deal(numbered_deal(path, number), house_rules)
    file, flaw = replayed.logged.file, replayed.flaw
    if replayed.record is None:
        assert flaw is not None
        raise InputError(
            printable(f"{file}, line {flaw.line}: deal {number} cannot be shown: {flaw.reason}")
        )
    # Pages get passed on, so the title names the file without its folders.
    return NamedDeal(
        f"Deal {number} of {Path(file).name}",
        replayed.record,
        tuple(replayed.names),
        replayed.status,
        problem=_PROBLEMS[replayed.status].format(flaw.line) if flaw else "",
        reason=flaw.reason[:1].upper() + flaw.reason[1:] if flaw else "",
    )
