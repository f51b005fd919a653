"""The command that starts a kind of run. All of it follows from the kind's settings."""

import argparse
from dataclasses import dataclass

from tichu_sim.cli import options
from tichu_sim.cli.presenting import present
from tichu_sim.runs.settings import Settings
from tichu_sim.studies.kinds import kind_named


@dataclass(frozen=True)
class StartCommand:
    model: type[Settings]

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        about = "a TOML file, which flags override"
        if "config" in self.model.POSITIONAL:
            parser.add_argument("config", nargs="?", metavar="CONFIG", help=about)
        elif self.model.TAKES_CONFIG:
            parser.add_argument("--config", metavar="FILE", help=about)
        options.add_options(parser, self.model)
        by_default = "a fresh one in results/" if self.model.IS_ALWAYS_KEPT else "nothing is kept"
        parser.add_argument(
            "--out", metavar="DIR", help=f"a new or empty folder (default: {by_default})"
        )

    def run(self, args: argparse.Namespace) -> int:
        from tichu_sim.runs.driver import start

        return present(start(kind_named(self.model.KIND), **options.given(args)), args)
