"""The inputs that say what the deal is played for: the game's score, and the house rules."""

import math

from tichu_sim import View, inlined
from tichu_strategies.neural.rows import Columns, Row, flag, put

# A team's need is the points that it lacks to reach the target. These end the bands of needs.
NEEDS = (25, 50, 100, 150, 200, 250, 300, 400, 500, 700)
LEAD_BANDS = 9

_columns = Columns()
HOUSE_RULES, IN_GAME = _columns.take(4), _columns.take()
NEED, CARDS_WILL_DO = _columns.take(2 * len(NEEDS)), _columns.take(2)
LEAD, LEAD_BAND, LAST_LEAD = _columns.take(2), _columns.take(LEAD_BANDS), _columns.take(2)
STAKES_WIDTH = _columns.used


@inlined
def describe_stakes(row: Row, at: int, view: View) -> None:
    """Version 1's columns hold the other three house rules."""
    rules = view.rules
    flag(row, at + HOUSE_RULES, rules.phoenix_lead < 1)
    flag(row, at + HOUSE_RULES + 1, rules.full_house == "both")
    flag(row, at + HOUSE_RULES + 2, not rules.wish)
    flag(row, at + HOUSE_RULES + 3, rules.mahjong_points != 0)
    if view.in_game:
        describe_score(row, at, view, rules.target_score)


@inlined
def describe_score(row: Row, at: int, view: View, target: int) -> None:
    """Only the needs count, so that one network serves every target."""
    score, points = view.score, view.points
    flag(row, at + IN_GAME)
    for team in range(2):
        need = target - score[team]
        band = 0
        for most in NEEDS:
            band += need > most
        if band < len(NEEDS):
            flag(row, at + NEED + len(NEEDS) * team + band)
        flag(row, at + CARDS_WILL_DO + team, points[team] + points[team + 2] >= need)
    lead, least_need = score[0] - score[1], max(target - max(score), 0)
    # A lead is worth more the fewer deals are left. Every processor rounds a square root alike.
    worth = min(int(abs(lead) / math.sqrt(least_need + 200)), 47)
    put(row, at + LEAD + (lead < 0), worth)
    band = min((worth + 4) // 8, LEAD_BANDS // 2)
    flag(row, at + LEAD_BAND + LEAD_BANDS // 2 + (band if lead > 0 else -band))
    if least_need <= 200:
        put(row, at + LAST_LEAD + (lead < 0), min(abs(lead), 400) // 10)
