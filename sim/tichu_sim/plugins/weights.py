"""How a strategy declares the learned arrays that it plays with."""

import math
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

from tichu_sim.errors import InputError, did_you_mean

VERSION_KEY, STRATEGY_KEY = "version", "strategy"


@dataclass(frozen=True)
class Weights:
    """Arrays in an .npz file, which a hook reads end to end, in this order, as `view.weights`.

    `file` is absolute, or lies in the strategy's folder; a config can name another. A file's text
    entry "version" must equal `version`: change that when the numbers come to mean something else.

    With `fraction_bits`, each number is rounded to 16-bit fixed point with that many bits after the
    point, and an item of `view.weights` holds the bits of two of them.
    """

    file: str
    _: KW_ONLY
    version: str
    shapes: Mapping[str, tuple[int, ...]]
    fraction_bits: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.file, str | os.PathLike) or not isinstance(self.version, str):
            raise InputError("Weights takes the name of an .npz file, and a version as text.")
        object.__setattr__(self, "file", os.fspath(self.file))
        if not isinstance(self.shapes, Mapping) or not all(map(_is_shape, self.shapes.values())):
            raise InputError(
                "Weights: shapes is a dict such as {'layer': (64, 32), 'bias': (32,)}."
            )
        if VERSION_KEY in self.shapes or STRATEGY_KEY in self.shapes:
            raise InputError(f"Weights: no array can be named {VERSION_KEY!r} or {STRATEGY_KEY!r}.")
        if self.fraction_bits is not None:
            if type(self.fraction_bits) is not int or not 0 <= self.fraction_bits <= 15:
                raise InputError("Weights: fraction_bits is a whole number from 0 to 15.")
            if any(math.prod(shape) % 2 for shape in self.shapes.values()):
                raise InputError("Weights: with fraction_bits, each array's size must be even.")

    def start(self, name: str) -> int:
        """Where an array begins in `view.weights`. Keep it in a global for compiled hooks."""
        if name not in self.shapes:
            raise InputError(f"Weights has no array {name!r}. {did_you_mean(name, self.shapes)}")
        before = list(self.shapes.values())[: list(self.shapes).index(name)]
        return sum(map(math.prod, before)) // (1 if self.fraction_bits is None else 2)


def _is_shape(shape: object) -> bool:
    return isinstance(shape, tuple) and all(isinstance(n, int) and n > 0 for n in shape)
