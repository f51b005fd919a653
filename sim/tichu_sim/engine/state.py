"""The records that hold a deal. What all can see, the `TABLE`, is kept apart from the hands."""

import numpy as np

from tichu_sim.engine.rules import Rules
from tichu_sim.jit.dispatcher import Record
from tichu_sim.jit.intrinsics import struct

SEATS = 4
INT = np.int64

# What is to be decided. A seat is asked about Tichu before the exchange, before a turn, and after
# it has chosen a bomb out of turn: asked before that choice, its call would betray the offer.
GRAND, EARLY_TICHU, EXCHANGE, TICHU, PLAY, BOMB_OFFER, BOMB_TICHU, WISH, GIFT, OVER = range(10)
HOOK_NAMES = ("grand", "tichu", "exchange", "tichu", "play", "bomb", "tichu", "wish", "gift")

# tests/engine/test_bounds.py proves that no hand needs more, working room included.
MAX_PLAYS = 2560
# Each of 56 plays can be followed by three passes and a trick; then calls, exchange and wish.
MAX_EVENTS = 56 * 5 + SEATS + 2

RULES = struct(
    ("target_score", INT),
    ("phoenix_lead_half_ranks", INT),
    ("mahjong_points", INT),
    ("full_house_both", np.bool_),
    ("tichu_before_partner", np.bool_),
    ("gift_if_contains", np.bool_),
    ("wish", np.bool_),
    ("double_win", np.bool_),
)

PLAY_LIST = struct(("count", INT), ("items", struct(("cards", INT), ("key", INT)), MAX_PLAYS))

EVENT = struct(("cards", INT), ("key", np.int32), ("seat", np.int32))

# All that starts a deal as zero.
PROGRESS = struct(
    ("counts", INT, SEATS),
    ("calls", INT, SEATS),  # NO_CALL, TICHU_CALL or GRAND_CALL
    ("places", INT, SEATS),  # 0 while a seat holds cards
    ("played", INT, SEATS),
    ("taken", INT, SEATS),
    ("bombs", INT, 2),
    ("trick", INT),
    ("top_cards", INT),
    ("top", INT),  # the key of the play to beat
    ("owner", INT),  # who made that play
    ("turn", INT),  # whose turn comes next; the owner's once all others have passed
    ("wish", INT),
    ("seats_out", INT),
    ("first_out", INT),
    ("turns", INT),
    ("exchanged", INT),
    ("event_count", INT),
)

TABLE = struct(
    ("now", PROGRESS),
    ("rules", RULES),
    ("in_game", INT),
    ("game_score", INT, 2),  # before this deal
    ("starter", INT),  # the first to be asked about calls
    ("events", EVENT, MAX_EVENTS),
)

DEAL = struct(
    ("decision", INT),
    ("actor", INT),
    ("hands", INT, SEATS),
    ("holders", INT),  # a bit for each seat that holds cards, after the exchange
    ("bomb_holders", INT),  # and for each that holds a bomb
    ("chosen_bomb_cards", INT),  # during BOMB_TICHU
    ("chosen_bomb_key", INT),
    ("first_eight", INT, SEATS),
    ("dealt", INT, SEATS),  # all fourteen
    ("gifts", INT, (SEATS, 3)),  # to the next seat, the partner and the previous seat
    ("score", INT, 2),  # once the deal is over
    ("table", TABLE),
)


def write_rules(record: Record, rules: Rules) -> None:
    record.target_score = rules.target_score
    record.phoenix_lead_half_ranks = int(2 * rules.phoenix_lead)
    record.mahjong_points = rules.mahjong_points
    record.full_house_both = rules.full_house == "both"
    record.tichu_before_partner = rules.tichu_success == "before_partner"
    record.gift_if_contains = rules.dragon_gift == "contains"
    record.wish = rules.wish
    record.double_win = rules.double_win
