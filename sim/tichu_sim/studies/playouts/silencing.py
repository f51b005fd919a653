"""A player that never calls Tichu, for the side of a comparison that declines."""

from tichu_sim.engine.board import PLAYER, player_at
from tichu_sim.engine.state import BOMB_TICHU, EARLY_TICHU, TICHU
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import address_of, copy_record, record_on_stack

player_on_stack = record_on_stack(PLAYER)


@kernel
def silenced(player: int, copy: Record) -> int:
    """Make `copy` the player at this address without its Tichu hooks; return the copy's address."""
    copy_record(copy, player_at(player))
    copy.hooks[EARLY_TICHU] = copy.hooks[TICHU] = copy.hooks[BOMB_TICHU] = 0
    return address_of(copy)
