"""Tell a user's own modules from libraries: Python's, installed packages and ours."""

import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tichu_sim.plugins.faults import OUR_CODE
from tichu_sim.plugins.versions import PACKAGE

BUILT_IN_CODE = Path(getattr(find_spec(PACKAGE), "origin", "")).parent
# A file called `random.py` or `numpy.py` beside a bot must not replace what the engine relies on.
RESERVED = {"__main__", "tichu_sim", "numba", "numpy", "llvmlite", *sys.stdlib_module_names}

_PYTHONS_CODE = {Path(sysconfig.get_path(part)) for part in ("stdlib", "platstdlib")}


def is_users(path: Path, bot_folder: Path | None = None) -> bool:
    """Whether a file or a folder is no library's. A bot's own folder may lie inside of one."""
    for folder in (path, *path.parents):
        if _holds_libraries(folder):
            return False
        if folder == bot_folder:
            break
    return path.is_absolute()


@cache
def _holds_libraries(folder: Path) -> bool:
    if folder.name in ("site-packages", "dist-packages"):
        return True
    if folder in (OUR_CODE, BUILT_IN_CODE, *_PYTHONS_CODE):
        return True
    # What `pip install --target` leaves behind.
    return str(folder) in sys.path and folder.is_dir() and any(folder.glob("*.dist-info"))


def location_of(module: object) -> Path | None:
    """A module's file, or a namespace package's first folder. This wakes no lazy module."""
    with suppress(Exception):  # anything can be put into sys.modules
        attributes = object.__getattribute__(module, "__dict__")
        folders: Iterable[str] = attributes.get("__path__", ())
        return Path(attributes.get("__file__") or next(iter(folders)))
    return None
