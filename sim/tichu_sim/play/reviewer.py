"""The process that makes a review, given its keywords as JSON. It ends when the table does."""

import json
import os
import sys
import threading

from tichu_sim.errors import InputError


def main(keywords: str) -> None:
    threading.Thread(target=_end_with_input, daemon=True).start()
    from tichu_sim.studies.review.run import review

    try:
        fault = review(**json.loads(keywords)).summary["fault"]
    except (InputError, OSError) as error:
        sys.exit(str(error))
    if fault:
        sys.exit(fault["reason"])


def _end_with_input() -> None:
    os.read(0, 1)  # the table holds the pipe's other end until it is closed or killed
    os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1])
