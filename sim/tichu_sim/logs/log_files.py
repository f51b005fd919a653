"""Find logs in files, folders and archives, and cut them into parcels of whole deals."""

import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, TypeAlias

from tichu_sim.decoding import stream_lines
from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.logs.logged_deal import LoggedDeal
from tichu_sim.logs.tch_reading import parse_deal
from tichu_sim.logs.tch_splitting import DealText, split_log

MAX_LOG_BYTES = 8 * 2**30
MAX_LINE_LENGTH = 2_000
MAX_NESTING = 3  # a gzipped log in a gzipped tar archive

_PARCEL_SIZE = 2**17  # characters: about fifty deals
_STEP_BYTES = 8192  # what damage may cost; from Python 3.14 on, the default is 16 times that
_LOG_SUFFIXES = (".tch", ".zip", ".gz", ".tgz", ".tar")
# Files with these suffixes are logs if they hold deals, and otherwise none of our business.
_POSSIBLE_SUFFIXES = (".txt", ".log", "")
# What the standard library raises for a damaged, encrypted or oddly packed archive.
_DAMAGE = (
    *(OSError, EOFError, RuntimeError, ValueError, OverflowError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)


class Unread(NamedTuple):
    """A file, or the rest of one, that could not be read. The message starts with its name."""

    file: str
    message: str


class EmptyLog(NamedTuple):
    file: str


class Parcel(NamedTuple):
    """Whole deals of one log, as text: whoever reads them needs no access to the file."""

    file: str
    texts: tuple[DealText, ...]
    size: int  # in characters

    def deals(self) -> Iterator[LoggedDeal]:
        return (parse_deal(text, self.file) for text in self.texts)


Found: TypeAlias = Parcel | Unread | EmptyLog


def read_logs(
    paths: PathArgument | Iterable[PathArgument],
) -> Iterator[LoggedDeal | Unread | EmptyLog]:
    """As `cut_logs`, but one deal at a time."""
    for found in cut_logs(paths):
        yield from found.deals() if isinstance(found, Parcel) else [found]


def cut_logs(paths: PathArgument | Iterable[PathArgument]) -> Iterator[Found]:
    """Every deal under the paths, in order. A bad file is reported and costs no other file.

    The paths are checked at once, and read on demand. A file that they reach twice is read once.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    named = list(map(os.path.expanduser, given))
    if not named:
        raise InputError("no log was named. Give a .tch file, a folder or an archive.")
    for path in named:
        if not os.path.exists(path):  # noqa: PTH110 (Path("") would be the current folder)
            raise InputError(f"{path or repr('')}: no such file or folder.")
    return _under(map(Path, named))


def _under(paths: Iterable[Path]) -> Iterator[Found]:
    told: set[int | str] = set()  # the files and folders of which something was yielded
    for path in paths:
        is_barren = _identity(path) not in told
        for file, content in _files_in(path) if path.is_dir() else [(path, _in_file(path, True))]:
            if (identity := _identity(file)) in told:
                is_barren = False
                continue
            for found in content:
                is_barren = False
                told.add(identity)
                yield found
        if is_barren:
            told.add(_identity(path))
            yield Unread(str(path), f"{path}: holds no .tch logs.")


def _identity(path: Path) -> int | str:
    """The same for every name of a file. Some file systems do not number theirs."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_ino << 64 | status.st_dev
    return os.path.realpath(path)


def _files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, Iterable[Found]]]:
    """Each file that may be a log, with its content, which is yet to be read."""
    if folder.resolve() in above:
        return
    try:
        entries = sorted(entry for entry in folder.iterdir() if not _is_hidden(entry.name))
    except OSError as error:
        yield folder, [_unread(str(folder), error)]
        return
    for entry in entries:
        if entry.is_dir():
            yield from _files_in(entry, (*above, folder.resolve()))
        elif _may_be_a_log(entry.name) and (entry.is_file() or not entry.exists()):
            yield entry, _in_file(entry, False)


def _in_file(path: Path, is_named: bool) -> Iterator[Found]:
    name = str(path)
    try:
        with path.open("rb") as file:
            if file.seekable() and _is_zip(file.peek(4)):
                yield from _in_zip(name, file)
            else:
                is_log = is_named or _is_surely_a_log(path.name)
                yield from _in_stream(name, file, path.stat().st_size, is_log, depth=0)
    except _DAMAGE as error:
        yield _unread(name, error)


def _in_zip(name: str, file: IO[bytes]) -> Iterator[Found]:
    with zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            inner = member.filename
            if member.is_dir() or not _may_be_a_log(inner):
                continue
            try:
                with archive.open(member) as stream:
                    is_log = _is_surely_a_log(inner)
                    yield from _in_stream(f"{name}/{inner}", stream, member.file_size, is_log, 1)
            except _DAMAGE as error:
                yield _unread(f"{name}/{inner}", error)


def _in_tar(name: str, stream: IO[bytes], depth: int) -> Iterator[Found]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # it would list millions
            if member.isfile() and _may_be_a_log(member.name):
                inner, is_log = f"{name}/{member.name}", _is_surely_a_log(member.name)
                content = archive.extractfile(member) or io.BytesIO()
                yield from _in_stream(inner, content, member.size, is_log, depth)


def _in_stream(name: str, source: Any, size: int, is_log: bool, depth: int) -> Iterator[Found]:
    """The deals in a stream, which is told from its first bytes, whatever it is called."""
    try:
        if depth > MAX_NESTING:
            raise InputError(f"{name}: packed more than {MAX_NESTING} times over. Unpack it first.")
        metered = _Metered(name, source)
        stream: io.BufferedReader = io.BufferedReader(metered, _STEP_BYTES)
        start = stream.peek(512)
        if _is_zip(start):
            raise InputError(f"{name}: a zip archive must be a file of its own. Unpack it first.")
        if start.startswith(b"\x1f\x8b"):
            yield from _in_stream(name, gzip.GzipFile(fileobj=stream), 0, is_log, depth + 1)
        elif start[257:263] in (b"ustar\0", b"ustar "):
            yield from _in_tar(name, stream, depth + 1)
        else:
            metered.limit_to(MAX_LOG_BYTES, size)
            yield from _in_text(name, stream, is_log)
    except _DAMAGE as error:
        yield _unread(name, error)


def _in_text(name: str, stream: io.BufferedReader, is_log: bool) -> Iterator[Found]:
    texts: list[DealText] = []
    size, refusal = 0, None
    try:
        for deal in split_log(stream_lines(stream, name, MAX_LINE_LENGTH), name):
            if size >= _PARCEL_SIZE:
                yield Parcel(name, tuple(texts), size)
                texts, size = [], 0
            texts.append(deal)
            size += len(deal.text)
    except _DAMAGE as error:
        refusal = _unread(name, error)
    if texts:
        yield Parcel(name, tuple(texts), size)
    if refusal and (is_log or texts):
        yield refusal
    elif is_log and not texts:
        yield EmptyLog(name)


class _Metered(io.RawIOBase):
    """Reads in small steps, so that damage costs only what follows it, and counts the bytes."""

    def __init__(self, name: str, source: Any) -> None:
        self._name, self._source = name, source
        self._count = 0
        self._limit: int | None = None

    def limit_to(self, limit: int, stated_size: int) -> None:
        self._limit = limit
        self._check(stated_size)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _as_input_error(self._name):
            data = self._source.read1(len(buffer))
        self._count += len(data)
        self._check(self._count)
        buffer[: len(data)] = data
        return len(data)

    def _check(self, size: int) -> None:
        if self._limit is not None and size > self._limit:
            raise InputError(
                f"{self._name}: larger than the limit of {self._limit:,} bytes for one log. "
                "Split it between two deals."
            )


@contextmanager
def _as_input_error(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(_unread(name, error).message) from error


def _unread(name: str, error: BaseException) -> Unread:
    if isinstance(error, InputError):
        return Unread(name, str(error))
    cause = getattr(error, "strerror", None) or str(error) or "it ends too soon"
    if isinstance(error, RuntimeError) and "encrypted" in cause:
        cause = "it needs a password"
    return Unread(name, f"{name}: cannot be read: {cause}.")


def _is_zip(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name == "__MACOSX"


def _is_surely_a_log(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(_LOG_SUFFIXES)


def _may_be_a_log(name: str) -> bool:
    path = PurePosixPath(name)
    is_wanted = path.suffix.lower() in _LOG_SUFFIXES + _POSSIBLE_SUFFIXES
    return is_wanted and not any(map(_is_hidden, path.parts))
