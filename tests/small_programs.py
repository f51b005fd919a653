"""Small programs that speak the protocol, or fail to."""

import json
import sys
from pathlib import Path
from textwrap import dedent, indent

from tichu_sim.plugins.players import build_player
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.schema import validate

_PROGRAM = """\
import json, os, random, signal, subprocess, sys, time
{before}
for line in sys.stdin:
    q = json.loads(line)
    if "protocol" in q:
        print(json.dumps({greeting}), flush=True)
        continue
    chance, legal = random.Random(q["seed"]), q["legal"]
    answer = chance.sample(legal, 3) if q["ask"] == "exchange" else chance.choice(legal)
    answer = chance.random() < 0.1 if answer is True else answer
    reply = dict(id=q["id"], answer=answer)
{deed}
    print(json.dumps(reply), flush=True)
"""


def write_program(name, deed="", before="", hooks=None):
    """An entry. It answers at random, unless `deed` changes its `reply` to the question `q`."""
    greeting = {"protocol": 1} | ({} if hooks is None else {"hooks": hooks})
    deed = indent(dedent(deed), "    ")
    Path(f"{name}.py").write_text(_PROGRAM.format(before=before, greeting=greeting, deed=deed))
    return {"command": [sys.executable, "-S", f"{name}.py"]}


def entry_of(given):
    return validate(Entry, given, "", base=Path.cwd())


def started(given):
    return build_player(entry_of(given).spec)


def as_flag(entry):
    return "{" + ", ".join(f"{key} = {json.dumps(value)}" for key, value in entry.items()) + "}"
