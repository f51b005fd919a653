"""The row that sums up a played deal.

Team a always holds seats 0 and 2. Deals 2p and 2p + 1 are a swapped pair: the same cards, moved
on by one seat. So are games 2p and 2p + 1, deal for deal.
"""

import numpy as np

NO_CALL, TICHU_CALL, GRAND_CALL = range(3)
GAME_GOES_ON, A_WON, B_WON, CAPPED = range(4)

ROW = np.dtype(
    [
        ("deal", np.int64),
        ("game", np.int64),  # -1 outside a game
        ("score", np.int16, 2),  # by team, calls included
        ("turns", np.int16),  # plays and passes
        ("call", np.int8, 4),  # by seat: NO_CALL, TICHU_CALL or GRAND_CALL
        ("made", np.bool_, 4),  # by seat: it called, and made the call
        ("place", np.int8, 4),  # by seat: 1 to 4; 0 for the losers of a double win
        ("double_win", np.bool_, 2),  # by team
        ("bombs", np.int8, 2),  # by team: bombs thrown
        ("game_end", np.int8),  # on a game's last deal: A_WON, B_WON or CAPPED
    ],
    align=True,
)

# The same bytes as the loops write them: Numba has no arrays of bools inside records.
WRITABLE_ROW = np.dtype(
    [
        (name, np.int8, ROW[name].shape) if ROW[name].base.kind == "b" else (name, ROW[name])
        for name in ROW.names or ()
    ],
    align=True,
)
