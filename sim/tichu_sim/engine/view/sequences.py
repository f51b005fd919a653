"""A view's sequences, such as its plays, for compiled code and for Python.

They check every index. They lie among the engine's own records, where a stray write could put an
illegal play on the list.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar, overload

from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl

from tichu_sim.engine.view.numba_type import AddressModel, ViewType, address_in, retyping, view_type
from tichu_sim.jit.dispatcher import AS_PART, inlined

T = TypeVar("T")

_INLINED = {"forceinline": True, **AS_PART}

# By name: the kernels that give a sequence's length and its items from a view's address.
_SEQUENCES: dict[str, tuple[Any, Any]] = {}
_STORES: dict[str, Any] = {}


class ItemsType(types.IterableType):  # type: ignore[misc]
    """A sequence that belongs to a view, such as its plays."""

    def __init__(self, fact: str) -> None:
        self.fact = fact
        super().__init__(name=f"{view_type}.{fact}")

    @property
    def iterator_type(self) -> Any:
        item = _SEQUENCES[self.fact][1].part
        item.compile((types.int64, types.int64))
        return ItemsIteratorType(self.fact, item.nopython_signatures[0].return_type)


class ItemsIteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, fact: str, item_type: Any) -> None:
        self.fact = fact
        super().__init__(f"iter({view_type}.{fact})", item_type)


extending.register_model(ItemsType)(AddressModel)


@extending.register_model(ItemsIteratorType)
class _IteratorModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        members = [("address", types.int64), ("next", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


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
        chosen = self._locate(index)
        if isinstance(chosen, range):
            return [self._item(self._view._address, each) for each in chosen]
        return self._item(self._view._address, chosen)

    def _locate(self, index: int | slice) -> int | range:
        try:
            return range(len(self))[index]
        except IndexError:
            raise IndexError(f"view.{self._fact} has no such index") from None

    def __iter__(self) -> Any:
        return iter(self[:])

    def __repr__(self) -> str:
        return repr(self[:])


class WritableItems(Items[int]):
    def __setitem__(self, index: int, value: int) -> None:
        place, number = self._locate(operator.index(index)), operator.index(value)
        if not -(2**63) <= number < 2**63:
            raise OverflowError(f"view.{self._fact} holds ints of 64 bits")
        _STORES[self._fact](self._view._address, place, number)


class SequenceFact(Generic[T]):
    """A read-only sequence of the view, from kernels that take the seat's address."""

    def __init__(
        self, name: str, length: Callable[[int], int], item: Callable[[int, int], T]
    ) -> None:
        self._name, self.__doc__ = name, item.__doc__
        _SEQUENCES[name] = length, item
        as_items = retyping(ItemsType(name))
        extending.overload_attribute(ViewType, name, jit_options=AS_PART)(
            lambda view: lambda view: as_items(view)
        )

    def __get__(self, view: Any, owner: type | None = None) -> Sequence[T]:
        return self if view is None else Items(view, self._name)  # type: ignore[return-value]


class WritableFact(SequenceFact[int]):
    def __init__(
        self,
        name: str,
        length: Callable[[int], int],
        item: Callable[[int, int], int],
        store: Callable[[int, int, int], None],
    ) -> None:
        super().__init__(name, length, item)
        _STORES[name] = store

    def __get__(self, view: Any, owner: type | None = None) -> WritableItems:
        return self if view is None else WritableItems(view, self._name)  # type: ignore[return-value]


@cache
def _locator(fact: str) -> Callable[[int, int], int]:
    length, message = _SEQUENCES[fact][0], f"view.{fact} has no such index"

    @inlined
    def locate(address: int, index: int) -> int:
        count = length(address)
        if not -count <= index < count:
            raise IndexError(message)
        return index + (count if index < 0 else 0)

    return locate


@extending.overload(len, jit_options=AS_PART, strict=False)
def _length(items: Any) -> Any:
    if not isinstance(items, ItemsType):
        return None
    length = _SEQUENCES[items.fact][0]
    return lambda items: length(address_in(items))


@extending.overload(operator.getitem, jit_options=_INLINED, strict=False)
def _item(items: Any, index: Any) -> Any:
    if not (isinstance(items, ItemsType) and isinstance(index, types.Integer)):
        return None
    item, locate = _SEQUENCES[items.fact][1], _locator(items.fact)
    return lambda items, index: item(address_in(items), locate(address_in(items), index))


@extending.overload(operator.setitem, jit_options=_INLINED, strict=False)
def _store(items: Any, index: Any, value: Any) -> Any:
    if not (isinstance(items, ItemsType) and items.fact in _STORES):
        return None
    if not (isinstance(index, types.Integer) and isinstance(value, types.Integer | types.Boolean)):
        return None
    store, locate = _STORES[items.fact], _locator(items.fact)
    return lambda items, index, value: store(
        address_in(items), locate(address_in(items), index), value
    )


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
