"""The pool's limits, apart so that `--help` need not import the pool."""

DEFAULT_TIME_LIMIT = 30.0
# Below this, a pause of Python's garbage collector would disqualify a quick strategy.
LEAST_TIME_LIMIT = 0.2
MAX_WORKERS = 10_000
GROWS_TO = 256  # the most workers that a cluster is asked to grow to, unless a number is given
