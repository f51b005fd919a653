"""Teach Numba a view: a seat's address, whose facts are worked out when they are read.

Nothing is copied for a question, and a strategy cannot write to or reach past what is named here.
Each fact is defined once, as a kernel, and serves both compiled and plain-Python strategies.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from numba import extending, types
from numba.core import cgutils

from tichu_sim.engine.board import seat_at
from tichu_sim.jit.dispatcher import AS_PART, Record, kernel
from tichu_sim.jit.fingerprint import engine_digest
from tichu_sim.jit.intrinsics import intrinsic

T = TypeVar("T")


class ViewType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        # With the digest in the name, a user's own `cache=True` cannot outlive the layout.
        super().__init__(name=f"View_{engine_digest()[:8]}")


view_type = ViewType()


@extending.register_model(ViewType)
class AddressModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, cgutils.intp_t)


def retyping(result: Any) -> Callable[..., Any]:
    @intrinsic
    def retype(typing: Any, value: Any) -> Any:
        return result(types.unliteral(value)), lambda _, __, ___, args: args[0]

    return retype


view_at, address_in = retyping(view_type), retyping(types.int64)


@kernel
def seat_of(view: Any) -> Record:
    return seat_at(address_in(view))


@extending.unbox(ViewType)
def _unbox_view(kind: Any, view: Any, unboxer: Any) -> Any:
    api = unboxer.pyapi
    boxed = api.object_getattr_string(view, "_address")
    failed = cgutils.is_null(unboxer.builder, boxed)
    address = cgutils.alloca_once(unboxer.builder, cgutils.intp_t, zfill=True)
    with unboxer.builder.if_then(unboxer.builder.not_(failed)):
        unboxer.builder.store(api.long_as_longlong(boxed), address)
        api.decref(boxed)
    return extending.NativeValue(unboxer.builder.load(address), is_error=failed)


class Fact(Generic[T]):
    """A read-only attribute of the view."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self.__doc__ = function.__doc__
        read = self._read = kernel(function)
        extending.overload_attribute(ViewType, function.__name__, jit_options=AS_PART)(
            lambda view: lambda view: read(view)
        )

    def __get__(self, view: Any, owner: type | None = None) -> T:
        return self if view is None else self._read(view)  # type: ignore[return-value]

    def __set__(self, view: Any, value: None) -> None:
        raise AttributeError("a view is read-only; keep notes in view.memory")
