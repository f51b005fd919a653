"""What both environments are made of: slots for deals, the opponents, and the deals' numbers."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from tichu_sim.engine.rules import RulesLike, resolve_rules
from tichu_sim.engine.state import SEATS, write_rules
from tichu_sim.environments.stepping import SLOT
from tichu_sim.errors import InputError
from tichu_sim.jit.intrinsics import python_address
from tichu_sim.plugins.classes import is_bot
from tichu_sim.plugins.faults import ProgramError, StrategyFault
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player, player_of
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import Strategy
from tichu_sim.runs.counts import MAX_COUNT, parse_count
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.schema import MAX_SEED, validate

Opponent: TypeAlias = str | PathLike[str] | Mapping[str, Any] | Strategy


class Core:
    """Slot `i` of `n` plays the deals `i`, `i + n` and so on of a tournament with the same seed."""

    def __init__(self, size: int, opponents: Mapping[int, Opponent] | None, rules: RulesLike):
        self.rules = resolve_rules(rules)
        self._opponents = _read_opponents({} if opponents is None else opponents)
        self.agent_seats = [seat for seat in range(SEATS) if seat not in self._opponents]
        self.slots = np.zeros(size, SLOT)
        self._wire(_players(self._opponents))
        write_rules(self.slots[0].deal.table.rules, self.rules)
        self.slots[0].agents = sum(1 << seat for seat in self.agent_seats)
        self.slots[1:] = self.slots[0]
        self._is_seeded = False
        self._hindrance: str | None = "there is no deal yet"

    def _wire(self, players: Sequence[Player]) -> None:
        self._lineup = Lineup(players, self.rules, seed=0)
        self.board = self._lineup.board
        # For the kernels of a single step: Numba takes seven microseconds to unpack a record.
        self.addresses = python_address(self.board), int(self.slots.ctypes.data)

    # The board holds addresses, so a copy of the core needs one of its own.
    def __deepcopy__(self, memo: dict[int, Any]) -> "Core":
        """The players are shared: all that they remember of a deal is in its slot."""
        twin = Core.__new__(Core)
        vars(twin).update(vars(self), slots=self.slots.copy())
        twin._wire(self._lineup.players)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        wired = ("_lineup", "board", "addresses")
        return {name: part for name, part in vars(self).items() if name not in wired}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, slots=state["slots"].copy())  # Ray unpickles arrays read-only
        self._wire(_players(self._opponents))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(player.strategy.name for player in self._lineup.players)

    def number_deals(self, seed: int | None, first: int | None = None) -> None:
        """Choose each slot's next deal. A seed starts from deal 0; the first reset draws one."""
        seed = None if seed is None else read_number("seed", seed, 0, MAX_SEED)
        first = None if first is None else read_number("deal", first, 0, MAX_COUNT)
        if seed is not None or not self._is_seeded:
            self.slots["seed"] = secrets.randbelow(MAX_SEED) if seed is None else seed
            self._is_seeded, first = True, first or 0
        if first is None:
            self.slots["number"] += len(self.slots)
        else:
            self.slots["number"] = first + np.arange(len(self.slots))
        self._hindrance = None

    def require_deal(self) -> None:
        if self._hindrance:
            raise RuntimeError(f"{self._hindrance}: call reset() first.")

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Around kernels that may ask opponents. A failure leaves a step half taken."""
        try:
            with self._lineup.blaming():
                yield
        except BaseException as error:
            self._hindrance = "the last step was cut short"
            if isinstance(error, StrategyFault):
                raise InputError(f"the opponent {self.names[error.seat]} in {error}") from error
            raise


def read_number(what: str, given: object, least: int, most: int) -> int:
    try:
        return parse_count(given, least=least, most=most)
    except InputError as error:
        raise InputError(f"{what}: {error}") from None


def _read_opponents(given: Mapping[int, Opponent]) -> dict[int, PlayerSpec | Strategy]:
    if not isinstance(given, Mapping) or any(str(seat).startswith("player") for seat in given):
        example = "{1: 'greedy', 3: 'greedy'}"
        raise InputError(f"opponents are strategies by seat, such as {example}, not {given!r:.60}.")
    opponents = {
        read_number("an opponent's seat", seat, 0, SEATS - 1): _read_opponent(seat, opponent)
        for seat, opponent in given.items()
    }
    if len(opponents) == SEATS:
        raise InputError("opponents fill all four seats. Leave at least one to an agent.")
    return opponents


def _read_opponent(seat: int, given: Any) -> PlayerSpec | Strategy:
    if is_bot(given):
        return given
    if not isinstance(given, str | PathLike | Mapping):
        hint = " Make a policy one with policy_strategy(name, policy)." if callable(given) else ""
        raise InputError(
            f"opponents[{seat}]: must be a name, a path, a table or a Strategy, "
            f"not {given!r:.60}.{hint}"
        )
    written: Any = given  # an Entry is also read from a bare name or path
    entry = validate(Entry, written, f"opponents[{seat}]", base=Path.cwd())
    if entry.partner is not None:
        raise InputError(f"opponents[{seat}]: has a partner. Give each seat its own strategy.")
    return entry.spec


def _players(opponents: Mapping[int, PlayerSpec | Strategy]) -> list[Player]:
    return [_player(opponents.get(seat, Strategy("agent"))) for seat in range(SEATS)]


def _player(opponent: PlayerSpec | Strategy) -> Player:
    try:
        return build_player(opponent) if isinstance(opponent, PlayerSpec) else player_of(opponent)
    except ProgramError as error:
        raise InputError(f"an opponent's program {error}") from None
