"""Choose a candidate for each level, so that sentiment never runs backwards."""

import math
from collections.abc import Sequence

import numpy as np

from maclasa.options import LEVELS, MIDDLE_LEVEL
from maclasa.rewriting.candidates import Candidate

_MISS_COST = 0.6  # For each level between a candidate and its target.
_SHORTFALL_COST = 5.0
_PLAINLY = 5.0  # Levels from the middle.
REPEAT_COST = 5.5
_DOUBT_COST = 16.0  # A ladder uses many drafts, not only the best, so it needs more of the critic.


def cost(candidate: Candidate, target: float) -> float:
    miss = _MISS_COST * abs(candidate.level - target)
    return miss + _SHORTFALL_COST * shortfall(candidate, target) + candidate.flaws


def shortfall(candidate: Candidate, target: float) -> float:
    """Near an end, a text should lie plainly on that side by the axis as well as the critic."""
    offset = target - MIDDLE_LEVEL
    side = math.copysign(1, offset)
    weakest = min(side * (reading - MIDDLE_LEVEL) for reading in (candidate.level, candidate.axis))
    nearness = offset / (LEVELS - MIDDLE_LEVEL)
    return nearness**2 * max(0.0, min(_PLAINLY, abs(offset)) - weakest)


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
        totals = routes.min(0) + [cost(stop, target) + _DOUBT_COST * stop.doubt for stop in stops]
    place, path = int(totals.argmin()), []
    for came_from in reversed(arrivals):
        path.append(stops[place])
        place = int(came_from[place])
    return path[::-1]
