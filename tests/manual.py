"""The pages of the docs, and the examples in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", ROOT / "results/README.md", *ROOT.glob("docs/*.md")])

_BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
_COMMAND = re.compile(r"(\w+=\S+ )*(tichu-sim|python|pytest|make|pip|ray) \S")


def examples(page, language="python"):
    found = _BLOCK.findall((ROOT / page).read_text("utf-8"))
    return [text for kind, text in found if kind == language]


def commands(page):
    """The shell commands of a page, whether in a block or within a sentence."""
    blocks = [text for language in ("", "sh") for text in examples(page, language)]
    prose = _BLOCK.sub("", page.read_text("utf-8"))
    lines = [*"\n".join(blocks).splitlines(), *re.findall(r"`([^`]+)`", prose)]
    return [text for line in lines if _COMMAND.match(text := " ".join(line.split()))]


RELEASED_KINDS = ("tournament", "match", "calls", "analyze", "review", "sweep", "tune", "train")
