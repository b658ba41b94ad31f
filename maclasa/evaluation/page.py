"""Markdown tables that say how they are measured, so that `maclasa evaluate` can fill them.

Such a table has a column headed `maclasa evaluate`, with each row's options. Every column to its
right is headed by the name of a measure.
"""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from maclasa.data.atomic import write_atomically
from maclasa.data.rows import open_text
from maclasa.errors import DataError

COMMAND_HEADING = "`maclasa evaluate`"
Options = tuple[str, ...]


class TableRow(NamedTuple):
    line: int  # Counted from 0.
    labels: list[str]  # The cells up to and including the options.
    figures: dict[str, str]

    @property
    def options(self) -> Options:
        """As a shell would pass them, with $VARIABLES filled in."""
        try:
            return tuple(map(os.path.expandvars, shlex.split(self.labels[-1].strip("`"))))
        except ValueError as error:
            raise DataError(f"Line {self.line + 1}: {error}.") from error

    @property
    def is_blank(self) -> bool:
        return not all(self.figures.values())


def table_rows(path: Path) -> list[TableRow]:
    rows = list(_rows(_lines(path)))
    if not rows:
        raise DataError(f"{path} has no table with a column headed {COMMAND_HEADING}.")
    return rows


def fill(path: Path, measure: Callable[[Options], Mapping[str, str]]) -> int:
    """Measure every row with a blank figure, and count the runs.

    Rows with equal options share a run. The page is read again after each run and saved at once,
    so edits made meanwhile are kept, and a kill loses one run at most.
    """
    wanted = list(dict.fromkeys(row.options for row in table_rows(path) if row.is_blank))
    for options in wanted:
        cells = measure(options)
        lines = _lines(path)
        for row in _rows(lines):
            if row.options == options:
                if unknown := [name for name in row.figures if name not in cells]:
                    raise DataError(
                        f"{path}, line {row.line + 1}: this task has no measure {unknown[0]!r}. "
                        f"It has: {', '.join(cells)}."
                    )
                filled = [*row.labels, *(cells[name] for name in row.figures)]
                lines[row.line] = f"| {' | '.join(filled)} |\n"
        write_atomically(path, "".join(lines).encode())
    return len(wanted)


def _lines(path: Path) -> list[str]:
    with open_text(path) as lines:
        return list(lines)


def _rows(lines: list[str]) -> Iterator[TableRow]:
    headings: list[str] = []
    for number, line in enumerate(lines):
        cells = [cell.strip() for cell in line.strip().removesuffix("|").split("|")[1:]]
        if not line.startswith("|"):
            headings = []
        elif not headings:
            headings = cells
        elif COMMAND_HEADING in headings and not set(line.strip()) <= set("|-: "):
            if len(cells) > len(headings):
                raise DataError(f"Line {number + 1} has more cells than its table has headings.")
            cells += [""] * (len(headings) - len(cells))
            first = headings.index(COMMAND_HEADING) + 1
            figures = dict(zip(headings[first:], cells[first:], strict=True))
            yield TableRow(number, cells[:first], figures)
