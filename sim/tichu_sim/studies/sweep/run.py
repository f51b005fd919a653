"""`sweep`: play the same deals at each value of one parameter or one house rule."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.rules import CHOICES, RulesLike
from tichu_sim.errors import InputError
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.reports import page as study_page
from tichu_sim.reports.about import described_entry, described_rules
from tichu_sim.reports.notebook import Printable
from tichu_sim.runs import config as configs
from tichu_sim.runs.folder import PathArgument, RunFolder, new_run
from tichu_sim.runs.pairings import PairingJob, totals_in
from tichu_sim.runs.store import ChunkStore
from tichu_sim.stats.totals import Totals
from tichu_sim.studies import lifecycle
from tichu_sim.studies.lifecycle import stored_settings
from tichu_sim.studies.sweep import findings
from tichu_sim.studies.sweep.settings import SweepSettings, settle
from tichu_sim.workers.jobs import Fault, Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from tichu_sim.studies.tournament.run import EntryLike

KIND = "sweep"
MAX_GAME_DEALS = 1000

_LARGEST_CHUNK = 1 << 24  # only totals are kept, so memory sets no bound


@dataclass(frozen=True, repr=False)
class Sweep(Printable):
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
        from tichu_sim.studies.sweep.figure import sweep_figures

        return sweep_figures(self.summary)

    def _print(self) -> None:
        study_page.print_page(findings.page(self.summary))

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
    settings = settle(config, options | {"strategy": strategy, "time_limit": time_limit})
    pool = Pool(workers, address, time_limit=settings.time_limit, progress=progress)
    manifest = {"settings": settings.model_dump(mode="json", exclude_none=True)}
    with new_run(out, KIND, manifest, None if config is None else Path(config).stem) as run:
        return _STEPS.conduct(run, pool)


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
    settings = stored_settings(SweepSettings, run)

    def blame(fault: Fault) -> str:
        return f"{settings.teams[fault.player % 2].label} failed in {fault}."

    if not (profiles := lifecycle.admit(run, pool, _specs(settings))):
        return
    params = profiles["strategy"].params
    current = configs.folded(params if settings.param else asdict(settings.rules))
    baseline = current[str(settings.param or settings.rule).casefold()]
    if set(settings.values) == {baseline}:
        raise InputError(f"values: {baseline} is the baseline. Give another to compare with it.")
    run.save(baseline=baseline)
    series = [_series(settings, *numbered) for numbered in enumerate(_values(run, settings))]
    lifecycle.fill(run, pool, ChunkStore(run.path, ".parquet"), series, settings.unit, blame)


def _results(run: RunFolder) -> Sweep:
    settings, store = stored_settings(SweepSettings, run), ChunkStore(run.path, ".parquet")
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
        **{"strategy": strategy.label, "opponent": opponent.label},
        "self_play": bool(settings.rule) and strategy.team == opponent.team,
        **{"unit": settings.unit, "count": settings.count, "seed": settings.seed},
        **{"complete": 0 < len(finished) == len(values), "fault": run.manifest.get("fault")},
    }
    return Sweep(run.path, findings.summarize(finished, about))


def _write(run: RunFolder, results: Sweep) -> None:
    summary, settings = results.summary, stored_settings(SweepSettings, run)
    rows = {"effects": findings.flat_rows(summary)}
    about = dict(zip(("strategy", "opponent"), map(described_entry, settings.teams), strict=True))
    study_page.write_report(
        run,
        summary,
        findings.page(summary),
        rows,
        results.figures(),
        ["effects"],
        about=about | {"rules": described_rules(settings.rules)},
    )


_STEPS = lifecycle.Kind(_play, _results, _write)
resume_run, load_run, report_run = _STEPS.resume_run, _STEPS.load_run, _STEPS.report_run
