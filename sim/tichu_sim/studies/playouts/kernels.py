"""Play each choice of a question to the end of the deal, and on from there to the game's."""

from typing import Any

from numpy.typing import NDArray

from tichu_sim.engine.board import answer_question, ask, heartbeat_at, play_out, pose_question
from tichu_sim.engine.cards import MAHJONG
from tichu_sim.engine.deal import apply_answer, call, choose_bomb
from tichu_sim.engine.heartbeat import DEAL
from tichu_sim.engine.rows import GAME_GOES_ON, TICHU_CALL
from tichu_sim.engine.scoring import game_result, team_of, would_make_call
from tichu_sim.engine.state import BOMB_OFFER, GRAND, OVER, PLAY, SEATS, TICHU
from tichu_sim.engine.streams import STUDY, draw_below, open_stream, stream_on_stack
from tichu_sim.engine.tricks import give_turn, offer_bombs, take_turn
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import record_on_stack
from tichu_sim.studies.playouts.layouts import begin_sample, draw_fitting_layout, link_tables
from tichu_sim.studies.playouts.silencing import player_on_stack, silenced
from tichu_sim.toolkit.endgames import knows_all_cards
from tichu_sim.toolkit.layouts import Layout
from tichu_sim.toolkit.minimax import SEARCH, solve
from tichu_sim.toolkit.outcomes import UNSOLVED
from tichu_sim.toolkit.rollouts import four_hands, imagine

# What is noted of each playout. WINS counts halves, over GAME_ENDINGS ways for the game to go on.
# GAVE_UP is whether the solver's budget ever ran out.
POINTS, MADE, WINS, GAVE_UP = MEASURES = range(4)
GAME_ENDINGS = 128
LONGEST_ENDING = 200  # deals; whoever leads then is taken to win

_search_on_stack = record_on_stack(SEARCH)


@kernel
def play_choices(
    board: Record,
    knowledge: Record,
    layouts: NDArray[Any],
    lucks: NDArray[Any],
    choices: NDArray[Any],
    later_deals: NDArray[Any],
    budget: int,
    first: int,
    outcomes: NDArray[Any],
) -> bool:
    """Fill in `outcomes[layout, choice, measure]`. A choice is (answer, key, never_calls).

    With a `budget` for the endgame solver the outcomes are to be exact. If a seat then draws a
    random number they are not, and it gives up and returns False.
    """
    me, silent = knowledge.seat.number, silenced(knowledge.seat.player, player_on_stack())
    link_tables(knowledge)
    for row in range(len(outcomes)):
        layout, luck = four_hands(layouts[row]), lucks[row]
        for column in range(len(choices)):
            set_up(board, knowledge, layout, luck, first + row)
            if choices[column, 2]:
                board.seats[me].player = silent
            choose(board.deal, knowledge, choices[column, 0], choices[column, 1])
            finish_grand_round(board)
            if budget:
                outcomes[row, column, GAVE_UP] = not solve_out(board, budget)
            else:
                play_out(board)
            board.seats[me].player = knowledge.seat.player
            if budget and has_drawn(board, luck):
                return False
            note_outcome(outcomes[row, column], board.deal, me, later_deals, luck)
    return True


@kernel
def solve_out(board: Record, budget: int) -> bool:
    """As `play_out`, but the last two seats play their best. False if the budget ever ran out."""
    deal, is_solved = board.deal, True
    while deal.decision != OVER:
        seat, answer, points = pose_question(board), 0, UNSOLVED
        is_forced = deal.decision == PLAY and seat.plays.count == 1
        if knows_all_cards(deal) and not is_forced:
            answer, points = solve(_search_on_stack(), deal, seat.plays, budget)
            is_solved &= points != UNSOLVED
        answer_question(board, seat, ask(board, seat) if points == UNSOLVED else answer)
    return is_solved


@kernel
def has_drawn(board: Record, luck: int) -> bool:
    untouched = stream_on_stack()
    for number in range(SEATS):
        open_stream(untouched, luck, 0, number)
        if board.seats[number].stream.state != untouched.state:
            return True
    return False


@kernel
def own_answer(board: Record, knowledge: Record, seed: int) -> int:
    """What the strategy itself would answer."""
    begin_sample(board, knowledge, seed, 0)
    set_up(board, knowledge, draw_fitting_layout(board, knowledge, 0), seed, 0)
    return ask(board, pose_question(board))


@kernel
def set_up(board: Record, knowledge: Record, layout: Layout, luck: int, number: int) -> None:
    watcher = board.heartbeat
    imagine(board, knowledge.seat, layout, knowledge.seat.player, luck)
    board.heartbeat = watcher
    heartbeat_at(watcher).words[DEAL] = number


@kernel
def choose(deal: Record, knowledge: Record, answer: int, key: int) -> None:
    if deal.decision == PLAY:
        take_turn(deal, answer, key)
    elif deal.decision == BOMB_OFFER:
        choose_bomb(deal, answer, key)
    elif deal.decision == TICHU:
        if answer:
            call(deal, deal.actor, TICHU_CALL)
        go_on_after_call(deal, knowledge.pending)
    else:
        apply_answer(deal, answer)


@kernel
def go_on_after_call(deal: Record, pending: int) -> None:
    """A Tichu may be called off turn, so find from the open facts whose decision comes next."""
    now = deal.table.now
    if pending != PLAY:
        deal.decision, deal.actor = pending, now.owner
    elif now.top:
        offer_bombs(deal, 1)
    else:
        leader = now.turn
        for seat in range(SEATS):
            if not now.turns and deal.hands[seat] & MAHJONG:
                leader = seat
        give_turn(deal, leader)


@kernel
def finish_grand_round(board: Record) -> None:
    """A seat that was heard to call before its turn came round is not asked again."""
    deal = board.deal
    while deal.decision == GRAND:
        if deal.table.now.calls[deal.actor]:
            apply_answer(deal, 0)
        else:
            seat = pose_question(board)
            answer_question(board, seat, ask(board, seat))


@kernel
def note_outcome(
    outcome: NDArray[Any], deal: Record, seat: int, later_deals: NDArray[Any], luck: int
) -> None:
    table, team = deal.table, team_of(seat)
    own_call = table.now.calls[seat]
    outcome[POINTS] = deal.score[team] - deal.score[1 - team]
    outcome[MADE] = own_call != 0 and would_make_call(table, seat, own_call)
    if len(later_deals):
        own = table.game_score[team] + deal.score[team]
        other = table.game_score[1 - team] + deal.score[1 - team]
        outcome[WINS] = halves_won(own, other, table.rules.target_score, later_deals, luck)


@kernel
def halves_won(own: int, other: int, target: int, later_deals: NDArray[Any], luck: int) -> int:
    """End the game with scores drawn from `later_deals`, each as likely for either team."""
    stream, halves = stream_on_stack(), 0
    for ending in range(GAME_ENDINGS):
        open_stream(stream, luck, ending, STUDY)
        ours, theirs = own, other
        for _ in range(LONGEST_ENDING):
            if game_result(ours, theirs, target) != GAME_GOES_ON:
                break
            pick = draw_below(stream, 2 * len(later_deals))
            ours += later_deals[pick >> 1, pick & 1]
            theirs += later_deals[pick >> 1, ~pick & 1]
        halves += 2 if ours > theirs else 1 if ours == theirs else 0
    return halves
