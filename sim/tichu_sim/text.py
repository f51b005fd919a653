"""Keep other people's text harmless and recognisable, wherever it is written or shown."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Iterable

# Controls, which a terminal obeys; marks that turn the text's direction, and so a row of figures;
# and the surrogates of undecodable file names, which no encoding can write.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
_LONGEST_STEM = 40


def escaped(text: str) -> str:
    """Text as Python would spell it in ASCII."""
    return text.encode("unicode_escape").decode("ascii")


def printable(text: object) -> str:
    """One line of text, with whatever would act instead of show spelled out."""
    return _UNPRINTABLE.sub(lambda found: escaped(found[0]), str(text))


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def shorten(text: str, width: int) -> str:
    """Cut from the middle, because the versions of a bot tend to differ at the end."""
    if len(text) <= width:
        return text
    head = width // 2
    return f"{text[:head]}…{text[len(text) - (width - head - 1) :]}"


def short_labels(texts: Iterable[str], width: int) -> list[str]:
    """Shortened texts, numbered where they would otherwise look alike."""
    labels = [shorten(text, width) for text in texts]
    uses = Counter(labels)
    return [
        label if uses[label] == 1 else f"{label} ({place})" for place, label in enumerate(labels, 1)
    ]


def file_stem(name: str) -> str:
    """Part of a file name, safe on every system and different for different names."""
    stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:_LONGEST_STEM].strip("-")
    if stem and stem == name and not _WINDOWS_DEVICES.fullmatch(stem):
        return stem
    digest = hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:8]
    return f"{stem or 'name'}-{digest}"


def notice(text: str) -> None:
    """Tell the user something that is no result. A bar, if there is one, moves down for it."""
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)
