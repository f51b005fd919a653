import gzip
import io
import tarfile
import tracemalloc
import zipfile

import pytest

from reference.logs import NAMES, random_log
from tichu_sim.errors import InputError
from tichu_sim.logs import log_files
from tichu_sim.logs.log_files import EmptyLog, Unread, read_logs
from tichu_sim.logs.logged_deal import LoggedDeal
from tichu_sim.logs.tch_writing import format_deal


def log():
    return random_log(0) + random_log(1)


def told(path):
    """The deals under a path as a clean log again."""
    found = list(read_logs(path))
    assert all(isinstance(deal, LoggedDeal) and not deal.flaw for deal in found), found
    for deal in found:
        assert [name.lower() for name in deal.names] == [name.lower() for name in NAMES]
        deal.names = NAMES
    return "".join(map(format_deal, found))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


WAYS_TO_SAVE = {
    "utf-8": lambda text: text.encode(),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16 with a mark": lambda text: text.encode("utf-16"),
    "utf-16 big-endian with a mark": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "utf-16 big-endian without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "two encodings joined": lambda _: (
        random_log(0).encode("cp1252") + random_log(1).encode("utf-8-sig")
    ),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "crlf in utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "trimmed lines": lambda text: text.replace(" \n", "\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "extra blank lines": lambda text: f"\n\n{text}".replace("\n", "\n \n\n").encode(),
    "indented": lambda text: text.replace("\n", "\n    ").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").encode(),
    "doubled spaces": lambda text: text.replace(" ", "  ").encode(),
    "title lines": lambda text: f"Club night: game 3\n(1) of 4\n=====\n{text}The end\n".encode(),
    "lower case": lambda text: text.lower().encode(),
    "upper case": lambda text: text.upper().encode(),
    "passt without its dot": lambda text: text.replace("passt.", "passt").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "joined gzips": lambda _: b"".join(gzip.compress(random_log(n).encode()) for n in (0, 1)),
    "zip": lambda text: zipped({"logs/a.TCH": text, "README.md": "hi", "__MACOSX/._a.tch": "\0"}),
    "zip of gzips": lambda text: zipped({"a.tch.gz": gzip.compress(text.encode())}),
    "zip by lzma": lambda text: zipped({"a.tch": text}, zipfile.ZIP_LZMA),
    "tar": lambda text: tarred({"./a.tch": text.encode(), "notes.txt": b"hi"}),
    "gzipped tar": lambda text: gzip.compress(tarred({"a.tch": text.encode()})),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_every_way_of_saving_a_log_gives_the_same_deals(tmp_path, way):
    (tmp_path / "game.tch").write_bytes(WAYS_TO_SAVE[way](log()))
    assert told(tmp_path / "game.tch") == log()


def test_a_folder_is_searched_in_order_and_its_other_files_are_left_alone(tmp_path):
    (tmp_path / "b" / "deep").mkdir(parents=True)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "a.TCH").write_bytes(random_log(0).encode())
    (tmp_path / "b" / "deep" / "game.tch.txt").write_bytes(random_log(1).encode())
    for other in ("scores.csv", "notes.txt", "LICENSE", "._a.tch"):
        (tmp_path / other).write_text("not a log")
    assert told(tmp_path) == log()


@pytest.mark.parametrize(
    "paths",
    [
        ["logs/a.tch", "logs/a.tch"],
        ["logs/a.tch", "./logs/../logs/a.tch"],
        ["logs", "logs/a.tch"],
        ["logs/a.tch", "logs"],
        ["logs", "logs"],
        ["link.tch", "logs/a.tch"],
        ["."],
    ],
    ids=" ".join,
)
def test_one_log_named_twice_counts_once(tmp_path, monkeypatch, paths):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "a.tch").write_bytes(log().encode())
    (tmp_path / "link.tch").symlink_to("logs/a.tch")
    assert told(paths) == log()


def test_a_copy_is_another_log_and_a_fault_is_told_once(tmp_path):
    (tmp_path / "none").mkdir()
    for name, text in {"a.tch": log(), "b.tch": log(), "notes.txt": "hi"}.items():
        (tmp_path / name).write_bytes(text.encode())
    found = list(read_logs([tmp_path, tmp_path / "notes.txt", tmp_path / "none"] * 2))
    assert [type(one) for one in found] == [LoggedDeal] * 4 + [Unread] * 2


def test_a_long_line_is_named_and_the_deals_before_it_are_kept(tmp_path):
    (tmp_path / "a.tch").write_bytes(f"{log() * 40}{'ä' * 2000}\n{'ä' * 2001}\n{log()}".encode())
    *deals, refusal = read_logs(tmp_path)
    line = 40 * log().count("\n") + 2
    assert len(deals) == 80
    assert f"line {line} is longer than the limit" in refusal.message


BAD_FILES = {
    "prose": (b"Dear diary\n", "not a BrettspielWelt log"),
    "binary": (bytes(range(256)) * 40, "not a BrettspielWelt log"),
    "one endless line": (b"x" * 100_000, "limit of 2,000 characters"),
    "a gzip bomb of zeros": (gzip.compress(b"0" * 5_000_000), "limit of 2,000 characters"),
    "a gzip bomb of newlines": (gzip.compress(b"\n" * 5_000_000), "limit of 10,000 lines"),
    "a damaged gzip": (b"\x1f\x8b" + b"?" * 50, "cannot be read"),
    "a cut zip": (zipped({"a.tch": "text"})[:40], "cannot be read"),
    "a zip in a zip": (zipped({"a.zip": zipped({"a.tch": ""})}), "Unpack it first"),
    "gzips all the way down": (
        gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"x")))),
        "Unpack it first",
    ),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_named_and_costs_no_other(tmp_path, kind):
    data, cause = BAD_FILES[kind]
    (tmp_path / "1.tch").write_bytes(data)
    (tmp_path / "2.tch").write_bytes(log().encode())
    bad, *rest = read_logs(tmp_path)
    assert bad.message.startswith(str(tmp_path / "1.tch"))
    assert cause in bad.message
    assert [deal.number for deal in rest] == [1, 2]


def test_a_damaged_member_costs_no_other_member(tmp_path):
    data = zipped({"1.tch": "garbled", "2.tch": log()}, zipfile.ZIP_STORED)
    (tmp_path / "all.zip").write_bytes(data.replace(b"garbled", b"GARBLED"))
    bad, *rest = read_logs(tmp_path / "all.zip")
    assert "CRC" in bad.message
    assert [deal.file for deal in rest] == [f"{tmp_path / 'all.zip'}/2.tch"] * 2


def test_a_cut_gzip_keeps_the_deals_before_the_cut(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(log().encode())[:-100])
    first, second, rest = read_logs(tmp_path / "a.gz")
    assert format_deal(first) == random_log(0)
    assert second.score is None
    assert isinstance(rest, Unread)


@pytest.mark.parametrize("content", [b"", b"\r\n \r\n", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_is_no_fault(tmp_path, content):
    (tmp_path / "a.tch").write_bytes(content)
    assert list(read_logs(tmp_path)) == [EmptyLog(str(tmp_path / "a.tch"))]


def test_a_missing_path_is_refused_before_anything_is_read(tmp_path):
    (tmp_path / "a.tch").write_bytes(log().encode())
    with pytest.raises(InputError, match=r"b\.tch: no such file"):
        next(read_logs([tmp_path / "a.tch", tmp_path / "b.tch"]))


def test_a_folder_without_logs_says_so(tmp_path):
    assert list(read_logs(tmp_path)) == [Unread(str(tmp_path), f"{tmp_path}: holds no .tch logs.")]


@pytest.mark.parametrize("way", ["utf-8", "zip", "tar"])
def test_a_log_over_the_size_limit_is_refused_unread(tmp_path, monkeypatch, way):
    monkeypatch.setattr(log_files, "MAX_LOG_BYTES", 50_000)
    (tmp_path / "big.tch").write_bytes(WAYS_TO_SAVE[way](log() * 30))
    (refusal,) = read_logs(tmp_path)
    assert "limit of 50,000 bytes" in refusal.message


def test_a_gzip_is_cut_off_at_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(log_files, "MAX_LOG_BYTES", 50_000)
    (tmp_path / "big.gz").write_bytes(gzip.compress(log().encode() * 30))
    *deals, refusal = read_logs(tmp_path)
    assert 0 < len(deals) < 30
    assert "limit of 50,000 bytes" in refusal.message


@pytest.mark.parametrize("way", ["gzip", "zip", "gzipped tar"])
def test_an_archive_is_not_held_in_memory(tmp_path, way):
    text = (log() + f"{'a long remark ' * 100}\n" * 100) * 30
    (tmp_path / "big").write_bytes(WAYS_TO_SAVE[way](text))
    tracemalloc.start()
    count = sum(isinstance(deal, LoggedDeal) for deal in read_logs(tmp_path / "big"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 60
    assert peak < len(text) / 5


def test_a_path_may_start_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "game.tch").write_text(log(), encoding="utf-8")
    assert told("~/game.tch") == log()
