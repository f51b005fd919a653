"""Find one deal by its number, in a stored run or in a log."""

import operator
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tichu_sim.engine.rules import RulesLike, resolve_rules
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.fanout.folder import MANIFEST, PathArgument, read_run
from tichu_sim.formats.log_files import Unread, read_logs
from tichu_sim.formats.logged_deal import LoggedDeal
from tichu_sim.formats.replayer import replay_deal
from tichu_sim.reports.display import counted
from tichu_sim.reports.text import printable
from tichu_sim.reports.viewer.story import Story

if TYPE_CHECKING:
    from tichu_sim.fanout.pool import Pool
    from tichu_sim.runs.stored import Pairing, StoredRun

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
) -> Story:
    """Without a number, the first deal."""
    if not os.fspath(source):
        raise InputError("name a run's folder or a log.")
    path = Path(source).expanduser()
    number = None if deal is None else whole_number("deal", deal)
    if (path / MANIFEST).is_file():
        if rules is not None:
            raise InputError(f"{path}: a run keeps its own rules. Leave the rules out.")
        return _in_run(path, number, pairing)
    if pairing is not None:
        raise InputError(f"{path}: is not a run, so it has no pairings. Leave the pairing out.")
    return _in_log(path, 1 if number is None else number, rules)


def whole_number(what: str, value: int) -> int:
    """A plain int, also from NumPy's: numbers often come out of a DataFrame."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{what} must be a whole number, not {value!r}.")
    return operator.index(value)


def _in_run(path: Path, deal: int | None, names: Sequence[str] | None) -> Story:
    from tichu_sim.fanout.pool import Pool
    from tichu_sim.runs.recall import numbers_per_unit, recall, stored_row
    from tichu_sim.runs.stored import StoredRun

    run = StoredRun(read_run(path))
    pairing = _pairing(run, names)
    deal = pairing.series.start * numbers_per_unit(run) if deal is None else deal
    stored_row(run, pairing, deal)  # a wrong number is refused before anything is loaded
    with Pool(0, time_limit=run.settings.time_limit, progress=False) as pool:
        _require_same_code(run, pairing, pool)
        return recall(run, pairing, deal, pool)[0]


def _pairing(run: "StoredRun", names: Sequence[str] | None) -> "Pairing":
    if names is not None and (isinstance(names, str) or len(names) != 2):
        raise InputError(f"a pairing is two names, such as ('random', 'greedy'), not {names!r}.")
    for name in names or ():
        if name not in run.names:
            hint = did_you_mean(str(name), run.names)
            raise InputError(f"{run.path}: has no strategy {name!r}. {hint}")
        if name in run.faults:
            raise InputError(f"{run.path}: {name!r} was disqualified, so its deals do not count.")
    found = [one for one in run.pairings() if names is None or sorted(one.names) == sorted(names)]
    if not found:
        which = f" of {names[0]!r} against {names[1]!r}" if names else " that count"
        raise InputError(f"{run.path}: has no deals{which}.")
    if found[1:]:
        raise InputError(
            f"{run.path}: has {len(found):,} pairings. Choose one with --pairing, by two of "
            f"these names: {printable(', '.join(n for n in run.names if n not in run.faults))}."
        )
    return found[0]


def _require_same_code(run: "StoredRun", pairing: "Pairing", pool: "Pool") -> None:
    from tichu_sim.fanout.jobs import Fault
    from tichu_sim.runs.admission import Code, require_same_code

    for name, entry in zip(pairing.names, (pairing.a, pairing.b), strict=True):
        now: Code = {}
        for spec in entry.team:
            [found] = pool.inspect(
                {f"{run.path}: {name} is needed to play the deal": spec}
            ).values()
            if isinstance(found, Fault):
                raise InputError(f"{run.path}: {name} no longer loads: it {found.reason}.")
            now |= found.code
        require_same_code(run.path, name, run.folder.manifest.get("code", {}).get(name, now), now)


def _in_log(path: Path, number: int, rules: RulesLike | None) -> Story:
    house_rules = None if rules is None else resolve_rules(rules)
    replayed = replay_deal(_logged(path, number), house_rules)
    file, flaw = replayed.logged.file, replayed.flaw
    if replayed.record is None:
        assert flaw is not None
        raise InputError(
            printable(f"{file}, line {flaw.line}: deal {number} cannot be shown: {flaw.reason}")
        )
    # Pages get passed on, so the title names the file without its folders.
    return Story(
        f"Deal {number} of {Path(file).name}",
        replayed.record,
        tuple(replayed.names),
        replayed.status,
        problem=_PROBLEMS[replayed.status].format(flaw.line) if flaw else "",
        reason=flaw.reason[:1].upper() + flaw.reason[1:] if flaw else "",
    )


def _logged(path: Path, number: int) -> LoggedDeal:
    """Deals are numbered within a log, so a folder or an archive must hold just one.

    A log inside an archive is named as `replay` names it: games.zip/2019/1.tch.
    """
    archive = next((parent for parent in path.parents if parent.is_file()), None)
    log, wanted, count = None, None, 0
    for found in read_logs(archive or path):
        if archive and found.file != str(path):
            continue
        if isinstance(found, Unread):
            raise InputError(printable(found.message))
        if log not in (None, found.file):
            raise InputError(printable(f"{path}: holds several logs. Name one, such as {log}."))
        log = found.file
        if isinstance(found, LoggedDeal):
            count, wanted = found.number, found if found.number == number else wanted
        if wanted and log == str(path):
            break
    if log is None:
        raise InputError(f"{archive}: holds no log {str(path.relative_to(archive or ''))!r}.")
    if wanted is None:
        raise InputError(
            f"{path}: has no deal {number}. It holds {counted(count, 'deal')}, numbered from 1."
        )
    return wanted
