"""Rows from the files that people keep texts in: CSV, TSV, JSON Lines or plain lines."""

import csv
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

from maclasa.data.rows import Row, nonempty, open_text, read_jsonl
from maclasa.errors import DataError

csv.field_size_limit(10_000_000)  # A cell that is only passed on may be a whole document.

KINDS = (".csv", ".tsv", ".jsonl", ".ndjson", ".txt")
_ONE_COLUMN = "\x1f"  # A separator that no text has.
_SEPARATORS = (_ONE_COLUMN, ",", ";", "\t", "|")
_HEADER_SEARCH_ROWS = 50
_MAX_HEADER = 10_000
_QUOTING = "A cell that starts with a quote must be quoted whole, with its own quotes doubled."


def file_kind(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(path: Path, column: str) -> Iterator[Row]:
    """By the file's extension. Each line of a .txt file is a row with `column` alone."""
    kind = file_kind(path)
    if kind in (".jsonl", ".ndjson"):
        return nonempty(read_jsonl(path), path)
    if kind in (".csv", ".tsv"):
        return nonempty(_read_separated(path, column.strip().lower()), path)
    if kind == ".txt":
        return nonempty(_read_lines(path, column), path)
    raise DataError(f"Cannot read {path}: its name must end in .txt, .csv, .tsv or .jsonl.")


def read_small_table(path: Path, column: str, limit: int) -> list[Row]:
    """All rows, of which there must be no more than `limit`."""
    rows = list(islice(read_table(path, column), limit + 1))
    if len(rows) > limit:
        raise DataError(f"{path} has over {limit:,} texts, the limit.")
    return rows


def _read_lines(path: Path, column: str) -> Iterator[Row]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, start=1):
            if line.strip():
                yield Row.at(f"{path}, line {number}", {column: line.strip()})


def _read_separated(path: Path, column: str) -> Iterator[Row]:
    with open_text(path) as lines:
        opening = list(islice(lines, _HEADER_SEARCH_ROWS))
        skipped, separator = _find_header(path, opening, column)
        rest = chain(opening[skipped:], lines)
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            header = [name.strip() for name in next(reader)]
            keys = [name.lower() for name in header]
            if twice := [key for key in keys if key and keys.count(key) > 1]:
                raise DataError(f"{path} has two columns named {twice[0]!r}.")
            for cells in reader:
                place = f"{path}, line {skipped + reader.line_num}"
                if any(cell.strip() for cell in cells[len(header) :]):
                    raise DataError(f"{place}: more cells than the header. Is a quote missing?")
                if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                    raise DataError(f"{place}: a quote has swallowed other rows. {_QUOTING}")
                if any(cell.strip() for cell in cells):
                    yield Row.at(place, _record(header, cells))
        except csv.Error as error:
            raise DataError(
                f"{path}, line {skipped + reader.line_num}: {error}. {_QUOTING}"
            ) from error


def _record(header: list[str], cells: list[str]) -> dict[str, str]:
    """A column without a name counts only where it holds something."""
    named = enumerate(zip_longest(header, cells[: len(header)], fillvalue=""), start=1)
    return {name or f"column {n}": cell for n, (name, cell) in named if name or cell.strip()}


def _find_header(path: Path, lines: list[str], column: str) -> tuple[int, str]:
    """The first line with `column` as a cell, and the separator that makes it one."""
    widest: list[str] = []
    above = dict.fromkeys(_SEPARATORS, 0)  # The most cells in any earlier line.
    for index, line in enumerate(lines):
        readings = {separator: _filled_cells(line, separator) for separator in _SEPARATORS}
        for separator, cells in readings.items():
            # A title has fewer cells than a header. Below a line as wide, this is a row of data.
            is_header = len(cells) > above[separator] or above[separator] <= 1
            if is_header and column in (cell.lower() for cell in cells):
                return index, separator
            above[separator] = max(above[separator], len(cells))
        widest = max(widest, *readings.values(), key=len)
    found = ", ".join(cell[:30] for cell in widest) or "none"
    raise DataError(f"{path} has no column {column!r}. Columns found: {found}.")


def _filled_cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:_MAX_HEADER]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]
