"""The contract between a strategy and the engine."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from numbers import Real
from os import PathLike
from types import ModuleType
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.limits import MAX_PARAMS
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.plugins.weights import Weights

if TYPE_CHECKING:
    from tichu_sim.engine.view.seat_view import View

HOOKS = ("grand", "exchange", "tichu", "play", "bomb", "wish", "gift")
MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Param:
    """A number that a config can set. `tichu-sim tune` fits it unless `tune` is off."""

    default: float
    low: float = -math.inf
    high: float = math.inf
    about: str = ""
    _: KW_ONLY
    tune: bool = True

    def __post_init__(self) -> None:
        if not all(isinstance(number, Real) for number in (self.default, self.low, self.high)):
            raise InputError(f"a parameter's default, low and high must be numbers: {self}.")
        if not self.low <= self.default <= self.high:
            raise InputError(f"a parameter's default must lie from low to high: {self}.")


class Params(ModuleType):
    """A strategy's parameters. With `P = Params(risk=0.5)`, a hook reads `view.params[P.risk]`.

    Each attribute is an index. This is a module because Numba folds a module's ints into constants.
    """

    def __init__(self, /, **params: Param | float) -> None:
        super().__init__("params")
        if len(params) > MAX_PARAMS:
            raise InputError(f"a strategy has at most {MAX_PARAMS} parameters, not {len(params)}.")
        self.__declared__ = {
            name: param if isinstance(param, Param) else Param(param)
            for name, param in params.items()
        }
        vars(self).update({name: index for index, name in enumerate(params)})

    def __reduce__(self) -> tuple[Callable[[], "Params"], tuple[()]]:
        return partial(Params, **self.__declared__), ()

    def __repr__(self) -> str:
        return f"Params({', '.join(self.__declared__)})"


@dataclass(frozen=True)
class Strategy:
    """A way to play: a name, and a hook for each decision. docs/strategies.md has the details.

    A hook takes a `View`. With `@njit` it runs at compiled speed, and without it as plain Python.
    """

    name: str
    _: KW_ONLY
    grand: "Callable[[View], bool] | None" = None
    exchange: "Callable[[View], Sequence[int]] | None" = None
    tichu: "Callable[[View], bool] | None" = None
    play: "Callable[[View], int] | None" = None
    bomb: "Callable[[View], int] | None" = None
    wish: "Callable[[View], int | None] | None" = None
    gift: "Callable[[View], int] | None" = None
    params: Params = field(default_factory=Params)
    weights: Weights | None = None
    description: str = ""
    player: str | None = None
    """The strategy that plays this one's rollouts, unless a config names another."""
    files: Sequence[str] = ()
    """Patterns, from the strategy's folder, for data files that must travel with it."""
    base: str | None = None
    """The strategy that makes each decision for which this one has no hook."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not 0 < len(self.name.strip()) <= MAX_NAME_LENGTH:
            raise InputError(f"a strategy's name is text of 1 to {MAX_NAME_LENGTH} characters.")
        if not isinstance(self.params, Params):
            raise InputError(f"{self.name}: params must be made with Params(name=default, ...).")
        if not isinstance(self.weights, Weights | None):
            raise InputError(f"{self.name}: weights must be made with Weights(file, ...).")
        for role in ("player", "base"):
            if isinstance(named := getattr(self, role), PathLike):
                object.__setattr__(self, role, str(named))
            elif not isinstance(named, str | None):
                raise InputError(
                    f"{self.name}: {role} is a strategy's name, or the path of its file."
                )
        if isinstance(self.files, str):
            object.__setattr__(self, "files", (self.files,))
        for hook in HOOKS:
            if (function := getattr(self, hook)) is not None and not accepts(function, 1):
                raise InputError(f"{self.name}: {hook} must be a function that takes one view.")


def accepts(function: Any, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except TypeError:
        return False
    except ValueError:  # it has no signature to inspect
        return True
    return True


def declared_params(strategy: Strategy) -> dict[str, Param]:
    return dict(strategy.params.__declared__)


def resolve_params(strategy: Strategy, given: Mapping[str, Any]) -> dict[str, float]:
    """The value of every parameter, in the order of `view.params`."""
    declared = declared_params(strategy)
    values = {name: float(param.default) for name, param in declared.items()}
    by_folded = {name.casefold(): name for name in declared}
    for written, value in given.items():
        name = written if written in declared else by_folded.get(written.casefold())
        if name is None:
            hint = did_you_mean(written, declared)
            raise InputError(f"{strategy.name} has no parameter {written!r}. {hint}")
        low, high = declared[name].low, declared[name].high
        if (
            not isinstance(value, Real)
            or not math.isfinite(value)
            or not low <= float(value) <= high
        ):
            is_bounded = math.isfinite(low) or math.isfinite(high)
            span = f" from {low:.12g} to {high:.12g}" if is_bounded else ""
            raise InputError(f"{strategy.name}: {name} must be a number{span}, not {value!r}.")
        values[name] = float(value)
    return values
