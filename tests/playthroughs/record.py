"""Write the playthroughs: `make playthroughs`. Play that has changed needs a new version first."""

import sys
from difflib import SequenceMatcher
from pathlib import Path

from playthroughs import texts
from tichu_sim.plugins.versions import BUILT_INS, FOUNDATIONS

FOLDER = Path(__file__).parent


def subjects():
    numbers = {name: range(1, len(versions) + 1) for name, versions in BUILT_INS.items()}
    return [*FOUNDATIONS, *(f"{name}@{number}" for name in numbers for number in numbers[name])]


def lines_of(subject):
    """The first line names the versions that the text depends on."""
    foundations = [f"{name}@{number}" for name, number in FOUNDATIONS.items()]
    if subject in FOUNDATIONS:
        versions = foundations[: list(FOUNDATIONS).index(subject) + 1]
        body = getattr(texts, subject)()
    else:
        versions, body = [*foundations, subject], texts.built_in(subject)
    return "\n".join([f"# {' '.join(versions)}", *body]).splitlines()


def first_change(subject, stored, lines, *, may_grow=False):
    """Where the play departs from its stored text, in words; None if nowhere."""
    edits = SequenceMatcher(None, stored, lines, autojunk=False).get_opcodes()
    for action, old, old_end, new, new_end in edits:
        if action != "equal" and not (may_grow and action == "insert"):
            was, now = ([*part, "nothing"][0] for part in (stored[old:old_end], lines[new:new_end]))
            return f"{subject}.txt, line {old + 1}:\n  was: {was.strip()}\n  now: {now.strip()}"
    return None


def record(names, folder=FOLDER):
    """Write each text, unless a line would change under the same versions. New lines may come."""
    status = 0
    for subject in names:
        file, lines = folder / f"{subject}.txt", lines_of(subject)
        stored = file.read_text().splitlines() if file.exists() else []
        if stored[:1] == lines[:1] and (
            change := first_change(subject, stored, lines, may_grow=True)
        ):
            print(f"{change}\nNot written. Undo the change of play, or make it a new version.")
            status = 1
        elif stored != lines:
            file.write_text("\n".join(lines) + "\n")
            print(f"Wrote {file.name}")
    return status


if __name__ == "__main__":
    sys.exit(record(subjects()))
