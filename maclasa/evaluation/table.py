"""Figures as the Markdown that `maclasa evaluate` prints."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from scipy.stats import binomtest


class Share(NamedTuple):
    """A percentage with its 95% Wilson interval."""

    percent: float
    low: float
    high: float

    @classmethod
    def of(cls, flags: Iterable[bool]) -> "Share":
        listed = list(flags)
        interval = binomtest(sum(listed), len(listed)).proportion_ci(method="wilson")
        return cls(percent(listed), 100 * float(interval.low), 100 * float(interval.high))

    def __str__(self) -> str:
        return f"{self.percent:.1f}% (95% interval {self.low:.1f} to {self.high:.1f})"


def percent(flags: Iterable[bool]) -> float:
    listed = list(flags)
    return 100 * sum(listed) / max(1, len(listed))


def as_table(rows: Mapping[str, object]) -> str:
    width = max(map(len, rows))
    lines = [f"| {name:{width}} | {value} |" for name, value in rows.items()]
    return "\n".join([f"| {'Measure':{width}} | Value |", f"| {'-' * width} | ----- |", *lines])
