"""The pool's limits, apart so that `--help` need not import the pool."""

DEFAULT_TIME_LIMIT = 30.0
MAX_WORKERS = 10_000
