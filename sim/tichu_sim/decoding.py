"""Text files as editors on any system save them."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from charset_normalizer import from_bytes

from tichu_sim.errors import InputError

_NARROW = ("utf_8", "cp1252")
_WIDE = ("utf_16", "utf_16_le", "utf_16_be", "utf_32")
_START = 1024
# A stream's start may end within a character, so all but ASCII and wide marks is blanked.
_MASK = bytes.maketrans(bytes(range(0x80, 0xFE)), b" " * 0x7E)
_BEYOND_ASCII = re.compile(r"[^\0-\x7f](?:.*[^\0-\x7f])?")


def read_text(path: Path, max_bytes: int) -> str:
    """The decoded text of a file of at most `max_bytes`."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    if len(data) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes.")
    return decode(data, str(path))


def decode(data: bytes, name: str) -> str:
    """Text in UTF-8, UTF-16, UTF-32 or Windows-1252, with every line ending as a newline."""
    with suppress(UnicodeDecodeError):
        text = "".join(stream_lines(io.BufferedReader(io.BytesIO(data)), name, len(data), "strict"))
        if "\0" not in text:
            return text
    raise InputError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def stream_lines(
    stream: io.BufferedReader, name: str, max_length: int, errors: str = "replace"
) -> Iterator[str]:
    """The lines of a stream, each with its newline if it has one.

    Windows-1252 is told from UTF-8 line by line, since joined files may mix the two.
    """
    encoding = _encoding(stream.peek(_START)[:_START].translate(_MASK), _NARROW + _WIDE, _START)
    # Latin-1 hands on every byte as it is.
    text = io.TextIOWrapper(stream, encoding if encoding in _WIDE else "latin_1", errors)
    number = 0
    while line := text.readline(4 * (max_length + 1)):  # a character has up to four bytes
        number += 1
        if encoding in _NARROW and not line.isascii():
            line = _BEYOND_ASCII.sub(lambda part: _decoded(part[0], errors), line)
        if len(line.removesuffix("\n")) > max_length:
            raise InputError(
                f"{name}: line {number} is longer than the limit of {max_length:,} characters."
            )
        yield line.replace("\ufeff", "")


@lru_cache(maxsize=1024)  # a log repeats its players' names on every line
def _decoded(part: str, errors: str) -> str:
    data = part.encode("latin_1")
    # With more to read, the library would weigh how natural it looks, and "€5" looks odd to it.
    return data.decode(_encoding(data, _NARROW, sample=1), errors)


def _encoding(data: bytes, among: tuple[str, ...], sample: int) -> str:
    match = from_bytes(
        data,
        cp_isolation=list(among),
        steps=1,
        chunk_size=sample,
        threshold=math.inf,  # cards and settings need not look like prose
        preemptive_behaviour=False,  # a comment that names an encoding may be out of date
    ).best()
    return "cp1252" if match is None else match.encoding
