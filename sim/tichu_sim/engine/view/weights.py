"""`view.weights`: a player's learned numbers, as a read-only array that nobody has to count."""

from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numba import extending, types
from numba.core import cgutils
from numpy.typing import NDArray

from tichu_sim.engine.board import player_at
from tichu_sim.engine.view.numba_type import ViewType, seat_of
from tichu_sim.jit.dispatcher import kernel
from tichu_sim.jit.intrinsics import intrinsic

_ALIGNMENT = 64  # a cache line: a vector load that straddles two costs double
_ARRAY = types.Array(types.float32, 1, "C", readonly=True)

# By address. A plain hook gets the array itself, and so may keep it longer than its player lives.
_lent: WeakValueDictionary[int, NDArray[np.float32]] = WeakValueDictionary()


def lend(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """An aligned, read-only copy, whose address a PLAYER may hold while the copy lives."""
    room = np.empty(len(values) + _ALIGNMENT, np.float32)
    copy = room[-room.ctypes.data % _ALIGNMENT // room.itemsize :][: len(values)]
    copy[:] = values
    copy.flags.writeable = False
    _lent[copy.ctypes.data] = copy
    return copy


@kernel
def _weights_of(view: Any) -> tuple[int, int]:
    player = player_at(seat_of(view).player)
    return player.weights, player.weight_count


@intrinsic
def _as_array(typing: Any, span: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, count = cgutils.unpack_tuple(builder, args[0])
        array, size = context.make_array(_ARRAY)(context, builder), cgutils.intp_t(4)
        data = builder.inttoptr(address, array.data.type)
        context.populate_array(
            array, data=data, shape=[count], strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return _ARRAY(span), generate


extending.overload_attribute(ViewType, "weights", inline="always")(
    lambda view: lambda view: _as_array(_weights_of(view))
)


class WeightsFact:
    """All the arrays of the strategy's `Weights`, end to end."""

    def __get__(self, view: Any, owner: type | None = None) -> NDArray[np.float32]:
        return self if view is None else _lent[_weights_of(view)[0]]  # type: ignore[return-value]

    def __set__(self, view: Any, value: None) -> None:
        raise AttributeError("a view is read-only; keep notes in view.memory")
