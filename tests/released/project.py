"""A user's folder of bots, configs and runs as the release left it, and the recorded answers."""

import json
import lzma
import shutil
from functools import cache
from pathlib import Path
from typing import Any

FIXTURES = Path(__file__).parents[1] / "fixtures" / "release-0.1.0"
PROJECT = FIXTURES / "project"
ANSWERS = FIXTURES / "answers"
SURFACE = FIXTURES / "surface.json"
# Where the project lay when its runs were made. They store this path.
ORIGIN = Path("/srv/tichu")


def copy_project(folder: Path) -> None:
    shutil.copytree(PROJECT, folder, ignore=shutil.ignore_patterns("__pycache__"))


@cache
def recorded(name: str) -> dict[str, Any]:
    """The release's answers about one run, or to the `program`, by question."""
    return json.loads(lzma.decompress((ANSWERS / f"{name}.json.xz").read_bytes()))
