"""A match: two strategies play until a sequential test can tell which is better."""

from tichu_sim.engine.rules import RulesLike
from tichu_sim.errors import InputError
from tichu_sim.runs import driver as conduct
from tichu_sim.runs.folder import PathArgument
from tichu_sim.runs.round_robin_settings import MatchSettings, settle
from tichu_sim.studies.tournament.results import Results
from tichu_sim.studies.tournament.run import EntryLike

DEFAULT_LIMIT = 1_000_000


def match(
    a: EntryLike | None = None,
    b: EntryLike | None = None,
    *,
    config: PathArgument | None = None,
    deals: int | str | None = None,
    games: int | str | None = None,
    precision: float | None = None,
    alpha: float | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    address: str | None = None,
    out: PathArgument | None = None,
    progress: bool = True,
) -> Results:
    """Play a against b until one is shown to be better; `summary["match"]` holds the verdict.

    It also stops once the interval's half width is at most `precision` (in points per deal, or in
    the game win rate), or after `deals` or `games`. Between equals it names a winner with a chance
    of at most `alpha`. The other options are those of `tournament`.
    """
    given = [one for one in (a, b) if one is not None]
    if len(given) != 2 and (given or config is None):
        raise InputError("a match needs two strategies, or a config that names two.")
    options = {
        **{"strategies": given or None, "deals": deals, "games": games, "seed": seed},
        **{"rules": rules, "precision": precision, "alpha": alpha, "time_limit": time_limit},
        **{"workers": workers, "address": address},
    }
    settings = settle(MatchSettings, config, options, DEFAULT_LIMIT)
    where = "" if given else f"{config}: "
    if len(settings.strategies) != 2:
        raise InputError(f"{where}strategies: a match needs exactly two.")
    if settings.games and settings.precision is not None and settings.precision >= 0.5:
        raise InputError("precision: over games it is a share of the games, such as 0.02.")
    return conduct.begin_run("match", settings, config, out, where=where, progress=progress)
