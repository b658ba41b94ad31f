"""What the package returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    """One generated text."""

    text: str
    """The whole text, opening words included."""

    scores: dict[str, dict[str, float]]
    """aspect -> label -> our classifiers' probability for the text as it was written."""

    matches: bool
    """Whether every requested label is the likeliest of its aspect."""
