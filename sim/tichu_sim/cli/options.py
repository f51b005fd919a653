"""Flags that several commands share. This is imported for `--help`, so it imports nothing slow."""

import argparse
import json
from collections.abc import Mapping
from typing import Any

from tichu_sim.errors import InputError
from tichu_sim.runs.counts import parse_count

STRATEGY_FAILED = FAULTY_LOG = 1  # exit statuses


def count(text: str) -> int:
    """An argparse type: 1000000, 1_000_000, 1e6 or 1M."""
    try:
        return parse_count(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def house_rules(text: str) -> str | dict[str, Any]:
    """An argparse type: a preset, options such as wish=false, or both, separated by commas."""
    if "=" not in text:
        return text
    rules: dict[str, Any] = {}
    for part in text.split(","):
        option, _, value = (word.strip() for word in part.rpartition("="))
        if (option := option or "preset") in rules:
            raise argparse.ArgumentTypeError(f"{option} is given twice in {text!r}.")
        try:
            rules[option] = json.loads(value.lower())
        except ValueError:
            rules[option] = count(value) if option == "target_score" else value
    return rules


def add_deals_or_games(parser: argparse.ArgumentParser, what: str) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--deals", type=count, metavar="N", help=f"deals {what}, as 50000, 50k or 1e6"
    )
    group.add_argument("--games", type=count, metavar="N", help=f"whole games {what}")


def add_seed(parser: argparse.ArgumentParser, effect: str = "decides the cards") -> None:
    parser.add_argument("--seed", type=int, metavar="S", help=f"{effect} (default: 0)")


def add_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules",
        type=house_rules,
        metavar="NAME",
        help="official (the default), czech, greek, or your own, as in czech,wish=false",
    )


def add_playouts(parser: argparse.ArgumentParser, deals: str) -> None:
    """How the choices of a position are played out. `deals` is that flag's help."""
    parser.add_argument("--strategy", metavar="A", help="plays all seats (default: heuristic)")
    parser.add_argument("--deals", type=count, metavar="N", help=deals)
    add_seed(parser, "decides the layouts")
    add_rules(parser)


def add_workers(parser: argparse.ArgumentParser, by_default: str = "one per core") -> None:
    """--workers, --address and --time-limit: `pool_options` reads them."""
    parser.add_argument(
        "--workers",
        type=int,
        metavar="W",
        help=f"Ray workers (default: {by_default}); 0 plays in this process",
    )
    parser.add_argument("--address", help="play on the Ray cluster at HOST:PORT, or 'auto'")
    parser.add_argument(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="what a strategy may take for one decision (default: 30)",
    )


def pool_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"workers": args.workers, "address": args.address, "time_limit": args.time_limit}


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", metavar="DIR", help="a new or empty folder (default: a fresh one in results/)"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, not tables")


def print_json(value: Mapping[str, Any]) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))
