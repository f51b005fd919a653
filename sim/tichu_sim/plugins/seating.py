"""Turn a strategy into the record by which the engine calls it."""

from collections.abc import Mapping

from tichu_sim.engine.board import PLAYER
from tichu_sim.engine.state import HOOK_NAMES
from tichu_sim.engine.view.weights import lend
from tichu_sim.errors import InputError
from tichu_sim.jit.intrinsics import new_record, python_address
from tichu_sim.plugins.diagnosis import explain_compile_error
from tichu_sim.plugins.hooks import HookEntry, entry_for
from tichu_sim.plugins.scopes import HOST, Scope
from tichu_sim.plugins.strategy import HOOKS, Strategy, refuse_ignored_methods, resolve_params
from tichu_sim.plugins.weight_files import FlatWeights, load_weights


class Player:
    """Holds the record, and all that its addresses point to."""

    def __init__(
        self,
        strategy: Strategy,
        params: Mapping[str, float] | None = None,
        model: "Player | None" = None,
        weights: FlatWeights | None = None,
        scope: Scope = HOST,
    ) -> None:
        """`weights` are what `view.weights` shows; by default, those of the strategy's own file."""
        refuse_ignored_methods(strategy)
        self.strategy, self.model, self.scope = strategy, model, scope
        self.params = resolve_params(strategy, params or {})
        self.weights = lend(
            load_weights(strategy.name, strategy.weights) if weights is None else weights
        )
        self._entries = {hook: self._entry(hook) for hook in HOOKS if getattr(strategy, hook)}
        self._record = new_record(PLAYER)
        self._record.hooks = [
            self._entries[hook].address if hook in self._entries else 0 for hook in HOOK_NAMES
        ]
        self._record.model = model.address if model else 0
        self._record.weights = self.weights.ctypes.data
        self._record.weight_count = len(self.weights)
        self._record.param_count = len(self.params)
        self._record.params[: len(self.params)] = list(self.params.values())

    @property
    def address(self) -> int:
        return python_address(self._record)

    @property
    def scopes(self) -> list[Scope]:
        """Its own, then those of the players of its rollouts."""
        return [self.scope, *(self.model.scopes if self.model else ())]

    def _entry(self, hook: str) -> HookEntry:
        try:
            return entry_for(getattr(self.strategy, hook), hook, self.scope, bool(self.model))
        except Exception as error:  # Numba's errors have no common base
            explanation = explain_compile_error(error)
            message = f"{self.strategy.name}: Numba cannot compile its {hook} hook: {explanation}"
            raise InputError(message) from error
