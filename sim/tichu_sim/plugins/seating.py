"""Turn a strategy into the record by which the engine calls it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from tichu_sim.engine.board import PLAYER
from tichu_sim.engine.state import HOOK_NAMES
from tichu_sim.engine.view.weights import lend
from tichu_sim.errors import InputError
from tichu_sim.jit.intrinsics import new_record, python_address
from tichu_sim.plugins.classes import as_strategy
from tichu_sim.plugins.diagnosis import explain_compile_error
from tichu_sim.plugins.hooks import CompileError, HookEntry, base_entry, entries_for
from tichu_sim.plugins.scopes import HOST, Scope
from tichu_sim.plugins.strategy import HOOKS, Strategy, resolve_params
from tichu_sim.plugins.weight_files import FlatWeights, load_weights

if TYPE_CHECKING:
    from tichu_sim.plugins.programs.program import Program


class Player:
    """Holds the record, and all that its addresses point to."""

    def __init__(
        self,
        strategy: Strategy,
        params: Mapping[str, float] | None = None,
        model: "Player | None" = None,
        weights: FlatWeights | None = None,
        scope: Scope = HOST,
        base: "Player | None" = None,
        program: "Program | None" = None,
    ) -> None:
        """`weights` are what `view.weights` shows; by default, those of the strategy's own file."""
        strategy = as_strategy(strategy)
        if strategy.base is not None and base is None:
            raise TypeError(f"{strategy.name} has a base: build it with plugins.players")
        if program is not None:
            strategy = replace(strategy, **program.hooks)  # type: ignore[arg-type]
        self.strategy, self.model, self.scope = strategy, model, scope
        self.base, self.program = base, program
        # With no player named, `suggest` asks what the base would do.
        self._asked = model or (base if base and not base.program else None)
        self.params = resolve_params(strategy, params or {})
        self.weights = lend(
            load_weights(strategy.name, strategy.weights) if weights is None else weights
        )
        self._entries = self._own_entries()
        self._entries |= {hook: base_entry() for hook in HOOKS if self.owner_of(hook) is not self}
        self._record = new_record(PLAYER)
        self._record.hooks = [
            self._entries[hook].address if hook in self._entries else 0 for hook in HOOK_NAMES
        ]
        self._record.model = self._asked.address if self._asked else 0
        self._record.base = base.address if base else 0
        self._record.weights = self.weights.ctypes.data
        self._record.weight_count = len(self.weights)
        self._record.param_count = len(self.params)
        self._record.params[: len(self.params)] = list(self.params.values())

    @property
    def address(self) -> int:
        return python_address(self._record)

    @property
    def scopes(self) -> list[Scope]:
        """Its own and its bases', then those of the players of its rollouts."""
        return [one.scope for player in self.chain for one in player.lineage]

    @property
    def chain(self) -> list["Player"]:
        """Itself, the player of its rollouts, and so on."""
        return [self, *(self.model.chain if self.model else ())]

    @property
    def lineage(self) -> list["Player"]:
        """Itself, its base, and so on."""
        return [self, *(self.base.lineage if self.base else ())]

    def owner_of(self, hook: str) -> "Player":
        """The base from which it takes a hook; otherwise itself."""
        return next((one for one in self.lineage if getattr(one.strategy, hook)), self)

    def with_params(self, params: Mapping[str, float]) -> "Player":
        """The same player with these values for all its parameters, which reach its bases too."""
        base = self.base and self.base.with_params({key: params[key] for key in self.base.params})
        return Player(
            self.strategy, params, self.model, self.weights, self.scope, base, self.program
        )

    def close(self) -> None:
        """End its program, if it is one. Left alone, that ends with this object or this process."""
        if self.program is not None:
            self.program.close()

    def _own_entries(self) -> dict[str, HookEntry]:
        hooks = {hook: function for hook in HOOKS if (function := getattr(self.strategy, hook))}
        try:
            return entries_for(hooks, self.scope, bool(self._asked))
        except CompileError as error:
            explanation = explain_compile_error(error.cause)
            problem = f"Numba cannot compile its {error.hook} hook: {explanation}"
            raise InputError(f"{self.strategy.name}: {problem}") from error.cause
