"""Text files as editors on any system save them."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from tichu_sim.errors import InputError

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def stream_lines(stream: io.BufferedReader, name: str, max_length: int) -> Iterator[str]:
    """The lines of a stream in any encoding that `decode` takes, each with its newline if any.

    Windows-1252 is told from UTF-8 line by line, since joined files may mix the two.
    """
    encoding = _likely_encodings(stream.peek(1024))[0]
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = io.TextIOWrapper(stream, encoding, errors)
    number = 0
    while line := text.readline(max_length + 1):
        number += 1
        if len(line.removesuffix("\n")) > max_length:
            raise InputError(
                f"{name}: line {number} is longer than the limit of {max_length:,} characters."
            )
        yield line if line.isascii() else _mended(line)


def _mended(line: str) -> str:
    data = line.replace("\ufeff", "").encode("utf-8", "surrogateescape")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Mostly Latin text in UTF-16 without a mark has a zero in every other byte.
    start = data[:1024]
    if start[1::2].count(0) > len(start) / 4:
        return ("utf-16-le",)
    if start[::2].count(0) > len(start) / 4:
        return ("utf-16-be",)
    return ("utf-8", "cp1252")
