"""Four int64s that the loop keeps current, so that a watcher can tell who hangs or has died."""

QUESTIONS, DEAL, SEAT, DECISION = range(4)
SIZE = 4
NOBODY = -1
