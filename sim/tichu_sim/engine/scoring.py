"""What a finished deal scores."""

from tichu_sim.engine.cards import MAHJONG, Cards, card_points
from tichu_sim.engine.rows import A_WON, B_WON, GAME_GOES_ON, TICHU_CALL
from tichu_sim.engine.state import SEATS
from tichu_sim.jit.dispatcher import Record, kernel

DOUBLE_WIN_POINTS = 200
POINTS_PER_CALL = 100  # times the call's code: 100 for Tichu, 200 for Grand Tichu


@kernel
def partner_of(seat: int) -> int:
    return seat ^ 2


@kernel
def team_of(seat: int) -> int:
    return seat & 1


@kernel
def points_in(cards: Cards, rules: Record) -> int:
    return card_points(cards) + (rules.mahjong_points if cards & MAHJONG else 0)


@kernel
def is_double_win(table: Record) -> bool:
    return bool(table.rules.double_win and table.now.places[partner_of(table.now.first_out)] == 2)


@kernel
def would_make_call(table: Record, seat: int, call: int) -> bool:
    """Whether the finishing order makes this call of this seat good."""
    place, partners_place = table.now.places[seat], table.now.places[partner_of(seat)]
    if call == TICHU_CALL and table.rules.tichu_before_partner:
        return bool(place != 0 and (partners_place == 0 or place < partners_place))
    return bool(place == 1)


@kernel
def score_deal(deal: Record) -> None:
    table, now = deal.table, deal.table.now
    deal.score[0] = deal.score[1] = 0
    if is_double_win(table):
        deal.score[team_of(now.first_out)] = DOUBLE_WIN_POINTS
    else:
        score_cards(deal)
    for seat in range(SEATS):
        call = now.calls[seat]
        if call:
            stake = POINTS_PER_CALL * call
            deal.score[team_of(seat)] += stake if would_make_call(table, seat, call) else -stake


@kernel
def score_cards(deal: Record) -> None:
    now, rules = deal.table.now, deal.table.rules
    for seat in range(SEATS):
        keeper = now.first_out if deal.hands[seat] else seat
        deal.score[team_of(keeper)] += points_in(now.taken[seat], rules)
        deal.score[1 - team_of(seat)] += points_in(deal.hands[seat], rules)


@kernel
def game_result(score_a: int, score_b: int, target: int) -> int:
    if max(score_a, score_b) < target or score_a == score_b:
        return GAME_GOES_ON
    return A_WON if score_a > score_b else B_WON
