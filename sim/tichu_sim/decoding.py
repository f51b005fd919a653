"""Text files as editors on any system save them."""

import codecs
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
_SIGNS_OF_WIDE = b"\0\xfe\xff"  # half of an ASCII character, or of a byte order mark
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
    """The lines of a stream, as many to a string as it has at hand. Only the last may be unended.

    Windows-1252 is told from UTF-8 line by line, since joined files may mix the two.
    """
    wide = _wide_encoding(stream.peek(_START)[:_START])
    # Latin-1 hands on every byte as it is.
    characters = codecs.getincrementaldecoder(wide or "latin_1")(errors)
    decoder = io.IncrementalNewlineDecoder(characters, translate=True)
    count, stump, is_over = 0, "", False
    while not is_over:
        data = stream.read1()
        is_over = not data
        text = stump + decoder.decode(data, is_over)
        end = text.rfind("\n") + 1
        if is_over or len(text) - end > 4 * (max_length + 1):  # a character has up to four bytes
            end = len(text)
        lines, stump = text[:end] if wide else _narrow_text(text[:end], errors), text[end:]
        short_lines = lines[: _start_of_long_line(lines, max_length)]
        count += short_lines.count("\n")
        if short_lines:
            yield short_lines.replace("\ufeff", "")
        if len(short_lines) < len(lines):
            raise InputError(
                f"{name}: line {count + 1} is longer than the limit of {max_length:,} characters."
            )


def _start_of_long_line(lines: str, max_length: int) -> int | None:
    start = 0
    while len(lines) - start > max_length:
        if (newline := lines.rfind("\n", start, start + max_length + 1)) < 0:
            return start
        start = newline + 1
    return None


def _narrow_text(latin_1: str, errors: str) -> str:
    if latin_1.isascii():
        return latin_1
    with suppress(UnicodeDecodeError):
        return latin_1.encode("latin_1").decode()
    return _BEYOND_ASCII.sub(lambda part: _decoded(part[0], errors), latin_1)


@lru_cache(maxsize=1024)  # a log repeats its players' names on every line
def _decoded(part: str, errors: str) -> str:
    data = part.encode("latin_1")
    with suppress(UnicodeDecodeError):
        return data.decode()
    return data.decode("cp1252", errors)


def _wide_encoding(start: bytes) -> str | None:
    # The library takes longer than a short log does, so it is asked only where there is a sign.
    if not any(sign in start for sign in _SIGNS_OF_WIDE):
        return None
    match = from_bytes(
        start.translate(_MASK),
        cp_isolation=[*_NARROW, *_WIDE],
        steps=1,
        chunk_size=_START,
        threshold=math.inf,  # cards and settings need not look like prose
        preemptive_behaviour=False,  # a comment that names an encoding may be out of date
    ).best()
    return match.encoding if match is not None and match.encoding in _WIDE else None
