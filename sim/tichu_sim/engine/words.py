"""Words such as "bomb" in compiled code: ints that compare with text and reach Python as text.

So `play.kind == "bomb"` reads the same with and without `@njit`, and costs one instruction.
"""

import operator
from typing import Any

from numba import types
from numba.extending import box, models, overload, overload_method, register_model

from tichu_sim.engine.keys import KINDS
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.jit.dispatcher import AS_PART
from tichu_sim.jit.intrinsics import intrinsic

WORDS = (*KINDS, "both", "first_out", "before_partner", "won_by", "contains")


class WordType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Word")


word_type = WordType()


@register_model(WordType)
class _WordModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, manager.lookup(types.int64).get_value_type())


@intrinsic
def word(typing: Any, index: Any) -> Any:
    return word_type(types.int64), lambda _, __, ___, args: args[0]


@intrinsic
def _index_of(typing: Any, value: Any) -> Any:
    return types.int64(word_type), lambda _, __, ___, args: args[0]


@box(WordType)
def _box_word(kind: Any, index: Any, boxer: Any) -> Any:
    words = boxer.pyapi.unserialize(boxer.pyapi.serialize_object(WORDS))
    position = boxer.pyapi.long_from_longlong(index)
    text = boxer.pyapi.object_getitem(words, position)
    boxer.pyapi.decref(position)
    boxer.pyapi.decref(words)
    return text


@overload(operator.eq, prefer_literal=True, jit_options=AS_PART, strict=False)
def _equal(left: Any, right: Any) -> Any:
    if left != word_type:
        return (lambda left, right: right == left) if right == word_type else None
    if right == word_type:
        return lambda left, right: _index_of(left) == _index_of(right)
    if isinstance(right, types.StringLiteral):
        # A word that no play has is more likely a slip than a test that is meant to fail.
        if right.literal_value not in WORDS:
            hint = did_you_mean(right.literal_value, WORDS)
            # Not a TypingError, after which Numba would just try the next branch.
            raise InputError(f"unknown word {right.literal_value!r}. {hint}")
        index = WORDS.index(right.literal_value)
        return lambda left, right: _index_of(left) == index
    if isinstance(right, types.UnicodeType):
        return lambda left, right: WORDS[_index_of(left)] == right
    return None


@overload(operator.ne, prefer_literal=True, jit_options=AS_PART, strict=False)
def _unequal(left: Any, right: Any) -> Any:
    if word_type in (left, right):
        return lambda left, right: not left == right  # noqa: SIM201
    return None


@overload_method(WordType, "__repr__", strict=False)
@overload_method(WordType, "__str__", strict=False)
def _as_text(value: Any) -> Any:
    return lambda value: WORDS[_index_of(value)]
