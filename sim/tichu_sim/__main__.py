import sys

from tichu_sim.cli.main import main

sys.exit(main())
