"""What one seat knows. Seats count from the viewer: 0 itself, 1 next, 2 partner, 3 previous."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from numba import extending, types
from numba.core import cgutils

from tichu_sim.engine.board import player_at, seat_at, table_at
from tichu_sim.engine.cards import DECK, Cards
from tichu_sim.engine.facts import (
    Event,
    Play,
    RuleFacts,
    describe_event,
    describe_play,
    describe_rules,
)
from tichu_sim.engine.limits import MEMORY_SIZE
from tichu_sim.engine.scoring import POINTS_PER_CALL, points_in, team_of
from tichu_sim.engine.state import HOOK_NAMES
from tichu_sim.engine.streams import draw_below, draw_fraction
from tichu_sim.engine.view.numba_type import Fact, ViewType, seat_of, view_type
from tichu_sim.engine.view.printing import describe_view
from tichu_sim.engine.view.sequences import SequenceFact, WritableFact
from tichu_sim.engine.view.weights import WeightsFact
from tichu_sim.jit.dispatcher import AS_PART, Record, inlined, kernel

BySeat: TypeAlias = tuple[int, int, int, int]


@inlined
def table_of(view: Any) -> Record:
    return table_at(seat_of(view).table)


@inlined
def from_viewer(view: Any, values: Sequence[int]) -> BySeat:
    me = seat_of(view).number
    return values[me & 3], values[(me + 1) & 3], values[(me + 2) & 3], values[(me + 3) & 3]


@inlined
def _play_count(address: int) -> int:
    return int(seat_at(address).plays.count)


@inlined
def _play(address: int, index: int) -> Play:
    """The legal plays; the pass, where it is legal, is the first."""
    play = seat_at(address).plays.items[index]
    return describe_play(play.cards, play.key)


@inlined
def _event_count(address: int) -> int:
    return int(table_at(seat_at(address).table).now.event_count)


@inlined
def _event(address: int, index: int) -> Event:
    """All that has happened in the open, oldest first."""
    seat = seat_at(address)
    event = table_at(seat.table).events[index]
    return describe_event((event.seat - seat.number) & 3, event.cards, event.key)


@inlined
def _param_count(address: int) -> int:
    return int(player_at(seat_at(address).player).param_count)


@inlined
def _param(address: int, index: int) -> float:
    """The values of the strategy's parameters."""
    return float(player_at(seat_at(address).player).params[index])


@inlined
def _random_below(view: Any, bound: int) -> int:
    if not 0 < bound <= 1 << 32:
        raise ValueError("random_below needs a bound from 1 to 2**32")
    return draw_below(seat_of(view).stream, bound)


@kernel
def _random(view: Any) -> float:
    return draw_fraction(seat_of(view).stream)


@kernel
def _decision(view: Any) -> int:
    return int(seat_of(view).decision)


@inlined
def _memory_size(address: int) -> int:
    return MEMORY_SIZE


@inlined
def _recall(address: int, index: int) -> int:
    """64 ints of the seat's own to write in, zero at the start of each deal."""
    return int(seat_at(address).memory.words[index])


@inlined
def _remember(address: int, index: int, value: int) -> None:
    seat_at(address).memory.words[index] = value


class View:
    """What a strategy may know when it is asked. A view is valid until the hook returns."""

    __slots__ = ("_address",)
    _numba_type_ = view_type

    def __init__(self, address: int) -> None:
        self._address = address

    def __getattr__(self, name: str) -> Any:
        if name == "_address":
            raise RuntimeError("a view is valid only until its hook returns")
        raise AttributeError(f"a view has no {name!r}", name=name, obj=self)

    def __repr__(self) -> str:
        try:
            return describe_view(self, HOOK_NAMES[_decision(self)])
        except RuntimeError:
            return "<a view whose hook has returned>"

    plays = SequenceFact("plays", _play_count, _play)
    history = SequenceFact("history", _event_count, _event)
    params = SequenceFact("params", _param_count, _param)
    memory = WritableFact("memory", _memory_size, _recall, _remember)
    weights = WeightsFact()

    def random(self) -> float:
        """The next number from 0 up to 1 of the seat's own repeatable stream."""
        return _random(self)

    def random_below(self, bound: int) -> int:
        """The next whole number from 0 to `bound` - 1 of the same stream."""
        return _random_below(self, bound)

    @Fact
    def hand(view) -> Cards:
        """The seat's own cards."""
        return int(seat_of(view).hand)

    @Fact
    def unseen(view) -> Cards:
        """The cards that are neither in the hand nor played."""
        played = table_of(view).now.played
        return int(DECK ^ (seat_of(view).hand | played[0] | played[1] | played[2] | played[3]))

    @Fact
    def top(view) -> Play:
        """The play to beat; a pass if the table is empty."""
        now = table_of(view).now
        return describe_play(now.top_cards, now.top)

    @Fact
    def owner(view) -> int:
        """The seat that made the top play; -1 if the table is empty."""
        now = table_of(view).now
        return int((now.owner - seat_of(view).number) & 3 if now.top else -1)

    @Fact
    def turn(view) -> int:
        """The seat whose turn comes next; the owner if the trick is about to be taken."""
        now = table_of(view).now
        return int((now.turn - seat_of(view).number) & 3 if now.exchanged else -1)

    @Fact
    def trick(view) -> Cards:
        """All cards of the open trick."""
        return int(table_of(view).now.trick)

    @Fact
    def wish(view) -> int:
        """The wished rank; 0 if there is none."""
        return int(table_of(view).now.wish)

    @Fact
    def counts(view) -> BySeat:
        """How many cards each seat holds."""
        return from_viewer(view, table_of(view).now.counts)

    @Fact
    def calls(view) -> BySeat:
        """What each seat has staked: 0, 100 on Tichu or 200 on Grand Tichu."""
        calls, stake = from_viewer(view, table_of(view).now.calls), POINTS_PER_CALL
        return stake * calls[0], stake * calls[1], stake * calls[2], stake * calls[3]

    @Fact
    def places(view) -> BySeat:
        """1 for the seat that went out first, and so on; 0 for one that holds cards."""
        return from_viewer(view, table_of(view).now.places)

    @Fact
    def played(view) -> BySeat:
        """The cards that each seat has played."""
        return from_viewer(view, table_of(view).now.played)

    @Fact
    def points(view) -> BySeat:
        """The points in the tricks that each seat has taken."""
        taken, rules = from_viewer(view, table_of(view).now.taken), table_of(view).rules
        return (
            points_in(taken[0], rules),
            points_in(taken[1], rules),
            points_in(taken[2], rules),
            points_in(taken[3], rules),
        )

    @Fact
    def exchanged(view) -> bool:
        """Whether the exchange is over."""
        return bool(table_of(view).now.exchanged)

    @Fact
    def gave(view) -> BySeat:
        """The card given to each seat; 0 for the viewer, and before the exchange."""
        gave = seat_of(view).gave
        return 0, gave[0], gave[1], gave[2]

    @Fact
    def received(view) -> BySeat:
        """The card received from each seat; 0 for the viewer, and before the exchange."""
        received = seat_of(view).received
        return 0, received[0], received[1], received[2]

    @Fact
    def in_game(view) -> bool:
        """Whether the deal is part of a game, rather than played for its own points."""
        return bool(table_of(view).in_game)

    @Fact
    def score(view) -> tuple[int, int]:
        """The game's score before this deal, the own team's first."""
        score, team = table_of(view).game_score, team_of(seat_of(view).number)
        return score[team], score[1 - team]

    @Fact
    def rules(view) -> RuleFacts:
        """The house rules, under the names that `Rules` has."""
        return describe_rules(table_of(view).rules)


def _print_view(address: int) -> None:
    print(View(address), end="")


@extending.lower_builtin("print_item", ViewType)
def _print_from_compiled_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Numba would box the view, and a boxed one could be kept past its hook."""
    api = context.get_python_api(builder)
    function = api.unserialize(api.serialize_object(_print_view))
    address = api.from_native_value(types.int64, args[0])
    result = api.call_function_objargs(function, [address])
    with builder.if_then(cgutils.is_null(builder, result)):
        api.err_write_unraisable(function)
    for reference in (result, address, function):
        api.decref(reference)
    return context.get_dummy_value()


extending.overload_method(ViewType, "random", jit_options=AS_PART)(
    lambda view: lambda view: _random(view)
)
extending.overload_method(ViewType, "random_below", jit_options=AS_PART)(
    lambda view, bound: lambda view, bound: _random_below(view, bound)
)
