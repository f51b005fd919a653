"""A child process that answers each line with a line, and never outlives its parent."""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path

from tichu_sim.errors import InputError
from tichu_sim.plugins.faults import ProgramError, watcher
from tichu_sim.plugins.output import STDERR
from tichu_sim.plugins.programs.command import Command
from tichu_sim.plugins.programs.lines import Lines
from tichu_sim.text import printable

MAX_CHATTER = 1_000_000  # bytes on standard error for one answer
_CHATTER_SHOWN = 100_000  # of a process, on our own standard error
_LAST_WORDS = 1400  # bytes: a stack trace, with the message that precedes it
_UNFLUSHED = ". A program must flush its standard output after each line"
_POLL_MS, _READ_SIZE = 30, 1 << 16
# It sits in the program's process group, and its input ends when we do, however we end.
_REAPER = ("/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -KILL 0")


class Process:
    """It keeps no time: whoever watches the hook does, and is told the program's last words."""

    def __init__(self, command: Command, is_quiet: bool) -> None:
        """Unless it `is_quiet`, its standard error is passed on to ours."""
        self._is_quiet = is_quiet
        # A program without files of its own can run on a node that lacks its folder.
        self._folder = command.folder if command.folder.is_dir() else Path.cwd()
        self._children: list[subprocess.Popen[bytes]] = []
        self._busy = threading.Lock()
        self._end = weakref.finalize(self, _end, self._children)
        self._program = self._start(command.words)
        streams = self._program.stdin, self._program.stdout, self._program.stderr
        self._input, self._output, self._errors = (one.fileno() for one in streams if one)
        self._poll = select.poll()
        for descriptor in (self._input, self._output, self._errors):
            os.set_blocking(descriptor, False)
        for descriptor in (self._output, self._errors):
            self._poll.register(descriptor, select.POLLIN)
        self._lines, self._unsent = Lines(), b""
        self._tail, self._chatter, self._chatter_before = b"", 0, 0

    def _start(self, words: tuple[str, ...]) -> subprocess.Popen[bytes]:
        # So that `tichu-sim serve` is found even where its environment was not activated.
        search = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
        found = self._folder / words[0] if "/" in words[0] else shutil.which(words[0], path=search)
        pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
        try:
            program = subprocess.Popen(
                words, 0, found, pipe, pipe, pipe, cwd=self._folder, process_group=0
            )
        except OSError as error:
            hint = ""
            if isinstance(error, PermissionError):
                hint = " Make it executable, or begin the command with its interpreter."
            elif "/" not in words[0] and os.path.isfile(self._folder / words[0]):  # noqa: PTH113
                hint = f" For the file in its folder, write './{words[0]}'."
            elif " " in words[0]:
                hint = " Put each word of the command in quotes of its own."
            raise InputError(
                f"cannot start {words[0]!r:.200} on {socket.gethostname()}: {error.strerror}.{hint}"
            ) from None
        self._children.append(program)
        self._children.append(
            subprocess.Popen(_REAPER, 0, None, pipe, nothing, nothing, process_group=program.pid)
        )
        return program

    @property
    def is_open(self) -> bool:
        return self._end.alive

    def exchange(self, line: bytes) -> bytes:
        """Send a line, and wait for one. After any exception the process is gone."""
        with self._busy:
            if not self._end.alive:
                raise ProgramError("was stopped")
            try:
                self._unsent, self._chatter_before = line, self._chatter
                return self._next_line()
            except BaseException:
                self._end()
                raise

    def _next_line(self) -> bytes:
        self._send()
        has_waited = False
        while self._unsent or (line := self._lines.take()) is None:
            ready = self._poll.poll(1 if self._unsent else _POLL_MS)
            for descriptor, _ in ready:
                if descriptor == self._errors:
                    self._hear_errors()
                elif data := os.read(descriptor, _READ_SIZE):
                    self._lines.add(data)
                else:
                    raise ProgramError(self._why_it_is_silent())
            if len(ready) != 1 or ready[0][0] != self._output:
                has_waited = True
                watcher.leave_last_words(_UNFLUSHED + self.last_words())
                # Its output does not end with it if a child of its own has that open too.
                if not ready and self._program.poll() is not None and not self._poll.poll(0):
                    raise ProgramError(self._why_it_is_silent())
            self._send()
        if has_waited:
            watcher.leave_last_words("")
        return line

    def _send(self) -> None:
        if self._unsent:
            try:
                self._unsent = self._unsent[os.write(self._input, self._unsent) :]
            except BlockingIOError:
                pass
            except BrokenPipeError:  # what it has written, or its end, will tell more
                self._unsent = b""

    def _hear_errors(self) -> None:
        if not (data := os.read(self._errors, _READ_SIZE)):
            self._poll.unregister(self._errors)
            return
        shown = data[: max(0, _CHATTER_SHOWN - self._chatter)]
        if self._chatter <= _CHATTER_SHOWN < self._chatter + len(data):
            shown += b"\n(The rest of this program's standard error is not shown.)\n"
        self._tail, self._chatter = (self._tail + data)[-_LAST_WORDS:], self._chatter + len(data)
        with suppress(OSError):
            os.write(STDERR, b"" if self._is_quiet else shown)
        if self._chatter - self._chatter_before > MAX_CHATTER:
            raise ProgramError(
                f"flooded its standard error: over {MAX_CHATTER:,} bytes for one answer"
            )

    def _why_it_is_silent(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._program.wait(0.5)
        while any(descriptor == self._errors for descriptor, _ in self._poll.poll(0)):
            self._hear_errors()
        if (status := self._program.returncode) is None:
            return "closed its standard output"
        if status >= 0:
            return f"exited with status {status}"
        return f"was killed by signal {-status}"

    def last_words(self) -> str:
        """What follows a complaint about it. Reports get published, so its folder is left out."""
        text = self._tail.decode(errors="replace")
        text = text.replace(f"{self._folder}/", "") if self._folder.name else text
        lines = [printable(line.expandtabs().rstrip()) for line in text.splitlines()]
        told = "\n  ".join(filter(None, lines))[-_LAST_WORDS:]
        return f". Its standard error ends:\n  {told}" if told else ""

    def close(self) -> None:
        """Any thread may call this. One that waits for an answer then gets a ProgramError."""
        if self._end.alive:
            _kill(self._children)
        with self._busy:
            self._end()


def _kill(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children[:1]:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)


def _end(children: list[subprocess.Popen[bytes]]) -> None:
    _kill(children)
    for child in children:
        with child:  # closes its streams, and waits
            child.kill()
