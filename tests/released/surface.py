"""The names, signatures, attributes and flags that the installed tichu-sim offers."""

import argparse
import inspect
from typing import Any
from unittest.mock import patch

import tichu_sim as ts
from released.asking import command


def parameters(function: Any) -> dict[str, dict[str, Any]]:
    """By name: how it is passed, its position if it has one, and its default's repr."""
    found = inspect.signature(getattr(function, "py_func", function)).parameters.values()
    return {
        one.name: {
            "kind": one.kind.name.lower(),
            "position": at if one.kind <= one.POSITIONAL_OR_KEYWORD else None,
            "default": None if one.default is one.empty else repr(one.default),
        }
        for at, one in enumerate(found)
    }


def samples() -> dict[str, Any]:
    """One of each kind of object that a program gets. It reads the project's runs."""
    batches = ts.BatchEnv(1)
    batch = batches.reset(seed=0)
    environment = ts.aec_env()
    environment.reset(seed=0)
    kinds = ("calls", "sweep", "tune", "train", "review", "match")
    failed_check = ts.check("bots/flaky.py", deals=20, progress=False)
    return {
        **{kind: ts.load(f"runs/{kind}") for kind in kinds},
        "tournament": ts.load("runs/tournament-deals"),
        "analyze": ts.load("runs/analyze-exchange"),
        "show": ts.show("logs/deals.tch"),
        "replay": ts.replay("logs", progress=False),
        "odds": ts.odds(8),
        "check": failed_check,
        "check's problem": failed_check.problems[0],
        "BatchEnv": batches,
        "BatchEnv's batch": batch,
        "aec_env": environment,
        "Rules": ts.Rules(),
        "Param": ts.Param(1),
        "Strategy": ts.Strategy("idle"),
        "Weights": ts.Weights("bots/toolbox.npz", version="toolbox-1", shapes={"bias": (1,)}),
        "Play": ts.legal_plays(ts.DRAGON)[0],
        "Plan": ts.plan_hand(ts.DRAGON),
        "Event": ts.Event,
        "View": ts.View,
    }


def parser_of(name: str) -> argparse.ArgumentParser:
    """The parser that answers `tichu-sim NAME --help`."""
    with patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help:
        status, _ = command(f"{name} --help")
    assert status == 0, f"there is no command {name!r}"
    return print_help.call_args.args[0]


def arguments(name: str) -> dict[str, Any]:
    """A command's positional arguments in order, and its flags in each of their spellings."""
    actions = parser_of(name)._actions
    return {
        "positional": [_argument(one) for one in actions if not one.option_strings],
        "flags": {flag: _argument(one) for one in actions for flag in one.option_strings},
    }


def _argument(action: argparse.Action) -> dict[str, Any]:
    choices = action.choices and sorted(action.choices)
    return {"nargs": action.nargs, "required": action.required, "choices": choices}
