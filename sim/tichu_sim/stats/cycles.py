"""Circles in who beats whom, which no single ranking can show."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence


def find_cycles(names: Sequence[str], wins: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The shortest cycle through each (winner, loser) that lies on one, the shortest first.

    In a cycle each strategy beats the next, and the last beats the first.
    """
    place = {name: index for index, name in enumerate(names)}
    beats: dict[str, list[str]] = {name: [] for name in names}
    for winner, loser in sorted(wins, key=lambda win: place[win[1]]):
        beats[winner].append(loser)
    cycles = set()
    for start in names:
        for end, path in _shortest_paths(start, beats).items():
            if start in beats[end]:
                places = [place[name] for name in path]
                first = places.index(min(places))
                cycles.add((*places[first:], *places[:first]))
    ordered = sorted(cycles, key=lambda cycle: (len(cycle), cycle))
    return [[names[index] for index in cycle] for cycle in ordered]


def _shortest_paths(start: str, beats: Mapping[str, list[str]]) -> dict[str, list[str]]:
    paths = {start: [start]}
    waiting = deque([start])
    while waiting:
        winner = waiting.popleft()
        for loser in beats[winner]:
            if loser not in paths:
                paths[loser] = [*paths[winner], loser]
                waiting.append(loser)
    return paths
