"""Rows as the bytes of a CSV, TSV or JSON Lines file."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from maclasa.data.rows import open_text, to_jsonl
from maclasa.errors import InputError

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".jsonl": None}
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+(?:[eE][+-]?\d+)?")


@dataclass(frozen=True)
class TableFormat:
    separator: str | None  # None means JSON Lines.
    columns: Sequence[str]

    @classmethod
    def of(cls, path: Path, columns: Sequence[str]) -> "TableFormat":
        if path.suffix.lower() not in _SEPARATORS:
            raise InputError(f"Cannot write {path}: its name must end in .csv, .tsv or .jsonl.")
        return cls(_SEPARATORS[path.suffix.lower()], columns)

    def header(self) -> bytes:
        return self.encode([{name: name for name in self.columns}]) if self.separator else b""

    def encode(self, records: Iterable[Mapping[str, Any]]) -> bytes:
        if self.separator is None:
            return to_jsonl(records)
        lines = io.StringIO()
        csv.writer(lines, delimiter=self.separator).writerows(
            [_cell(record.get(name)) for name in self.columns] for record in records
        )
        return lines.getvalue().encode(errors="replace")

    def read_back(self, path: Path) -> Iterator[dict[str, Any]]:
        """The records of a file in this format, with no apostrophe in front of their texts."""
        with open_text(path) as lines:
            if self.separator is None:
                yield from map(json.loads, lines)
                return
            rows = csv.reader(lines, delimiter=self.separator)
            next(rows)
            for cells in rows:
                yield dict(zip(self.columns, map(_unguarded, cells), strict=True))


def _cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running a text as a formula."""
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def _unguarded(cell: str) -> str:
    return cell[1:] if _cell(cell[1:]) == cell else cell
