"""Ask the installed tichu-sim, through public names and the command line only.

Every answer is plain JSON. The recorder and the tests ask with the same functions, from the
project's folder.
"""

import csv
import gc
import json
import os
import runpy
import shlex
import sys
import tempfile
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, TextIO
from unittest.mock import patch

import numpy as np
import pandas as pd

import tichu_sim as ts
from released.project import ORIGIN

# What each kind of result holds beside its summary.
ATTRIBUTES = {
    "tournament": ["deals", "pairings", "strategies"],
    "match": ["deals", "pairings", "strategies"],
    "calls": ["deals", "tables"],
    "sweep": ["effects"],
    "tune": ["params", "file", "changes", "progress"],
    "train": ["file", "progress"],
    "analyze": ["advice", "choices", "exchanges"],
    "review": ["decisions", "mistakes"],
    "show": ["text", "events"],
    "replay": ["deals", "agreement"],
    "odds": ["tables"],
    "check": ["passed"],
}
REPORT_FILES = ("summary.json", "**/*.csv", "tuned.toml", "fault-*.toml", "trained.npz")


def command(line: str) -> tuple[int, str]:
    """The exit status and the output of `python -m tichu_sim`, run in this process."""
    threshold = gc.get_threshold()
    with _captured_output() as file, patch.object(sys, "argv", ["tichu-sim", *shlex.split(line)]):
        try:
            runpy.run_module("tichu_sim", run_name="__main__")
            status = 0
        except SystemExit as stop:
            status = stop.code or 0
        finally:  # the program tunes the collector for a process of its own
            gc.set_threshold(*threshold)
            gc.unfreeze()
        sys.stdout.flush()
        file.seek(0)
        return status, file.read()


@contextmanager
def _captured_output() -> Iterator[TextIO]:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as file:
        kept = os.dup(1)
        os.dup2(file.fileno(), 1)
        try:
            with open(1, "w", encoding="utf-8", closefd=False) as out, redirect_stdout(out):
                yield file
        finally:
            os.dup2(kept, 1)
            os.close(kept)


def plain(value: Any) -> Any:
    """As JSON would hold it, and as if the project lay where it was recorded."""
    text = json.dumps(value, default=_as_json)
    return json.loads(text.replace(str(Path.cwd()), str(ORIGIN)))


def _as_json(value: Any) -> Any:
    if isinstance(value, Path):
        return str(value.resolve())
    if isinstance(value, pd.DataFrame):
        columns = {str(name): _column(value[name]) for name in value.columns}
        return columns | {"(index)": {"name": value.index.name, **_column(value.index)}}
    return value.tolist()


def _column(column: pd.Series | pd.Index) -> dict[str, Any]:
    dtype = str(column.dtype)
    return {
        "dtype": "object" if dtype == "str" else dtype,  # text is `str` from pandas 3 on
        "values": [None if pd.isna(one) is True else one for one in column.tolist()],
    }


def described(kind: str, result: Any) -> dict[str, Any]:
    found = {"summary": result.summary}
    for name in ATTRIBUTES[kind]:
        try:
            found[name] = getattr(result, name)
        except ts.InputError:
            found[name] = "refused"
    return plain(found)


def report_files(run: Path) -> list[Path]:
    return sorted(file for pattern in REPORT_FILES for file in run.glob(pattern))


def _contents(run: Path) -> dict[str, Any]:
    return {file.relative_to(run).as_posix(): _read(file) for file in report_files(run)}


def _read(file: Path) -> dict[str, Any]:
    if file.suffix == ".npz":
        with np.load(file) as arrays:
            return {f"sum of {name}": zlib.crc32(arrays[name].tobytes()) for name in arrays}
    readers = {".json": json.loads, ".toml": tomllib.loads, ".csv": _csv_columns}
    return readers[file.suffix](file.read_text("utf-8"))


def _csv_columns(text: str) -> dict[str, list[Any]]:
    header, *rows = csv.reader(text.splitlines())
    return {name: [_number_or_text(row[at]) for row in rows] for at, name in enumerate(header)}


def _number_or_text(cell: str) -> Any:
    for number in (int, float):
        try:
            return number(cell)
        except ValueError:
            continue
    return cell


def ask(name: str, question: str) -> dict[str, Any]:
    """A question about a stored run is a command without its folder, such as `extend --deals 8`."""
    run, kind = Path("runs", name).resolve(), name.partition("-")[0]
    verb, _, flags = question.partition(" ")
    line = f"{verb} {shlex.quote(str(run))} {flags}"
    match verb:
        case "load":
            return described(kind, ts.load(run))
        case "resume":
            result = ts.resume(run, workers=0, progress=False)
            return described(kind, result) | plain({"files": _contents(run)})
        case "report":
            for file in report_files(run):  # or a report that wrote nothing would pass
                file.unlink()
            return printed(f"{line} --json") | plain({"files": _contents(run)})
        case "extend":
            answer = printed(f"{line} --workers 0 --json") | plain({"files": _contents(run)})
            return answer | described(kind, ts.load(run))
        case "show":
            return printed(f"{line} --json") | {"text": command(line)[1]}
        case "export":
            status, _ = command(f"{line} --out exported.tch")
            log = Path("exported.tch").read_bytes().decode() if status == 0 else None
            return {"status": status, "log": log}
    raise ValueError(question)


def printed(line: str) -> dict[str, Any]:
    status, output = command(line)
    return plain({"status": status, "printed": json.loads(output) if output else None})
