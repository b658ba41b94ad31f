"""Choose a candidate for each level, so that sentiment never runs backwards."""

from collections.abc import Sequence

import numpy as np

from maclasa.rewriting.candidates import Candidate

_MISS_COST = 0.5  # For each level between a candidate and its target.
REPEAT_COST = 2.0


def cost(candidate: Candidate, target: float) -> float:
    return _MISS_COST * abs(candidate.level - target) + candidate.flaws


def walk_away(
    original: Candidate, candidates: Sequence[Candidate], targets: Sequence[float], direction: int
) -> list[Candidate]:
    """The cheapest path through `targets` that only ever moves away from the original.

    `direction` is 1 towards the positive end and -1 towards the negative one.
    """
    beyond = [c for c in candidates if direction * (c.level - original.level) > 0]
    stops = [original, *sorted(beyond, key=lambda c: direction * c.level)]
    places = np.arange(len(stops))
    # moves[i, j] is the cost of going from stop i to stop j.
    moves = np.where(places[:, None] < places, 0.0, np.inf)
    np.fill_diagonal(moves, REPEAT_COST)
    totals = np.where(places == 0, 0.0, np.inf)
    arrivals = []
    for target in targets:
        routes = totals[:, None] + moves
        arrivals.append(routes.argmin(0))
        totals = routes.min(0) + [cost(stop, target) for stop in stops]
    place, path = int(totals.argmin()), []
    for came_from in reversed(arrivals):
        path.append(stops[place])
        place = int(came_from[place])
    return path[::-1]
