import sys

from tichu_sim.cli.main import program

sys.exit(program())
