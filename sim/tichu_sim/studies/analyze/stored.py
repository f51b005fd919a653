"""An analysis in a run's folder.

Each step follows from the outcomes of those before it. So playing, resuming and loading all take
the same steps, and differ only in where a step's chunks come from.
"""

from functools import partial

from tichu_sim.errors import InputError
from tichu_sim.reports import page as study_page
from tichu_sim.reports.about import described_entry, described_rules
from tichu_sim.runs.folder import PathArgument, RunFolder, new_run
from tichu_sim.runs.store import ChunkStore
from tichu_sim.studies import lifecycle
from tichu_sim.studies.analyze import page as printing, summary as summaries
from tichu_sim.studies.analyze.run import GROUNDWORK, Analysis, Method, analysed
from tichu_sim.studies.analyze.stored_subjects import subject_from_json, subject_to_json
from tichu_sim.studies.analyze.subjects import Subject
from tichu_sim.studies.lifecycle import stored_settings
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool

KIND = "analyze"

_RANKINGS = ("choices", "exchanges")


class _Unfinished(Exception):
    """A step lacks some of its chunks."""


def analyze_into(out: PathArgument, subject: Subject, method: Method, pool: Pool) -> Analysis:
    settings = method.model_dump(mode="json", exclude_none=True)
    with new_run(out, KIND, {"settings": settings, "subject": subject_to_json(subject)}) as run:
        return _STEPS.conduct(run, pool)


def _subject(run: RunFolder) -> Subject:
    try:
        return subject_from_json(run.manifest["subject"])
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"{run.path}: its manifest is damaged ({error!r}).") from error


def _read(store: ChunkStore, series: Series[bytes]) -> bytes:
    chunks = list(store.read(series))
    if sum(chunk.count for chunk in chunks) < series.stop:
        raise _Unfinished
    return b"".join(chunk.value for chunk in chunks)


def _filled(pool: Pool, store: ChunkStore, series: Series[bytes]) -> bytes:
    if series.name != GROUNDWORK:
        pool.fill(store, [series], label="Playing out", unit="layouts")
    elif store.gaps(series):
        [chunk] = pool.run([series], counted=False)
        store.add(chunk)
    return _read(store, series)


def _play(run: RunFolder, pool: Pool) -> None:
    method, subject = stored_settings(Method, run), _subject(run)
    if lifecycle.admit(run, pool, {"strategy": method.strategy.spec}):
        with lifecycle.keeping_fault(run, lambda f: f"{method.strategy_name}'s {f.reason}."):
            analysed(subject, method, partial(_filled, pool, ChunkStore(run.path)))


def _results(run: RunFolder) -> Analysis:
    method, subject = stored_settings(Method, run), _subject(run)
    try:
        summary = analysed(subject, method, partial(_read, ChunkStore(run.path)))
    except _Unfinished:
        summary = summaries.unanswered(subject, strategy=method.strategy_name, seed=method.seed)
    summary["fault"] = run.manifest.get("fault")
    return Analysis(summary, run.path)


def _write(run: RunFolder, results: Analysis) -> None:
    summary = results.summary
    page = study_page.Page(
        title="Analysis",
        overview=" ".join(f"{line}." for line in printing.situation(summary["position"])),
        warnings=study_page.warnings(summary),
        findings=[summary["advice"], *printing.details(summary)],
        tables=list(printing.tables(summary)),
        method=printing.method(summary),
    )
    rows = {key: summaries.flat_rows(summary[key]) for key in _RANKINGS}
    about = {
        "strategy": described_entry(stored_settings(Method, run).strategy),
        "rules": described_rules(_subject(run).question.rules),
    }
    study_page.write_report(run, summary, page, rows, results.figures(), _RANKINGS, about)


_STEPS = lifecycle.Kind(_play, _results, _write)
resume_run, load_run, report_run = _STEPS.resume_run, _STEPS.load_run, _STEPS.report_run
