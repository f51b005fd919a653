"""What the settings of `simulate` and `experiment` share. docs/questions.md describes each key."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from annotated_types import MaxLen

from tichu_sim.errors import InputError
from tichu_sim.runs.schema import ONE_OR_MORE
from tichu_sim.runs.settings import SEVERAL, option

if TYPE_CHECKING:
    from tichu_sim.records.expressions import Expression
    from tichu_sim.records.language import Scope

MAX_BREAKDOWNS = 4

Breakdowns = Annotated[tuple[str, ...], MaxLen(MAX_BREAKDOWNS), ONE_OR_MORE]


def by_option() -> Any:
    return option((), "give a row for each value of these", "EXPR", **SEVERAL)


def parsed(key: str, text: str, scope: "Scope", names: list[str], *, use: str) -> "Expression":
    """`use` is one of `language.USES`."""
    from tichu_sim.records.language import parse

    try:
        return parse(text, scope, names, use)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def parsed_by(texts: Sequence[str], scope: "Scope", names: list[str]) -> list["Expression"]:
    return [parsed("by", text, scope, names, use="breakdown") for text in texts]
