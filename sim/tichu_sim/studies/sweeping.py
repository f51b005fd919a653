"""`sweep`: play the same deals at each value of one parameter or one house rule."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from tichu_sim.engine.rules import CHOICES, Rules, RulesLike
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.fanout.folder import PathArgument, RunFolder, new_run
from tichu_sim.fanout.jobs import Fault, Series
from tichu_sim.fanout.pool import DEFAULT_TIME_LIMIT, Pool
from tichu_sim.fanout.store import ChunkStore
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.runs import config as configs
from tichu_sim.runs.chunks import PairingJob, totals_in
from tichu_sim.runs.counts import parse_count
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.settings import MAX_GAMES
from tichu_sim.stats.totals import Totals
from tichu_sim.studies import sweeping_findings as findings
from tichu_sim.studies.analysis import folders

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from tichu_sim.runs.tournaments import EntryLike

KIND = "sweep"
DEFAULT_DEALS = 100_000
MAX_VALUES = 100
MAX_GAME_DEALS = 1000

_LARGEST_CHUNK = 1 << 24  # only totals are kept, so memory sets no bound
_WORDS = {"true": True, "false": False}


class SweepSettings(configs.Table):
    format: configs.Count = configs.FORMAT
    param: str | None = None
    rule: str | None = None
    values: tuple[Any, ...] = ()
    strategy: Entry = Entry(source="heuristic")
    opponent: Entry | None = None
    deals: configs.EvenCount | None = None
    games: Annotated[configs.EvenCount, configs.whole_number(1, MAX_GAMES)] | None = None
    seed: configs.Seed = 0
    rules: configs.HouseRules = Rules()
    time_limit: configs.Seconds = DEFAULT_TIME_LIMIT

    @property
    def unit(self) -> str:
        return "deals" if self.games is None else "games"

    @property
    def count(self) -> int:
        return self.games or self.deals or DEFAULT_DEALS

    @property
    def teams(self) -> tuple[Entry, Entry]:
        return self.strategy, self.opponent or self.strategy


@dataclass(frozen=True, repr=False)
class Sweep:
    """`summary` is what `tichu-sim sweep --json` prints; docs/analysis.md describes it."""

    folder: Path
    summary: dict[str, Any]

    @property
    def effects(self) -> "DataFrame":
        """A row for each value: every measure, and its paired `_change` from the baseline."""
        import pandas as pd

        return pd.DataFrame(findings.flat_rows(self.summary))

    def figures(self) -> dict[str, "Figure"]:
        """The change in each measure against the value."""
        from tichu_sim.studies.sweeping_figure import sweep_figures

        return sweep_figures(self.summary)

    def __repr__(self) -> str:
        return f"<Sweep of {self.summary['param'] or self.summary['rule']} in {self.folder}>"


def sweep(
    config: PathArgument | None = None,
    *,
    param: str | None = None,
    rule: str | None = None,
    values: Sequence[Any] | None = None,
    strategy: "EntryLike | None" = None,
    opponent: "EntryLike | None" = None,
    deals: int | str | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    workers: int | None = None,
    address: str | None = None,
    time_limit: float | None = None,
    out: PathArgument | None = None,
    progress: bool = True,
) -> Sweep:
    """Play `strategy` against `opponent`, by default itself as it stands, at each of the `values`.

    They are values of the strategy's `param`, or of a house `rule`. The value that it has anyway
    is the baseline: it is always played, and the others are compared with it on the same cards.
    """
    options: dict[str, Any] = {"param": param, "rule": rule, "values": values, "seed": seed}
    options |= {"opponent": opponent, "deals": deals, "games": games, "rules": rules}
    settings = _settle(config, options | {"strategy": strategy, "time_limit": time_limit})
    pool = Pool(workers, address, time_limit=settings.time_limit, progress=progress)
    manifest = {"settings": settings.model_dump(mode="json", exclude_none=True)}
    with new_run(out, KIND, manifest, None if config is None else Path(config).stem) as run:
        return _STEPS.conduct(run, pool)


def _settle(config: PathArgument | None, options: Mapping[str, Any]) -> SweepSettings:
    settings = configs.read_settings(SweepSettings, config, options)
    for one, rival in (
        ("deals", "games"),
        ("games", "deals"),
        ("param", "rule"),
        ("rule", "param"),
    ):
        if options[one] is not None and options[rival] is None:
            settings = settings.model_copy(update={rival: None})
    try:
        return _checked(settings)
    except InputError as error:
        raise InputError(f"{config}: {error}" if config else str(error)) from None


def _checked(settings: SweepSettings) -> SweepSettings:
    if settings.deals and settings.games:
        raise InputError("give deals or games, not both.")
    if bool(settings.param) == bool(settings.rule):
        raise InputError("give either a param of the strategy or a house rule to sweep.")
    if len(settings.values) > MAX_VALUES:
        raise InputError(f"values: more than the limit of {MAX_VALUES}.")
    rule = settings.rule and settings.rule.strip().casefold().replace("-", "_")
    known = [field.name for field in fields(Rules)]
    if rule and rule not in known:
        raise InputError(f"unknown house rule {settings.rule!r}. {did_you_mean(rule, known)}")
    if rule == "target_score" and not settings.games:
        raise InputError("target_score has no bearing on single deals: give a number of games.")
    given = settings.values or CHOICES.get(rule or "", ())
    if not given:
        raise InputError(f"values: give those to try for {rule or settings.param}.")
    values = [_rule_value(rule, value) if rule else _number(value) for value in given]
    return settings.model_copy(update={"rule": rule, "values": tuple(values)})


def _number(given: Any) -> float:
    try:
        number = float(_WORDS.get(given.casefold(), given) if isinstance(given, str) else given)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"values: {given!r:.40} is not a number.")
    return number


def _rule_value(rule: str, given: Any) -> Any:
    if rule == "target_score":
        given = parse_count(given)
    elif not isinstance(CHOICES[rule][0], str):
        given = _number(given)
    return getattr(Rules(**{rule: given}), rule)


def _specs(settings: SweepSettings) -> dict[str, PlayerSpec]:
    specs = {}
    for place, entry in zip(("strategy", "opponent"), settings.teams, strict=True):
        specs[place], specs[f"{place}.partner"] = entry.team
    if settings.param:
        specs |= {f"values[{i}]": _team(settings, v)[0] for i, v in enumerate(settings.values)}
    return specs


def _team(settings: SweepSettings, value: Any) -> tuple[PlayerSpec, PlayerSpec]:
    """A partner that is named apart keeps its own parameters."""
    entry, name = settings.strategy, settings.param
    if name:
        others = {key: v for key, v in entry.params.items() if key.casefold() != name.casefold()}
        entry = entry.model_copy(update={"params": others | {name: value}})
    return entry.team


def _values(run: RunFolder, settings: SweepSettings) -> list[Any]:
    """Numbers in order; a rule's two settings with the baseline first."""
    if "baseline" not in run.manifest:
        return []
    values = list(dict.fromkeys([run.manifest["baseline"], *settings.values]))
    return values if settings.rule in CHOICES else sorted(values)


def _series(settings: SweepSettings, index: int, value: Any) -> Series[bytes]:
    sides = zip(_team(settings, value), settings.teams[1].team, strict=True)
    job = PairingJob(
        names=("a", "b"),
        seats=tuple(spec for pair in sides for spec in pair),
        rules=replace(settings.rules, **{settings.rule: value} if settings.rule else {}),
        seed=settings.seed,
        max_game_deals=MAX_GAME_DEALS if settings.games else None,
        totals_only=True,
    )
    return Series(f"value-{index:03}", job, stop=settings.count, largest=_LARGEST_CHUNK)


def _play(run: RunFolder, pool: Pool) -> None:
    settings = folders.stored_settings(SweepSettings, run)

    def blame(fault: Fault) -> str:
        return f"{folders.name_of(settings.teams[fault.player % 2])} failed in {fault}."

    params = folders.admit(run, pool, _specs(settings))["strategy"].params
    current = configs.folded(params if settings.param else asdict(settings.rules))
    baseline = current[str(settings.param or settings.rule).casefold()]
    if set(settings.values) == {baseline}:
        raise InputError(f"values: {baseline} is the baseline. Give another to compare with it.")
    run.save(baseline=baseline)
    series = [_series(settings, *numbered) for numbered in enumerate(_values(run, settings))]
    folders.fill(run, pool, ChunkStore(run.path, ".parquet"), series, settings.unit, blame)


def _results(run: RunFolder) -> Sweep:
    settings, store = folders.stored_settings(SweepSettings, run), ChunkStore(run.path, ".parquet")
    values, finished = _values(run, settings), {}
    for index, value in enumerate(values):
        chunks = store.read(_series(settings, index, value))
        totals = sum((totals_in(chunk.value) for chunk in chunks), Totals.empty())
        if 2 * totals.pairs == settings.count:  # a part could not be paired with the baseline
            finished[value] = totals
    strategy, opponent = settings.teams
    about = {
        **{
            "param": settings.param,
            "rule": settings.rule,
            "baseline": run.manifest.get("baseline"),
        },
        **{"strategy": folders.name_of(strategy), "opponent": folders.name_of(opponent)},
        "self_play": bool(settings.rule) and strategy.team == opponent.team,
        **{"unit": settings.unit, "count": settings.count, "seed": settings.seed},
        **{"complete": 0 < len(finished) == len(values), "fault": run.manifest.get("fault")},
    }
    return Sweep(run.path, findings.summarize(finished, about))


def _write(results: Sweep) -> None:
    summary = results.summary
    rows = {"effects": findings.flat_rows(summary)}
    folders.write_report(results.folder, summary, findings.page(summary), rows, results.figures())


_STEPS = folders.Kind(_play, _results, _write)
resume_run, load_run, report_run = _STEPS.resume_run, _STEPS.load_run, _STEPS.report_run
