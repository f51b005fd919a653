"""Open a table, and serve it on this machine until it is interrupted."""

import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import uvicorn

from tichu_sim.engine.rules import RulesLike
from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.play.app import HOSTS, app_for
from tichu_sim.play.folder import opened_folder
from tichu_sim.play.processes import Processes
from tichu_sim.play.reviews import Reviews
from tichu_sim.play.settings import DEFAULT_PORT, PlaySettings
from tichu_sim.play.sitting import Sitting
from tichu_sim.runs.entries import EntryLike
from tichu_sim.runs.settings import read_settings
from tichu_sim.text import notice


def play(
    *,
    against: EntryLike | Sequence[EntryLike] | None = None,
    partner: EntryLike | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    port: int | None = None,
    no_browser: bool = False,
    time_limit: float | None = None,
    out: PathArgument | None = None,
) -> None:
    """Play with three bots in the browser. It prints the address, and serves until interrupted.

    `against` is both opponents' strategy, or the right one's and the left one's. Games are saved
    in the folder `out`, and given the same folder again, play goes on where it stopped.
    """
    options = dict(locals())
    serve(options.pop("out"), options, lambda address, _: print(address, flush=True))


def serve(
    out: PathArgument | None, options: Mapping[str, Any], announce: Callable[[str, Path], None]
) -> None:
    chosen = {key: value for key, value in options.items() if value is not None}
    given = read_settings(PlaySettings, None, chosen)
    with opened_folder(out) as folder, listener_on(given.port) as listener:
        settings = folder.settings(given, chosen)
        notice("Seating the bots. The first time, they take a minute or two to compile.")
        with (
            Processes(settings.time_limit) as processes,
            serving(Sitting(folder, settings, processes), listener) as address,
        ):
            announce(address, folder.path)
            notice(f"Games are saved in {folder.path}. Ctrl-C closes the table.")
            if not settings.no_browser:
                # A browser in the terminal would not return until it is closed.
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            _wait_for_ctrl_c()


def _wait_for_ctrl_c() -> None:
    threading.Event().wait()


def listener_on(port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return listener_on(DEFAULT_PORT)
    try:
        return socket.create_server((HOSTS[0], port or 0))
    except OSError as error:
        raise InputError(f"port {port} cannot be used: {error.strerror}.") from None


@contextmanager
def serving(sitting: Sitting, listener: socket.socket) -> Iterator[str]:
    """The server has a thread of its own, which leaves Ctrl-C to the caller."""
    with Reviews(sitting.folder) as reviews:
        app = app_for(sitting, reviews)
        config = uvicorn.Config(app, log_config=None, lifespan="off", ws="none", access_log=False)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield "http://{}:{}/".format(*listener.getsockname())
        finally:
            server.should_exit = True
            thread.join(1)
