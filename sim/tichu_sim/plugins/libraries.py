"""Tell a user's own modules from libraries: Python's, installed packages and ours."""

import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from struct import pack
from types import FunctionType, ModuleType

from tichu_sim.plugins.versions import PACKAGE

OUR_CODE = Path(__file__).parents[1]
BUILT_IN_CODE = Path(getattr(find_spec(PACKAGE), "origin", "")).parent
# A file called `random.py` or `numpy.py` beside a bot must not replace what the engine relies on.
RESERVED = {"__main__", "tichu_sim", "numba", "numpy", "llvmlite", *sys.stdlib_module_names}

_PYTHONS_CODE = {Path(sysconfig.get_path(part)) for part in ("stdlib", "platstdlib")}


def is_users(path: Path, bot_folder: Path | None = None) -> bool:
    """Whether a file or a folder is no library's. A bot's own folder may lie inside of one."""
    for folder in (path, *path.parents):
        # This spares asking every installed package for its files, which takes seconds.
        if folder != bot_folder and _holds_libraries(folder.parent):
            return False
        if _holds_libraries(folder) or (str(folder.parent) in sys.path and _is_installed(folder)):
            return False
        if folder == bot_folder:
            break
    return path.is_absolute()


@cache
def _holds_libraries(folder: Path) -> bool:
    if folder.name in ("site-packages", "dist-packages"):
        return True
    return folder in (OUR_CODE, BUILT_IN_CODE, *_PYTHONS_CODE)


@cache
def _is_installed(path: Path) -> bool:
    """By `pip install --target`, perhaps beside the user's own modules."""
    listed = (one.files or () for one in distributions(path=[str(path.parent)]))
    return any(file.parts[0] == path.name for files in listed for file in files)


def is_stale(module: ModuleType) -> bool:
    """Whether its file was edited after it was imported, as far as that can be seen."""
    file = location_of(module)
    if file is None or file.suffix != ".py" or not file.is_file():
        return False
    with suppress(OSError):  # bytecode begins with the time and size of its source
        stat, header = file.stat(), Path(cache_from_source(file)).read_bytes()[4:16]
        if header[:4] == bytes(4) and header[4:] != pack("<II", int(stat.st_mtime), stat.st_size):
            return True
    try:
        now = compile(file.read_bytes(), str(file), "exec", dont_inherit=True).co_consts
    except (SyntaxError, ValueError):
        return True
    functions = (getattr(one, "py_func", one) for one in vars(module).values() if callable(one))
    codes = [one.__code__ for one in functions if isinstance(one, FunctionType)]
    own = (
        code for code in codes if code.co_filename == str(file) and code.co_qualname.isidentifier()
    )
    return any(code not in now for code in own)


def location_of(module: object) -> Path | None:
    """A module's file, or a namespace package's first folder. This wakes no lazy module."""
    with suppress(Exception):  # anything can be put into sys.modules
        attributes = object.__getattribute__(module, "__dict__")
        folders: Iterable[str] = attributes.get("__path__", ())
        return Path(attributes.get("__file__") or next(iter(folders)))
    return None
