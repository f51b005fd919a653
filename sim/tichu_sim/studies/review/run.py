"""`review`: the costliest decisions of a logged game, as a stored run."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from tichu_sim.engine.position import DealRecord, RawEvent
from tichu_sim.engine.rules import Rules, RulesLike
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.logs.logged_deal import LoggedDeal
from tichu_sim.logs.one_log import deals_of, numbered_deal
from tichu_sim.logs.replayer import replay_deal
from tichu_sim.reports import page as study_page
from tichu_sim.reports.about import described_entry
from tichu_sim.reports.notebook import Printable
from tichu_sim.runs import config
from tichu_sim.runs.folder import PathArgument, RunFolder, new_run
from tichu_sim.runs.store import ChunkStore
from tichu_sim.studies import lifecycle
from tichu_sim.studies.analyze.run import Method, require_no_partner
from tichu_sim.studies.lifecycle import stored_settings
from tichu_sim.studies.playouts.sampling import seed_for
from tichu_sim.studies.review import findings as review_findings
from tichu_sim.studies.review.jobs import ReviewJob, decisions
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from tichu_sim.studies.tournament.run import EntryLike

KIND = "review"
DEFAULT_LAYOUTS = 2000
LEAST_LAYOUTS = 100  # with fewer, Student's t is not to be trusted as far out as is needed here
MAX_DEALS = 200


class ReviewSettings(Method):
    deals: Annotated[int, config.whole_number(LEAST_LAYOUTS, 1_000_000)] = DEFAULT_LAYOUTS
    deal: config.Count | None = None
    player: str | None = None
    rules: config.HouseRules | None = None


@dataclass(frozen=True, repr=False)
class Review(Printable):
    """`summary` is what `tichu-sim review --json` prints; docs/analysis.md describes it."""

    folder: Path
    summary: dict[str, Any]

    @cached_property
    def decisions(self) -> "DataFrame":
        """A row for each decision in which there was a choice, in the order of play."""
        import pandas as pd

        rows = review_findings.flat_rows(self.summary)
        frame = pd.DataFrame(rows, columns=review_findings.COLUMNS)
        kinds = dict.fromkeys(("cost", "cost_low", "cost_high"), "float64")
        return frame.astype(kinds | {"mistake": "bool"})

    @property
    def mistakes(self) -> "DataFrame":
        """The decisions whose cost was confirmed, the costliest first."""
        return self.decisions[self.decisions["mistake"]].sort_values("cost", ascending=False)

    def figures(self) -> dict[str, "Figure"]:
        """Each player's costliest mistakes."""
        from tichu_sim.studies.analyze.figures import review_figures

        return review_figures(self.summary)

    def _print(self) -> None:
        study_page.print_page(review_findings.page(self.summary))

    def __repr__(self) -> str:
        return f"<Review of {len(self.summary['decisions']):,} decisions in {self.folder}>"


def review(
    log: PathArgument,
    *,
    deal: int | None = None,
    player: str | None = None,
    strategy: "EntryLike | None" = None,
    deals: int | str | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    workers: int | None = None,
    address: str | None = None,
    time_limit: float | None = None,
    out: PathArgument | None = None,
    progress: bool = True,
) -> Review:
    """Find each player's costliest decisions in a log, or only in one `deal` or of one `player`.

    An alternative is picked on some layouts and measured on `deals` fresh ones. A mistake is a
    cost that stays above zero after allowing for the number of such measurements.
    """
    options: dict[str, Any] = {"deal": deal, "player": player, "strategy": strategy, "deals": deals}
    options |= {"seed": seed, "rules": rules, "time_limit": time_limit}
    settings = config.read_settings(ReviewSettings, None, options)
    require_no_partner(settings.strategy)
    path = Path(log).expanduser()
    pool = Pool(workers, address, time_limit=settings.time_limit, progress=progress)
    manifest = {"settings": settings.model_dump(mode="json", exclude_none=True), "log": path.name}
    with new_run(out, KIND, manifest | _read_game(path, settings)) as run:
        return _STEPS.conduct(run, pool)


def _read_game(log: Path, settings: ReviewSettings) -> dict[str, Any]:
    """The deals themselves go into the manifest, so that the run does not depend on the log."""
    deals, skipped, everyone = [], [], set()
    for logged in _logged_deals(log, settings.deal):
        replayed, wanted = replay_deal(logged, settings.rules), settings.player
        if replayed.record is None or replayed.status == "illegal":
            reason = replayed.flaw.reason if replayed.flaw else replayed.status
            skipped.append({"deal": logged.number, "status": replayed.status, "reason": reason})
            continue
        names = [name or f"seat {seat}" for seat, name in enumerate(replayed.names)]
        everyone.update(names)
        seats = [
            s for s, name in enumerate(names) if (wanted or name).casefold() == name.casefold()
        ]
        count = len(decisions(replayed.record, tuple(seats)))
        facts = {"deal": logged.number, "names": names, "seats": seats, "decisions": count}
        deals += [facts | {"record": asdict(replayed.record)}] if seats else []
    if not everyone:
        raise InputError(f"{log}: no deal can be reviewed: {skipped[0]['reason']}")
    if not deals:
        hint = did_you_mean(str(settings.player), sorted(everyone))
        raise InputError(f"{log}: has no player {settings.player!r}. {hint}")
    return {"deals": deals, "skipped": skipped}


def _logged_deals(log: Path, number: int | None) -> list[LoggedDeal]:
    if number is not None:
        return [numbered_deal(log, number)]
    deals = list(islice(deals_of(log), MAX_DEALS + 1))
    if not deals:
        raise InputError(f"{log}: holds no deals.")
    if len(deals) > MAX_DEALS:
        raise InputError(f"{log}: has more than the limit of {MAX_DEALS} deals. Choose one deal.")
    return deals


def _record(stored: Mapping[str, Any]) -> DealRecord:
    return DealRecord(
        rules=Rules(**stored["rules"]),
        first_eight=tuple(stored["first_eight"]),
        dealt=tuple(stored["dealt"]),
        starter=stored["starter"],
        gifts=tuple(map(tuple, stored["gifts"])),
        events=tuple(RawEvent(*event) for event in stored["events"]),
    )


def _series(run: RunFolder, settings: ReviewSettings) -> list[Series[bytes]]:
    def of(deal: Mapping[str, Any]) -> Series[bytes]:
        seed, seats = seed_for(settings.seed, deal["deal"]), tuple(deal["seats"])
        job = ReviewJob(
            settings.strategy.spec, seed, _record(deal["record"]), seats, settings.deals
        )
        return Series(f"deal-{deal['deal']:03}", job, stop=deal["decisions"], step=1)

    try:
        return [of(deal) for deal in run.manifest["deals"]]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{run.path}: its manifest is damaged ({error!r}).") from error


def _play(run: RunFolder, pool: Pool) -> None:
    settings = stored_settings(ReviewSettings, run)
    name, store = settings.strategy_name, ChunkStore(run.path, ".json")
    if lifecycle.admit(run, pool, {"strategy": settings.strategy.spec}):
        series = _series(run, settings)
        lifecycle.fill(run, pool, store, series, "decisions", lambda f: f"{name}'s {f.reason}.")


def _results(run: RunFolder) -> Review:
    settings, store = stored_settings(ReviewSettings, run), ChunkStore(run.path, ".json")
    series = _series(run, settings)
    judged = [
        {"deal": deal["deal"], "player": deal["names"][row["seat"]], **row}
        for one, deal in zip(series, run.manifest["deals"], strict=True)
        for chunk in store.read(one)
        for row in json.loads(chunk.value)
    ]
    about = {
        **{key: run.manifest.get(key) for key in ("log", "skipped", "fault")},
        "complete": len(judged) == sum(one.stop for one in series),
        "strategy": settings.strategy_name,
        **{"deals": settings.deals, "seed": settings.seed},
    }
    return Review(run.path, review_findings.summarize(judged) | about)


def _write(run: RunFolder, results: Review) -> None:
    summary, settings = results.summary, stored_settings(ReviewSettings, run)
    page, rows = review_findings.page(summary), {"decisions": review_findings.flat_rows(summary)}
    about = {"strategy": described_entry(settings.strategy)}
    study_page.write_report(run, summary, page, rows, results.figures(), ["mistakes"], about)


_STEPS = lifecycle.Kind(_play, _results, _write)
resume_run, load_run, report_run = _STEPS.resume_run, _STEPS.load_run, _STEPS.report_run
