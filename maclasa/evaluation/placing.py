"""Whether a new text lands on the map among texts of its own topic."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.spatial import KDTree

from maclasa.evaluation.figures import Cells, Share
from maclasa.types import Map, Point

_NEIGHBOURS = 10


@dataclass(frozen=True)
class PlacingReport:
    texts: int
    among_own_topic: Share

    def cells(self) -> Cells:
        return {"Texts": f"{self.texts}", "Among their own topic": f"{self.among_own_topic}"}


def score_placing(atlas: Map, points: Sequence[Point], topics: Sequence[str]) -> PlacingReport:
    """A text is right if its topic is the commonest colour of the dots nearest on the plane."""
    plane = KDTree(list(zip(atlas.x, atlas.y, strict=True)))
    _, nearest = plane.query([(point.x, point.y) for point in points], _NEIGHBOURS)
    found = [
        Counter(atlas.labels["topic"][i] for i in rows).most_common(1)[0][0] for rows in nearest
    ]
    return PlacingReport(len(points), Share.of(a == b for a, b in zip(found, topics, strict=True)))
