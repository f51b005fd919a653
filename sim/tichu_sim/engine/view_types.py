"""Teach Numba a view: a seat's address, whose facts are worked out when they are read.

Nothing is copied for a question, and a strategy cannot write to or reach past what is named here.
Each fact is defined once, as a kernel, and serves both compiled and plain-Python strategies.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar, overload

from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl

from tichu_sim.engine.board import seat_at
from tichu_sim.engine.fingerprint import engine_digest
from tichu_sim.engine.jit import Record, kernel
from tichu_sim.engine.native import intrinsic

T = TypeVar("T")


class ViewType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        # With the digest in the name, a user's own `cache=True` cannot outlive the layout.
        super().__init__(name=f"View_{engine_digest()[:8]}")


class ItemsType(types.IterableType):  # type: ignore[misc]
    """A read-only sequence that belongs to a view, such as its plays."""

    def __init__(self, fact: str) -> None:
        self.fact = fact
        super().__init__(name=f"{view_type}.{fact}")

    @property
    def iterator_type(self) -> Any:
        item = _SEQUENCES[self.fact][1]
        item.compile((types.int64, types.int64))
        return ItemsIteratorType(self.fact, item.nopython_signatures[0].return_type)


class ItemsIteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, fact: str, item_type: Any) -> None:
        self.fact = fact
        super().__init__(f"iter({view_type}.{fact})", item_type)


view_type = ViewType()

# By name: the kernels that give a sequence's length and its items from a view's address.
_SEQUENCES: dict[str, tuple[Any, Any]] = {}


@extending.register_model(ViewType)
@extending.register_model(ItemsType)
class _AddressModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, cgutils.intp_t)


@extending.register_model(ItemsIteratorType)
class _IteratorModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        members = [("address", types.int64), ("next", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


def _retyping(result: Any) -> Callable[..., Any]:
    @intrinsic
    def retype(typing: Any, value: Any) -> Any:
        return result(types.unliteral(value)), lambda _, __, ___, args: args[0]

    return retype


view_at, _address = _retyping(view_type), _retyping(types.int64)


@kernel
def seat_of(view: Any) -> Record:
    return seat_at(_address(view))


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
        extending.overload_attribute(ViewType, function.__name__)(
            lambda view: lambda view: read(view)
        )

    def __get__(self, view: Any, owner: type | None = None) -> T:
        return self if view is None else self._read(view)  # type: ignore[return-value]

    def __set__(self, view: Any, value: None) -> None:
        raise AttributeError("a view is read-only; keep notes in view.memory")


class Items(Sequence[T]):
    """A view's sequence as plain Python sees it."""

    def __init__(self, view: Any, fact: str) -> None:
        self._view, self._fact = view, fact
        self._length, self._item = _SEQUENCES[fact]

    def __len__(self) -> int:
        return int(self._length(self._view._address))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        try:
            chosen = range(len(self))[index]
        except IndexError:
            raise IndexError(f"view.{self._fact} has no such index") from None
        if isinstance(chosen, range):
            return [self._item(self._view._address, each) for each in chosen]
        return self._item(self._view._address, chosen)

    def __iter__(self) -> Any:
        return iter(self[:])

    def __repr__(self) -> str:
        return repr(self[:])


class SequenceFact(Generic[T]):
    """A read-only sequence of the view, from kernels that take the seat's address."""

    def __init__(
        self, name: str, length: Callable[[int], int], item: Callable[[int, int], T]
    ) -> None:
        self._name, self.__doc__ = name, item.__doc__
        _SEQUENCES[name] = length, item
        as_items = _retyping(ItemsType(name))
        extending.overload_attribute(ViewType, name)(lambda view: lambda view: as_items(view))

    def __get__(self, view: Any, owner: type | None = None) -> Sequence[T]:
        return self if view is None else Items(view, self._name)  # type: ignore[return-value]


@extending.overload(len, strict=False)
def _length(items: Any) -> Any:
    if not isinstance(items, ItemsType):
        return None
    length = _SEQUENCES[items.fact][0]
    return lambda items: length(_address(items))


@extending.overload(operator.getitem, jit_options={"forceinline": True}, strict=False)
def _item(items: Any, index: Any) -> Any:
    if not (isinstance(items, ItemsType) and isinstance(index, types.Integer)):
        return None
    length, item = _SEQUENCES[items.fact]
    message = f"view.{items.fact} has no such index"

    def checked_item(items: Any, index: Any) -> Any:
        count = length(_address(items))
        if not -count <= index < count:
            raise IndexError(message)
        return item(_address(items), types.int64(index) + (count if index < 0 else 0))

    return checked_item


@extending.lower_builtin("getiter", ItemsType)
def _begin_iteration(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.address = args[0]
    iterator.next = cgutils.alloca_once_value(builder, cgutils.intp_t(0))
    return iterator._getvalue()


@extending.lower_builtin("iternext", ItemsIteratorType)
@iternext_impl(RefType.BORROWED)
def _iterate(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    kind = signature.args[0]
    length, item = _SEQUENCES[kind.fact]
    iterator = context.make_helper(builder, kind, args[0])
    index = builder.load(iterator.next)
    count = context.compile_internal(
        builder, lambda address: length(address), types.int64(types.int64), [iterator.address]
    )
    has_next = builder.icmp_signed("<", index, count)
    result.set_valid(has_next)
    with builder.if_then(has_next):
        value = context.compile_internal(
            builder,
            lambda address, index: item(address, index),
            kind.yield_type(types.int64, types.int64),
            [iterator.address, index],
        )
        result.yield_(value)
        builder.store(builder.add(index, cgutils.intp_t(1)), iterator.next)
