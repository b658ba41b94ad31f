"""What the editor learns from: sentences at several levels, and reviews of drafts."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import Field, RootModel, ValidationError

from maclasa.data.rows import Row, read_rows
from maclasa.errors import DataError, one_line
from maclasa.training.recipe import MAX_ROW_CHARACTERS, Grade


@dataclass(frozen=True)
class LadderExample:
    rungs: list[str]  # Evenly spaced, most negative first.
    keep: list[str]  # Words that an editor would change unless they were locked.

    def grade(self, rung: float) -> float:
        """From -1 to 1. Each rung owns an equal band, with its whole number at the centre."""
        return (2 * rung + 1) / len(self.rungs) - 1


@dataclass(frozen=True)
class Review:
    text: str
    grades: dict[str, float | None]  # Each draft's sentiment from -1 to 1, or None if it is flawed.


class _Drafts(RootModel[dict[str, Grade | None]]):
    root: dict[str, Grade | None] = Field(min_length=1)


def read_reviews(path: Path) -> list[Review]:
    reviews = []
    for row in read_rows(path):
        try:
            reviews.append(Review(row.string("text"), _Drafts(row.get("drafts")).root))
        except ValidationError as error:
            raise DataError(f"{row.place}: 'drafts': {one_line(error)}") from error
        _check_lengths(row, [reviews[-1].text, *reviews[-1].grades])
    return reviews


def read_ladders(path: Path) -> list[LadderExample]:
    ladders = []
    for row in read_rows(path):
        ladders.append(LadderExample(row.strings("levels", 2), row.strings("keep", 0)))
        _check_lengths(row, ladders[-1].rungs)
    return ladders


def _check_lengths(row: Row, texts: list[str]) -> None:
    if max(map(len, texts)) > MAX_ROW_CHARACTERS:
        raise DataError(f"{row.place}: a text is past {MAX_ROW_CHARACTERS:,} characters.")
