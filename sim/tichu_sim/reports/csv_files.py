"""CSV files that a spreadsheet opens without running or reinterpreting anybody's text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tichu_sim.text import printable

# A formula, or what would turn into a number, a date or a truth value.
_NOT_LEFT_AS_TEXT = re.compile(
    r"\s*([=+\-@\uff1d\uff0b\uff0d\uff20]|[\d.][\d\s.,:/%e+-]*$|(true|false)\s*$)", re.IGNORECASE
)


def csv_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Rows of plain values. The columns are their keys, in order of appearance."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    buffer = io.StringIO()
    # All text is quoted: some spreadsheets split at semicolons too, which would start a new cell.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    is_plain = not any(";" in column for column in columns)
    (csv.writer(buffer) if is_plain else writer).writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    text = buffer.getvalue()
    # Excel needs the byte order mark to see UTF-8; simple readers are better off without it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def flatten(
    record: Mapping[str, Any], estimates: Iterable[str], plain: Iterable[str] = ()
) -> dict[str, Any]:
    """The `plain` keys, then each estimate as the columns `name`, `name_low`, `name_high`."""
    return {key: record[key] for key in plain} | {
        f"{name}{suffix}": record[name] and record[name][part]
        for name in estimates
        for part, suffix in (("value", ""), ("low", "_low"), ("high", "_high"))
    }


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _NOT_LEFT_AS_TEXT.match(text) else text
