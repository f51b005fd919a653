"""Start a Ray that keeps to this machine, or join a cluster. Ray is started nowhere else.

Left to itself, a local Ray listens on every interface, finds its address with a socket toward a
public DNS server, and asks cloud metadata addresses which cloud it is on. tests/workers traces a
run to show that this one does not.
"""

import json
import logging
import os
import secrets
import site
import socket
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tichu_sim.errors import InputError
from tichu_sim.workers.jobs import WorkersFailed

_GUARD = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback; a cluster tells its nodes' addresses
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or `uv run` uploads the working folder
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # or SIGTERM prints a stack trace
    "RAY_TQDM_PATCH_PRINT": "0",  # or Ray replaces `print` by one that Numba cannot compile
}
_LOCAL = {
    "RAY_memory_monitor_refresh_ms": "0",  # it would kill supervisors for their children's appetite
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": None,  # the user's own are for their clusters, and may be empty or missing
    "RAY_AUTH_TOKEN_PATH": None,
}
# The constants that Ray takes from those variables when it is imported, which may be long ago.
_CONSTANTS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "ENABLE_RAY_CLUSTER",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "RAY_ENABLE_UV_RUN_RUNTIME_ENV",
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "RAY_DISABLE_FAILURE_SIGNAL_HANDLER",
}
_JOB = "RAY_JOB_CONFIG_JSON_ENV_VAR"  # set by `ray job submit`, with RAY_ADDRESS
_LONGEST_TEMP_FOLDER = 20  # Ray's socket paths must stay under 104 bytes
_STORE_BYTES_PER_WORKER = 32 << 20
_KNOCK_SECONDS = 5


def is_running() -> bool:
    """Whether the calling program has started Ray itself."""
    return "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())


def is_local() -> bool:
    """Whether the running Ray was started by this process, so that it has no other node."""
    node = sys.modules["ray"]._private.worker._global_node
    return node is not None and bool(node.head)


def address_of_job() -> str | None:
    """That of the cluster on which `ray job submit` has started this program, if it has."""
    is_job = _JOB in os.environ and not is_running()
    return os.environ.get("RAY_ADDRESS", "auto") if is_job else None


def is_lost_with_job(folder: Path) -> bool:
    """Whether a folder lies in a job's copy of its `--working-dir`, which Ray will delete."""
    job = json.loads(os.environ.get(_JOB, "{}"))
    has_copy = bool(job.get("runtime_env", {}).get("working_dir"))
    return has_copy and folder.resolve().is_relative_to(Path.cwd())


class RaySession:
    """A Ray that starts in the background, so that strategies can compile meanwhile.

    Its thread lives as long as it does, because Ray's processes die with the thread that made them.
    Ctrl-C never reaches that thread, so Ray is never left half started.
    """

    def __init__(self, address: str | None, workers: int) -> None:
        if address is not None:
            _knock(address)
        self._address, self._workers = address, workers
        self._error: Exception | None = None
        self._settled, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._host, daemon=True)
        self._thread.start()

    def _host(self) -> None:
        try:
            address = self._address
            with _joined(address) if address else _local(self._workers, self._closing.is_set):
                self._settled.set()
                self._closing.wait()
        except Exception as error:
            self._error = error
        finally:
            self._settled.set()

    def wait_until_up(self) -> None:
        self._settled.wait()
        if self._error is None:
            return
        if self._address:
            raise InputError(f"cannot join the Ray cluster at {self._address}: {self._error}")
        raise WorkersFailed(f"Ray did not start: {self._error}\n`--workers 0` needs no Ray.")

    def close(self) -> None:
        self._closing.set()
        # Joining a cluster can retry for minutes, and has started no process that must be ended.
        if self._settled.is_set() or not self._address:
            self._thread.join()


@contextmanager
def _local(workers: int, is_unwanted: Callable[[], bool]) -> Iterator[None]:
    with ExitStack() as stack:
        home = stack.enter_context(_private_home())
        stack.callback(_read_authentication)
        ray = stack.enter_context(_ray_with(_GUARD | _LOCAL))
        _read_authentication()
        # Off Linux, Ray's reaper takes this process out of its group, and so out of Ctrl-C's reach.
        node = ray._private.node.Node
        stack.callback(setattr, node, "start_reaper_process", node.start_reaper_process)
        node.start_reaper_process = lambda _: None
        stack.callback(ray.shutdown, wait_for_processes=True)
        if not is_unwanted():
            # Ray's processes must still find what `pip install --user` put in the real HOME.
            with _environment({"HOME": home, "PYTHONUSERBASE": site.getuserbase()}):
                _init(
                    ray,
                    address="local",
                    num_cpus=workers,
                    num_gpus=0,
                    include_dashboard=False,
                    object_store_memory=_STORE_BYTES_PER_WORKER * max(workers, 4),
                    _temp_dir=f"{home}/r",  # not HOME itself: Ray opens this folder to all
                )
        yield


def _read_authentication() -> None:
    """A process would remember the mode and the token of one Ray for the next."""
    if raylet := sys.modules.get("ray._raylet"):
        raylet.Config.initialize("")
        raylet.AuthenticationTokenLoader.instance().reset_cache()


@contextmanager
def _private_home() -> Iterator[str]:
    """A folder for a Ray's files, which a reaper removes however this process ends."""
    short = len(os.path.realpath(tempfile.gettempdir())) <= _LONGEST_TEMP_FOLDER
    home = os.path.realpath(tempfile.mkdtemp(prefix="tichu-", dir=None if short else "/tmp"))
    reaper = [sys.executable, "-P", str(Path(__file__).with_name("reaper.py")), home]
    with subprocess.Popen(
        reaper, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
    ) as process:
        # With this file in its HOME, Ray takes the cloud for known and asks nobody.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        # Ray would make this token itself, and announce it.
        token = Path(home, ".ray", "auth_token")
        token.parent.mkdir(mode=0o700)
        token.touch(mode=0o600)
        token.write_text(secrets.token_hex(32))
        try:
            yield home
        finally:
            process.communicate(b"done\n")


@contextmanager
def _joined(address: str) -> Iterator[None]:
    with _ray_with(_GUARD) as ray:
        try:
            _init(ray, address=address)
            yield
        finally:
            ray.shutdown()


def _init(ray: Any, **options: Any) -> None:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        ray.init(logging_level=logging.ERROR, **options)


@contextmanager
def _ray_with(variables: Mapping[str, str | None]) -> Iterator[Any]:
    """Ray as it is when imported with these variables set, and only for so long."""
    usual = {name: os.environ.get(name) for name in _CONSTANTS}
    with _environment(variables):
        was_imported = "ray" in sys.modules
        import ray
        from ray._private import ray_constants

        before = {}
        for name in _CONSTANTS:
            constant, wanted = _CONSTANTS[name], variables[name] == "1"
            # Each of these variables is set to the opposite of Ray's default.
            default = not wanted if usual[name] is None else usual[name] in ("1", "true", "True")
            before[constant] = getattr(ray_constants, constant) if was_imported else default
            setattr(ray_constants, constant, wanted)
        try:
            yield ray
        finally:
            vars(ray_constants).update(before)


@contextmanager
def _environment(variables: Mapping[str, str | None]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    _set(variables)
    try:
        yield
    finally:
        _set(before)


def _set(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def _host_and_port(address: str) -> tuple[str | None, int | None]:
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        return parts.hostname, parts.port
    except ValueError:
        return None, None


def _knock(address: str) -> None:
    """Fail at once where nothing listens: Ray itself would retry for minutes."""
    if address == "auto":
        return
    host, port = _host_and_port(address)
    if not host or not port:
        raise InputError(f"address {address!r} is neither HOST:PORT nor 'auto'.")
    try:
        socket.create_connection((host, port), timeout=_KNOCK_SECONDS).close()
    except OSError as error:
        raise InputError(
            f"no Ray cluster answers at {address}: {error.strerror or error}. "
            "Give the address that `ray start --head` printed."
        ) from error
