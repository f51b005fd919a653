"""`analyze`: rank the choices of a hand or a position."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from tichu_sim.engine import state
from tichu_sim.engine.rules import RulesLike
from tichu_sim.errors import InputError
from tichu_sim.reports.notebook import Printable
from tichu_sim.runs import config
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.folder import PathArgument
from tichu_sim.studies.analyze import summary as summaries
from tichu_sim.studies.analyze.subjects import Request, Subject, subject_of
from tichu_sim.studies.playouts.choices import Choice, candidate_exchanges, legal_choices
from tichu_sim.studies.playouts.comparing import BY_GAME, BY_POINTS, narrow
from tichu_sim.studies.playouts.questions import Question
from tichu_sim.studies.playouts.sampling import Groundwork, GroundworkJob, Outcomes, OutcomesJob
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import DEFAULT_TIME_LIMIT, Pool

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from tichu_sim.studies.tournament.run import EntryLike

DEFAULT_STRATEGY = "heuristic"
# By default the layouts are as many as make this much work, so that an answer takes seconds.
DEFAULT_PLAYOUTS = 16_000
LEAST_BY_DEFAULT, MOST_BY_DEFAULT = 200, 3000
MAX_PLAYOUTS = 50_000_000  # their outcomes are held in memory
LATER_DEALS = 4000
EXCHANGES_RANKED = 5  # beside the strategy's own
GROUNDWORK = "groundwork"  # the first step; the others play layouts

# The chunks of one step, joined in order: played now, or read from a run's folder.
Fetch: TypeAlias = Callable[[Series[bytes]], bytes]


class Method(config.Table):
    strategy: Entry = Entry(source=DEFAULT_STRATEGY)
    deals: Annotated[int, config.whole_number(2, MAX_PLAYOUTS)] | None = None
    seed: config.Seed = 0
    time_limit: config.Seconds = DEFAULT_TIME_LIMIT

    @property
    def strategy_name(self) -> str:
        return self.strategy.label


@dataclass(frozen=True, repr=False)
class Analysis(Printable):
    """`summary` is what `tichu-sim analyze --json` prints; docs/analysis.md describes it."""

    summary: dict[str, Any]
    folder: Path | None = None  # of a stored run

    @property
    def advice(self) -> str:
        return str(self.summary["advice"])

    @property
    def choices(self) -> "DataFrame":
        """A row for each legal choice, the best first, with intervals in `_low` and `_high`."""
        return summaries.frame(self.summary["choices"])

    @property
    def exchanges(self) -> "DataFrame":
        """The best exchanges, in the same columns. It is empty unless an exchange is ahead."""
        return summaries.frame(self.summary["exchanges"])

    def figures(self) -> dict[str, "Figure"]:
        """How far each choice, and each exchange, is behind the best."""
        from tichu_sim.studies.analyze.figures import analysis_figures

        return analysis_figures(self.summary)

    def _print(self) -> None:
        from tichu_sim.studies.analyze.page import print_analysis

        print_analysis(self.summary)

    def __repr__(self) -> str:
        return f"<Analysis: {self.advice}>"


def analyze(
    source: PathArgument | None = None,
    *,
    hand: str | int | None = None,
    exchanged: bool = False,
    called: Mapping[str, str] | None = None,
    known: Mapping[str, str | int] | None = None,
    score: Sequence[int] | None = None,
    deal: int | None = None,
    move: int | None = None,
    seat: int | None = None,
    decide: str | None = None,
    pairing: Sequence[str] | None = None,
    strategy: "EntryLike | None" = None,
    deals: int | str | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    workers: int | None = None,
    address: str | None = None,
    time_limit: float | None = None,
    out: PathArgument | None = None,
    progress: bool = True,
) -> Analysis:
    """Play every choice out on `deals` layouts of the hidden cards, with `strategy` in all seats.

    Give a `hand` of 8 or 14 cards, with what was `called` and the cards `known` by seat (me, next,
    partner, previous). Or give as `source` a position file, or a log or a run with a `deal` and a
    `move`. With a `score`, the own team's first, choices are ranked by the chance to win the game.
    It plays in this process unless `workers` or an `address` is given. It writes nothing
    unless `out` names a folder, for a run that `resume`, `report` and `load` take.
    """
    asked: dict[str, Any] = {"hand": hand, "exchanged": exchanged, "score": score, "rules": rules}
    asked |= {"deal": deal, "move": move, "seat": seat, "decide": decide, "pairing": pairing}
    request = config.read_settings(Request, None, asked | {"called": called, "known": known})
    how = {"strategy": strategy, "deals": deals, "seed": seed, "time_limit": time_limit}
    method = config.read_settings(Method, None, how)
    require_no_partner(method.strategy)
    workers = 0 if workers is None and address is None else workers
    subject = subject_of(None if source is None else Path(source).expanduser(), request)
    pool = Pool(workers, address, time_limit=method.time_limit, progress=progress)
    if out is not None:
        from tichu_sim.studies.analyze.stored import analyze_into  # slow to import

        return analyze_into(out, subject, method, pool)
    with pool:
        return Analysis(analysed(subject, method, partial(_played, pool)))


def _played(pool: Pool, series: Series[bytes]) -> bytes:
    counted = series.name != GROUNDWORK
    chunks = pool.run([series], label="Playing out", unit="layouts", counted=counted)
    return b"".join(one.value for one in sorted(chunks, key=lambda one: one.first))


def require_no_partner(strategy: Entry) -> None:
    if strategy.partner is not None:
        raise InputError("strategy: it plays all four seats here, so it can have no partner.")


def analysed(subject: Subject, method: Method, fetch: Fetch) -> dict[str, Any]:
    question = subject.question
    is_exchange = question.decision == state.EXCHANGE
    choices = [] if is_exchange else legal_choices(question, subject.chosen)
    layouts = _layouts(method.deals, len(choices) or EXCHANGES_RANKED + 1)
    # The exchange that follows an early Tichu has the same hands to draw, so it shares all this.
    has_exchange = is_exchange or (question.decision == state.EARLY_TICHU and not subject.chosen)
    exchange = replace(question, decision=state.EXCHANGE)
    groundwork = _groundwork(exchange if has_exchange else question, method, layouts, fetch)
    rankings = {}
    if choices:
        outcomes = _Samples(fetch, method, question, groundwork).sample("choices", choices, layouts)
        rankings["choices"] = summaries.Ranking(question, choices, outcomes)
    if has_exchange:
        count = layouts if is_exchange else max(layouts // 4, 2)
        rankings["exchanges"] = _rank_exchanges(
            _Samples(fetch, method, exchange, groundwork), subject.chosen, count
        )
    name = method.strategy_name
    return summaries.summarize(subject, rankings, groundwork, strategy=name, seed=method.seed)


def _layouts(deals: int | None, choices: int) -> int:
    if deals is None:
        return min(max(round(DEFAULT_PLAYOUTS // choices, -2), LEAST_BY_DEFAULT), MOST_BY_DEFAULT)
    if deals * choices > MAX_PLAYOUTS:
        raise InputError(f"deals: at most {MAX_PLAYOUTS // choices:,} for {choices} choices.")
    return deals


def _groundwork(question: Question, method: Method, layouts: int, fetch: Fetch) -> Groundwork:
    later_deals = 0 if question.score is None else max(LATER_DEALS, min(layouts, 10 * LATER_DEALS))
    job = GroundworkJob(method.strategy.spec, method.seed, question, later_deals)
    return Groundwork.from_bytes(fetch(Series(GROUNDWORK, job, stop=1, step=1)))


@dataclass(frozen=True)
class _Samples:
    fetch: Fetch
    method: Method
    question: Question
    groundwork: Groundwork

    def sample(self, name: str, choices: Sequence[Choice], count: int) -> Outcomes:
        spec, seed = self.method.strategy.spec, self.method.seed
        job = OutcomesJob(spec, seed, self.question, self.groundwork, name, tuple(choices))
        return job.outcomes_in(self.fetch(Series(name.replace(" ", "-"), job, stop=count, step=1)))


def _rank_exchanges(samples: _Samples, chosen: Choice | None, count: int) -> summaries.Ranking:
    """Pick finalists on some layouts, and rank them on fresh ones."""
    question, own = samples.question, Choice(samples.groundwork.own_exchange)
    certain = list(dict.fromkeys([own, chosen or own]))
    candidates = candidate_exchanges(question.hand, *(one.answer for one in certain))
    measure = BY_POINTS if question.score is None else BY_GAME
    others, playouts = candidates[len(certain) :], count * (EXCHANGES_RANKED + 1)
    leads = narrow(samples.sample, measure, own, others, keep=EXCHANGES_RANKED, playouts=playouts)
    finalists = [*certain, *leads]
    return summaries.Ranking(question, finalists, samples.sample("exchanges", finalists, count))
