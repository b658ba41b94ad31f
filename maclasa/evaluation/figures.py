"""Figures with their 95% intervals, and the table that `maclasa evaluate` prints."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

from scipy.stats import binomtest, sem, t

Cells = dict[str, str]  # Each measure's name, and its figure as it is shown.
Interval = tuple[float, float]


class Scored(Protocol):
    """The report of any task."""

    def cells(self) -> Cells: ...


class Share(NamedTuple):
    """A percentage with its Wilson interval."""

    percent: float
    low: float
    high: float

    @classmethod
    def of(cls, flags: Iterable[bool]) -> "Share":
        listed = list(flags)
        interval = binomtest(sum(listed), len(listed)).proportion_ci(method="wilson")
        return cls(percent(listed), 100 * float(interval.low), 100 * float(interval.high))

    def __str__(self) -> str:
        return f"{self.percent:.1f}% ({self.low:.1f} to {self.high:.1f})"


def percent(flags: Iterable[bool]) -> float:
    listed = list(flags)
    return 100 * sum(listed) / max(1, len(listed))


def interval_of_mean(values: Sequence[float]) -> Interval:
    """Student's. A single value is its own."""
    mean, n = fmean(values), len(values)
    margin = float(t.ppf(0.975, n - 1) * sem(values)) if n > 1 else 0.0
    return mean - margin, mean + margin


def perplexity(surprises: Sequence[float]) -> tuple[float, Interval]:
    """The geometric mean over texts, from each one's nats per token."""
    low, high = interval_of_mean(surprises)
    return math.exp(fmean(surprises)), (math.exp(low), math.exp(high))


def shown(value: float, interval: Interval, digits: int) -> str:
    return f"{value:.{digits}f} ({interval[0]:.{digits}f} to {interval[1]:.{digits}f})"


def as_table(cells: Mapping[str, str]) -> str:
    width = max(map(len, cells))
    lines = [f"| {name:{width}} | {value} |" for name, value in cells.items()]
    head = [f"| {'Measure':{width}} | Value (95% interval) |", f"| {'-' * width} | ----- |"]
    return "\n".join([*head, *lines])
