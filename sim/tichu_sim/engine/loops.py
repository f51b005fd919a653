"""Whole deals and games, played from their numbers and written down as rows."""

from typing import Any

from numpy.typing import NDArray

from tichu_sim.engine.board import play_out, reset_seats
from tichu_sim.engine.deal import start
from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.engine.rows import CAPPED, GAME_GOES_ON
from tichu_sim.engine.scoring import game_result, is_double_win, team_of, would_make_call
from tichu_sim.engine.state import SEATS
from tichu_sim.engine.streams import shuffle
from tichu_sim.jit.dispatcher import Record, kernel


@kernel
def begin_deal(board: Record, seed: int, number: int, in_game: bool) -> None:
    """Set up deal `number`. Its twin in the swapped pair has the same cards, one seat further."""
    if in_game:
        game, index = divmod(number, DEALS_PER_GAME)
        cards, first_seat = (game >> 1) * DEALS_PER_GAME + index, (game + index) & 3
    else:
        cards, first_seat = number >> 1, number & 3
    board.deal.table.in_game = in_game
    shuffle(board.deal, seed, cards, first_seat)
    start(board.deal, first_seat)
    reset_seats(board, seed, number)


@kernel
def play_deals(board: Record, seed: int, first: int, in_game: bool, rows: NDArray[Any]) -> None:
    """In a game, each deal starts from the score that the table has."""
    if not in_game:
        board.deal.table.game_score[0] = board.deal.table.game_score[1] = 0
    for index in range(len(rows)):
        begin_deal(board, seed, first + index, in_game)
        play_out(board)
        write_row(rows[index], board.deal, first + index, -1)


@kernel
def play_games(
    board: Record, seed: int, first: int, stop: int, max_deals: int, rows: NDArray[Any]
) -> tuple[int, int]:
    """Play games while the longest would fit in `rows`; return the next game and the rows used."""
    game, used = first, 0
    while game < stop and used + max_deals <= len(rows):
        used += play_game(board, seed, game, rows[used : used + max_deals])
        game += 1
    return game, used


@kernel
def play_game(board: Record, seed: int, game: int, rows: NDArray[Any]) -> int:
    """Play a game of at most `len(rows)` deals, and return how many it took."""
    deal, score = board.deal, board.deal.table.game_score
    score_a = score_b = 0
    for index in range(len(rows)):
        number = game * DEALS_PER_GAME + index
        score[0], score[1] = score_a, score_b
        begin_deal(board, seed, number, True)
        play_out(board)
        write_row(rows[index], deal, number, game)
        score_a, score_b = score_a + deal.score[0], score_b + deal.score[1]
        rows[index].game_end = game_result(score_a, score_b, deal.table.rules.target_score)
        if rows[index].game_end != GAME_GOES_ON:
            return index + 1
    rows[-1].game_end = CAPPED
    return len(rows)


@kernel
def write_row(row: Record, deal: Record, number: int, game: int) -> None:
    table, now = deal.table, deal.table.now
    row.deal, row.game, row.turns, row.game_end = number, game, now.turns, GAME_GOES_ON
    for team in range(2):
        row.score[team] = deal.score[team]
        row.bombs[team] = now.bombs[team]
        row.double_win[team] = is_double_win(table) and team_of(now.first_out) == team
    for seat in range(SEATS):
        call = now.calls[seat]
        row.call[seat], row.place[seat] = call, now.places[seat]
        row.made[seat] = call != 0 and would_make_call(table, seat, call)
