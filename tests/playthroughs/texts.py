"""The text that pins each version of play.

Fields are named one by one, so that a new field of a view, a play or a row changes no line.
A few deals are written out, to show what has changed; digests cover many more, to notice it.
"""

from dataclasses import replace
from hashlib import sha256

from numba import njit

import tichu_sim as ts
from tichu_sim import Rules, Strategy
from tichu_sim.engine.facts import describe_event
from tichu_sim.engine.rules import PRESETS
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import declared_params

SEED = 2024
RULES = {name: PRESETS[name] for name in ("official", "czech", "greek")} | {
    "other options": Rules(wish=False, double_win=False, mahjong_points=1, target_score=300)
}
COLUMNS = "deal game score turns call made place double_win bombs game_end"
FACTS = (
    "hand unseen owner turn trick wish counts calls places played points exchanged gave received "
    "in_game score"
)
OPTIONS = (
    "target_score phoenix_lead full_house tichu_success dragon_gift mahjong_points wish double_win"
)
PLAY, PLAN = "cards kind rank length", "plays singles pairs triples riders runs bombs"
ADVICE = ("suggest", "suggest_exchange", "shortlist")
# Deals in a digest, and games; a strategy that is not named here is quick.
SIZES = {"neural": (150, 4), "search": (2, 0), "expert": (1, 0)}
QUICK = (1000, 20)
# What the default parameters leave unused.
OTHER_PARAMS = {
    "search": {"rollouts": 24, "call_rollouts": 6, "gift_rollouts": 6, "horizon": 56},
    "expert": {"effort": 400},
}
OTHER_DEALS = {"expert": 60}  # enough for bombs, wishes and gifts


def engine():
    defaults = Player(Strategy("defaults"))
    dice = Player(Strategy("dice", grand=rarely, tichu=rarely, play=any_play, bomb=any_play))
    for title, rules in RULES.items():
        yield f"\n## {title}"
        seen = []
        lineup = Lineup([Player(_watcher(seen))] * 4, rules, SEED)
        yield from _deal_in_full(lineup, len(title))
        yield f"  its longest list of plays: {_longest_offer(seen)}"
        for number in range(3):
            seen.clear()
            yield f"{_row(lineup.play_deals(number, 1)[0])}, views {_digest(seen)}"
        seen.clear()
        yield from map(_row, lineup.play_games(1, 1, 2))
        yield f"views in that game: {_digest(seen)}"
        yield from _many(Lineup([dice, defaults] * 2, rules, SEED), "at random", 4000, 40)
    yield "\n## cards"
    for hand in _hands(4):
        singles = [ts.format_cards(pick(hand)) for pick in (ts.lowest_card, ts.highest_card)]
        yield f"{ts.format_cards(hand)} is {hand}: {ts.card_points(hand)} points, {singles}"
    tools = (ts.count_cards, ts.card_points, ts.lowest_card, ts.highest_card, ts.bomb_cards)
    for tool in tools:
        yield f"{tool.__name__}: {_digest([tool(hand) for hand in _hands(500)])}"
    yield f"rank_of: {_digest([ts.rank_of(1 << bit) for bit in range(56)])}"
    yield f"cards_of_rank: {_digest([ts.cards_of_rank(rank) for rank in range(2, 15)])}"


def toolkit():
    for hand in _hands(4):
        plan = ts.plan_hand(hand)
        parts = (f"{part} {ts.format_cards(getattr(plan, part))}" for part in PLAN.split()[1:])
        yield f"plan_hand: {plan.plays} plays; {'; '.join(part.strip() for part in parts)}"
    plans = [_fields(ts.plan_hand(hand), f"{PLAN} run_count bomb_count") for hand in _hands(3000)]
    yield f"plan_hand, 3000 hands: {_digest(plans)}"
    model = build_player(PlayerSpec("caller@1"))
    for title, rules in RULES.items():
        yield f"\n## {title}"
        # Tools that share a seat share its chance, so later ones get a table of their own.
        for consult in (_layouts_and_rollouts, _beliefs_and_endgames):
            answers = {}
            consulter = Player(_consulter(answers, consult), model=model)
            lineup = Lineup([consulter, model] * 2, rules, SEED)
            lineup.play_deals(0, 6)
            lineup.play_games(0, 1, 3)
            for tool, given in answers.items():
                if consult is _layouts_and_rollouts or tool not in ADVICE:
                    middle = given[len(given) // 2]
                    yield f"{tool}: {middle} among {len(given)} answers {_digest(given)}"


def built_in(source):
    name = source.partition("@")[0]
    player, rival = build_player(PlayerSpec(source)), build_player(PlayerSpec("random@1"))
    deals, games = SIZES.get(name, QUICK)
    defaults = {key: float(one.default) for key, one in declared_params(player.strategy).items()}
    yield f"{len(defaults)} parameters {_digest(defaults)}"
    yield f"{len(player.weights)} weights {_digest(player.weights.tolist())}"
    for title, rules in RULES.items():
        yield f"\n## {title}"
        lineup = Lineup([player] * 4, rules, SEED)
        if title in PRESETS:
            yield from _deal_in_full(lineup, len(title))
        yield from map(_row, lineup.play_games(len(title), 1, 3))
        yield from _many(lineup, "against itself", deals, games)
        yield from _many(Lineup([player, rival] * 2, rules, SEED), "against random", deals, 0)
    if name in OTHER_PARAMS:
        other = build_player(PlayerSpec(source, OTHER_PARAMS[name]))
        deals = OTHER_DEALS.get(name, deals)
        yield from _many(Lineup([other] * 4, Rules(), SEED), "with other parameters", deals, 0)


@njit
def rarely(view):
    return view.random() < 0.03


@njit
def any_play(view):
    return view.random_below(len(view.plays))


def _watcher(seen):
    """Makes every kind of choice at random, and writes down all that it is shown."""

    def three_cards(view):
        cards = [1 << bit for bit in range(56) if view.hand >> bit & 1]
        return [cards.pop(view.random_below(len(cards))) for _ in range(3)]

    def watching(name, choose):
        def hook(view):
            plays = [_fields(play, PLAY) for play in (view.top, *view.plays)]
            last = [_fields(event, f"seat {PLAY}") for event in view.history[-4:]]
            facts = _fields(view, FACTS), _fields(view.rules, OPTIONS), len(view.history)
            view.memory[0] += 1
            seen.append((name, plays, last, facts, view.memory[0]))
            return choose(view)

        return hook

    choosers = {
        "grand": rarely.py_func,
        "tichu": rarely.py_func,
        "exchange": three_cards,
        "play": any_play.py_func,
        "bomb": any_play.py_func,
        "wish": lambda view: 2 + view.random_below(13),
        "gift": lambda view: 1 + 2 * view.random_below(2),
    }
    return Strategy("watcher", **{name: watching(name, one) for name, one in choosers.items()})


def _layouts_and_rollouts(note, view, choice):
    note(ts.likely_layouts, view, 2, 0.1, 3)
    note(ts.rollout, view, note(ts.sample_layout, view), choice, len(view.history))


def _beliefs_and_endgames(note, view, choice):
    """A small budget pins the order of the search too: it decides which endgames are solved."""

    def card_chances(view):
        return _digest(ts.card_chances(view).tolist())

    def solve_endgame(view, budget):
        return _fields(ts.solve_endgame(view, budget), "solved choice points")

    note(card_chances, view)
    note(solve_endgame, view, 300)
    layout = tuple(note(ts.believed_layouts, view, 2)[-1].tolist())
    note(ts.solved_rollout, view, layout, choice, len(view.history), 300)


def _consulter(answers, consult):
    """Asks the toolkit at each decision, and follows its player."""

    def note(tool, *arguments):
        answer = tool(*arguments)
        plain = answer.tolist() if hasattr(answer, "tolist") else answer
        answers.setdefault(tool.__name__, []).append(plain)
        return answer

    def decide(view, advise=ts.suggest):
        choice = note(advise, view)
        consult(note, view, choice)
        return choice

    def play(view):
        note(ts.shortlist, view, 3)
        return decide(view)

    hooks = dict.fromkeys(("grand", "tichu", "wish", "gift"), decide)
    strategy = Strategy("consulter", play=play, bomb=play, **hooks)
    return replace(strategy, exchange=lambda view: decide(view, ts.suggest_exchange))


def _deal_in_full(lineup, number):
    record = lineup.record(number)
    yield f"deal {number}, in full"
    for seat, (eight, dealt) in enumerate(zip(record.first_eight, record.dealt, strict=True)):
        hand = f"{ts.format_cards(eight)} + {ts.format_cards(dealt & ~eight)}"
        yield f"  seat {seat}: {hand}, gives {' '.join(map(ts.format_cards, record.gifts[seat]))}"
    trick = []
    for event in (describe_event(*raw) for raw in record.events):
        is_play = event.cards and event.kind not in ("trick", "gift")
        what = ts.format_cards(event.cards) if is_play else event.kind
        has_rank = event.kind == "wish" or (is_play and event.cards & ts.PHOENIX)
        trick.append(f"{event.seat} {what}" + (f" ({event.rank:g})" if has_rank else ""))
        if event.kind in ("trick", "gift", "dog"):
            yield f"  {', '.join(trick)}"
            trick = []
    yield f"  {', '.join([*trick, f'score {record.score}'])}"


def _longest_offer(seen):
    """The order of the plays matters, for a strategy answers with an index."""
    _, *plays = max((plays for _, plays, *_ in seen), key=len)
    return ", ".join(ts.format_cards(cards) or kind for cards, kind, *_ in plays)


def _row(row):
    score, calls, places = (row[name].tolist() for name in ("score", "call", "place"))
    whole = _digest([row[name].tolist() for name in COLUMNS.split()])
    return f"deal {row['deal']}: score {score}, calls {calls}, places {places}, row {whole}"


def _many(lineup, title, deals, games):
    played = {f"{deals} deals": lineup.play_deals(100, deals)}
    if games:
        played[f"{games} games"] = lineup.play_games(100, games, 40)
    for what, rows in played.items():
        whole = _digest([rows[name].tolist() for name in COLUMNS.split()])
        yield f"{what} {title}: score {rows['score'].sum(axis=0).tolist()}, rows {whole}"


def _hands(count):
    """Of 14 cards and fewer, from a source of chance that no library can change."""
    for number in range(count):
        deck = sorted(range(56), key=lambda bit: sha256(bytes([bit]) + b"%d" % number).digest())
        yield sum(1 << bit for bit in deck[: 14 - number % 3 * (number % 5)])


def _fields(value, names):
    return [getattr(value, name) for name in names.split()]


def _digest(value):
    return sha256(repr(value).encode()).hexdigest()[:8]
