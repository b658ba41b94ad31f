"""What the package returns."""

from dataclasses import dataclass

UNCHANGED = (
    "The text is unchanged: no rewrite was found. The slider works on English sentences, "
    "and leaves names, numbers and locked words alone."
)


@dataclass(frozen=True)
class Sample:
    """One generated text."""

    text: str
    """The whole text, opening words included."""

    scores: dict[str, dict[str, float]]
    """aspect -> label -> our classifiers' probability for the text as it was written."""

    matches: bool
    """Whether every requested label is the likeliest of its aspect, and any level is near."""

    level: float | None = None
    """Where the text lies on the sentiment axis, about 1 to 20; None without a slider."""


@dataclass(frozen=True)
class Level:
    """A text at one level of a ladder."""

    level: int
    text: str

    sentiment: float
    """Where the text lies on the sentiment axis as measured afresh, about 1 to 20."""

    overlap: float
    """The words shared with the original, over the words in either."""

    changes: list[tuple[int, int]]
    """The new words, as slices of `text`."""


@dataclass(frozen=True)
class Ladder:
    """A text at every level, most negative first."""

    levels: list[Level]

    source_level: int
    """From 1 to 20. That level is the original, exactly."""

    @property
    def note(self) -> str | None:
        """Says so if no level differs from the original."""
        return UNCHANGED if len({level.text for level in self.levels}) == 1 else None


@dataclass(frozen=True)
class Point:
    """A text and its place on a map."""

    text: str
    x: float
    y: float


@dataclass(frozen=True)
class Map:
    """Texts on a plane. Each list has one entry for each text."""

    texts: list[str]
    x: list[float]
    y: list[float]

    labels: dict[str, list[str | None]]
    """aspect -> our classifiers' label, or None where no label clearly leads."""

    levels: list[float] | None
    """Places on the sentiment axis; None without a slider."""


@dataclass(frozen=True)
class Trace:
    """One sampler's way over the map."""

    sampler: str
    path: list[tuple[float, float]]

    probabilities: dict[str, list[float]]
    """aspect -> the requested label's probability at each place of the path."""

    stops: list[Point]
    """Texts decoded along the path, from its start to its end."""


@dataclass(frozen=True)
class AxisView:
    """The atlas in the two dimensions that follow sentiment most closely."""

    dimensions: tuple[int, int]
    x: list[float]
    y: list[float]

    positive: list[float]
    """Our classifier's probability that each text is positive."""

    correlations: list[float]
    """Each dimension's correlation with `positive`, without its sign."""
