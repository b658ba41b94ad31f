"""What the package returns."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[int, int], object]  # Is told the parts done, and the parts in all.
Steps = Generator[tuple[int, int], None, T]  # Yields such counts, and returns its result.

MACHINE_WRITTEN = {"machine_written": True}  # Part of every result that leaves as JSON or a table.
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
class Teaching:
    """How a taught aspect labels each of its examples when that one is held out."""

    name: str

    examples: dict[str, int]
    """label -> the number of its different examples."""

    right: dict[str, int]
    """label -> how many of those got their own label."""

    @property
    def accuracy(self) -> float:
        """From 0 to 1, with each label counting alike."""
        return fmean(self.right[label] / count for label, count in self.examples.items())

    @property
    def separates(self) -> bool:
        """Whether the accuracy is well on the way from chance to 1. Few examples need more."""
        chance = 1 / len(self.examples)
        luck = (chance * (1 - chance) / sum(self.examples.values())) ** 0.5
        return self.accuracy >= chance + max((1 - chance) / 2, 2.4 * luck)

    def __str__(self) -> str:
        counts = ", ".join(
            f"{label} {self.right[label]} of {n}" for label, n in self.examples.items()
        )
        figures = f"{self.accuracy:.0%} of held-out examples get their own label ({counts})"
        if self.separates:
            return f"Learned {self.name!r}: {figures}."
        return (
            f"The labels of {self.name!r} cannot be told apart reliably: {figures}. Texts will "
            "often miss them. Give more examples, or labels that differ more."
        )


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


@dataclass(frozen=True)
class Publication:
    """What went to the Hub, or what would. Files come with their sizes in bytes."""

    repo_id: str

    revision: str | None
    """The checkpoint's commit, to which the Space is pinned; None after a dry run."""

    private: bool
    space_id: str | None
    files: dict[str, int]
    space_files: dict[str, int]

    def __str__(self) -> str:
        if self.revision:
            space = f", and the Space {self.space_id}" if self.space_id else ""
            return f"Published {self.repo_id}@{self.revision}{space}."
        lines = []
        for place, files in (
            (f"model {self.repo_id}", self.files),
            (f"Space {self.space_id}", self.space_files),
        ):
            lines += [f"Would upload to the {place}:"] if files else []
            lines += [f"{size:12,}  {name}" for name, size in files.items()]
        return "\n".join(lines)


def finish(steps: Steps[T], progress: Progress | None = None) -> T:
    while True:
        try:
            counts = next(steps)
        except StopIteration as end:
            return end.value
        if progress is not None:
            progress(*counts)
