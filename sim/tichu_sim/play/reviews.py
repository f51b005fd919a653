"""Reviews of the person's play, each made once by `review` in a process of its own."""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any, NamedTuple, Self

from tichu_sim.errors import InputError
from tichu_sim.play import reviewer
from tichu_sim.play.deal import ME
from tichu_sim.play.folder import SIDES, TableFolder
from tichu_sim.reports.files import REPORT

OPTIONS: dict[str, Any] = {"player": SIDES[ME], "workers": 0, "progress": False}
_DRAFT = ".review-"


class _Running(NamedTuple):
    process: subprocess.Popen[bytes]
    draft: Path  # the review is moved out of here when it is whole


class Reviews:
    def __init__(self, folder: TableFolder) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self.path = folder.path / "reviews"
        self.path.mkdir(exist_ok=True)
        self._running: dict[str, _Running] = {}
        for draft in folder.path.glob(f"{_DRAFT}*"):  # of a table that was killed
            shutil.rmtree(draft, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process, draft in self._running.values():
            process.kill()
            process.communicate()
            shutil.rmtree(draft, ignore_errors=True)

    def report(self, game: int, deal: int | None) -> str | None:
        """Its path within the table's folder; or None while it is being made, which this starts."""
        name = f"game-{game}" + (f"-deal-{deal}" if deal else "")
        home = self.path / name
        with self._lock:
            if name not in self._running and not home.exists():
                self._running[name] = self._start(game, deal)
            if name in self._running:
                if self._running[name].process.poll() is None:
                    return None
                _finish(self._running.pop(name), home)
        return f"{self.path.name}/{name}/{REPORT}"

    def _start(self, game: int, deal: int | None) -> _Running:
        draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=self._folder.path))
        which = {"log": str(self._folder.log(game)), "deal": deal, "out": str(draft / "run")}
        command = [sys.executable, "-P", "-m", reviewer.__name__, json.dumps(OPTIONS | which)]
        with (draft / "errors").open("wb") as errors:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=errors, stderr=errors)
        return _Running(process, draft)


def _finish(running: _Running, home: Path) -> None:
    running.process.communicate()  # it has ended, and this closes its pipe
    try:
        if running.process.returncode:
            said = (running.draft / "errors").read_text(errors="replace").strip().splitlines()
            raise InputError(f"The review failed. {said[-1] if said else ''}")
        (running.draft / "run").rename(home)
    finally:
        shutil.rmtree(running.draft)
