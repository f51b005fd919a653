"""Lead, follow and bomb: give every legal play a score, and make the best."""

from numba import njit

from tichu_sim import (
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    Play,
    View,
    card_points,
    inlined,
    kernel,
    plan_hand,
    rank_of,
)
from tichu_strategies.cards import ME, NEXT, PARTNER, PREVIOUS
from tichu_strategies.heuristic.candidates import is_sensible_lead, sensible_singles, wastes_phoenix
from tichu_strategies.heuristic.hands import (
    Weight,
    play_holds,
    read_threats,
    weigh_plan,
    weigh_without,
)
from tichu_strategies.heuristic.params import P

DECISIVE = 100.0


@inlined
def call_is_open(view: View, seat: int) -> bool:
    """Whether the seat has called and can still make it."""
    if view.calls[seat] == 100 and view.rules.tichu_success == "before_partner":
        return view.places[seat] == 0 and view.places[seat ^ 2] == 0
    return view.calls[seat] != 0 and max(view.places) == 0


@inlined
def yields_to_partner(view: View) -> bool:
    return call_is_open(view, PARTNER) and not call_is_open(view, ME)


@inlined
def pressure_from(view: View, seat: int) -> float:
    """How much it matters to keep this opponent from the lead."""
    p, count = view.params, view.counts[seat]
    if count == 0:
        return 0.0
    pressure = p[P.fight_short] / count
    if call_is_open(view, seat):
        pressure += p[P.fight_call] + p[P.fight_short_call] / count
    if view.places[seat ^ 2] == 1 and view.rules.double_win:
        pressure += p[P.fight_double] / count
    return pressure


@inlined
def going_out(view: View) -> float:
    """Go out, unless that would sink a partner's call that still looks good."""
    opponents = min(view.counts[NEXT] or 14, view.counts[PREVIOUS] or 14)
    waits = yields_to_partner(view) and opponents >= view.params[P.wait_while]
    return -DECISIVE if waits else DECISIVE


@inlined
def finishing(view: View, after: Weight, holds: float) -> float:
    """The worth of being close to going out."""
    p = view.params
    eagerness = p[P.yield_finish] if yields_to_partner(view) else 1.0
    return eagerness * (
        p[P.run_out] * holds * after.run_out + (p[P.last_play] if after.plays == 1 else 0.0)
    )


@inlined
def score_dog(view: View) -> float:
    p = view.params
    if view.counts[PARTNER] == 0:
        return p[P.dog_alone]
    score = p[P.dog_lead] + (p[P.dog_for_call] if yields_to_partner(view) else 0.0)
    # A partner who passed an Ace or better across the table has the weaker hand for it.
    score += p[P.dog_after_gift] if rank_of(view.received[PARTNER]) >= 14 else 0.0
    return (
        score + p[P.dog_short] / view.counts[PARTNER] + p[P.dog_own_call] * call_is_open(view, ME)
    )


@inlined
def score_lead(view: View, play: Play, after: Weight, holds: float, pressure: float) -> float:
    p, counts, falls = view.params, view.counts, 1 - holds
    score = finishing(view, after, holds) + p[P.lead_length] * play.length
    score += holds * (p[P.lead_holds] + p[P.lead_pressure] * pressure) + p[P.lead_rank] * play.rank
    score += p[P.lead_points] * card_points(play.cards) * (holds - 0.5)
    if play.length == 1:
        score += p[P.lead_single] + p[P.single_cover] * after.best_single * falls
        score += p[P.lead_mahjong] if play.cards == MAHJONG else 0.0
        score += p[P.feed_call] * falls if yields_to_partner(view) else 0.0
    elif play.kind == "pair":
        score += p[P.lead_pair] + p[P.pair_cover] * after.best_pair * falls
    elif play.kind == "bomb":
        score += p[P.lead_bomb]
    if counts[NEXT] == play.length or counts[PREVIOUS] == play.length:
        fit = p[P.avoid_single] * (16 - play.rank) / 14 if play.length == 1 else p[P.avoid_fit]
        score -= fit * falls
    if counts[PARTNER] == play.length <= 2 and not call_is_open(view, ME):
        score += p[P.feed_partner] * (15 - play.rank) / (14 * play.length)
    return score


@kernel
def lead(view: View) -> int:
    threats, plan = read_threats(view), plan_hand(view.hand)
    singles = sensible_singles(view, plan, -1)
    pressure = max(pressure_from(view, NEXT), pressure_from(view, PREVIOUS))
    best, best_score = 0, -1e9
    for index, play in enumerate(view.plays):
        rest = view.hand ^ play.cards
        if not rest:
            score = going_out(view) + play.rank / 100
        elif not is_sensible_lead(view, plan, play, singles) or wastes_phoenix(view, index):
            continue
        else:
            after = weigh_without(view, threats, play.cards, view.hand, plan)
            if play.cards == DOG:
                score = score_dog(view)
            else:
                score = score_lead(view, play, after, play_holds(view, threats, play), pressure)
            score -= after.burden
        if score > best_score:
            best, best_score = index, score
    return best


@inlined
def urge_to_play(view: View, top_holds: float) -> tuple[float, float]:
    """What any play is worth on this trick, and what more it is worth if it holds."""
    p, owner = view.params, view.owner
    any_play = p[P.follow_single] if view.top.length == 1 else p[P.follow_group]
    if_it_holds = p[P.take_lead] + p[P.take_late] / view.counts[ME]
    if call_is_open(view, ME):
        any_play, if_it_holds = any_play + p[P.follow_own_call], if_it_holds + p[P.take_own_call]
    if owner == NEXT or owner == PREVIOUS:
        pressure = pressure_from(view, owner)
        if_it_holds += pressure + p[P.take_points] * card_points(view.trick) * points_sign(view)
        any_play += p[P.follow_pressure] * pressure
        if owner == NEXT or view.counts[PARTNER] == 0:  # the partner cannot do it instead
            any_play += p[P.follow_last] * (0.5 + top_holds)
        if yields_to_partner(view):
            any_play += p[P.yield_turn] if owner == PREVIOUS else p[P.yield_last]
    else:
        any_play -= p[P.overtake] + p[P.overtake_winner] * top_holds
        if_it_holds -= p[P.overtake_high]
        any_play -= p[P.overtake_call] if yields_to_partner(view) else 0.0
        any_play += p[P.overtake_out] if view.counts[PARTNER] == 0 else 0.0
        any_play -= p[P.overtake_short] / max(view.counts[PARTNER], 1)
    if owner != NEXT and view.counts[NEXT] == view.top.length:
        if_it_holds += p[P.block_next] * (1 - top_holds)
    return any_play, if_it_holds


@inlined
def points_sign(view: View) -> float:
    """A trick that an opponent wins with the Dragon comes to the own team anyway."""
    return 0.0 if view.top.cards == DRAGON else 1.0


@inlined
def follow(view: View, bomb_bias: float) -> int:
    p, threats = view.params, read_threats(view)
    plan = plan_hand(view.hand)
    before = weigh_plan(view, threats, view.hand, plan)
    singles = sensible_singles(view, plan, -1 << 4 * int(view.top.rank))
    any_play, if_it_holds = urge_to_play(view, play_holds(view, threats, view.top))
    best, best_score = 0, -1e9
    for index, play in enumerate(view.plays):
        rest = view.hand ^ play.cards
        if not play.cards:
            score = p[P.pass_strong] * before.run_out
        elif not rest:
            score = going_out(view) + play.rank / 100
        elif (play.length == 1) & (play.cards & singles == 0) or wastes_phoenix(view, index):
            continue
        else:
            after = weigh_without(view, threats, play.cards, view.hand, plan)
            holds = play_holds(view, threats, play)
            score = before.burden - after.burden + any_play + finishing(view, after, holds)
            score += holds * (if_it_holds + p[P.take_strong] * min(max(after.burden, -3.0), 3.0))
            score += p[P.follow_rank] * play.rank
            if play.cards == DRAGON:
                score -= p[P.dragon_points] * card_points(view.trick)
            elif play.cards == PHOENIX:
                score += p[P.phoenix_rank] * (play.rank - 14)
            elif play.kind == "bomb":
                score += bomb_bias
        if score > best_score:
            best, best_score = index, score
    return best


@njit
def play(view: View) -> int:
    return lead(view) if view.owner < 0 else follow(view, view.params[P.bomb_on_turn])


@njit
def bomb(view: View) -> int:
    """Keep a bomb until the trick is about to be taken, unless it is the whole hand."""
    if view.plays[-1].cards == view.hand:
        return len(view.plays) - 1 if going_out(view) > 0 else 0
    if view.turn != view.owner or view.owner == ME:
        return 0
    return follow(view, view.params[P.bomb_at_last])
