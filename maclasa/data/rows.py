"""A record with its place, and JSON Lines files of them."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from maclasa.errors import DataError, InputError, one_line


@dataclass(frozen=True)
class Row:
    """One record, with its place in the source for error messages."""

    place: str
    fields: dict[str, Any]  # Under lower-case keys.
    record: Mapping[str, Any]  # As the source has it.

    @classmethod
    def at(cls, place: str, record: Mapping[str, Any]) -> "Row":
        fields = {key.strip().lower(): value for key, value in record.items()}
        if len(fields) < len(record):
            raise DataError(f"{place}: two keys differ only in letter case or spacing.")
        return cls(place, fields, record)

    def get(self, key: str) -> Any:
        """The value under `key` in any letter case; None if it is absent or blank."""
        value = self.fields.get(key.lower())
        return None if isinstance(value, str) and not value.strip() else value

    @contextmanager
    def naming_place(self) -> Iterator[None]:
        """A value refused inside this block is reported with the row's place."""
        try:
            yield
        except InputError as error:
            raise DataError(f"{self.place}: {error}") from error

    def is_blank(self, key: str) -> bool:
        return key.lower() in self.fields and self.get(key) is None

    def string(self, key: str) -> str:
        value = self.get(key)
        if self.is_blank(key):
            raise DataError(f"{self.place}: {key!r} is empty.")
        if not isinstance(value, str):
            found = ", ".join(self.fields) or "none"
            raise DataError(f"{self.place}: no text under {key!r}. Keys found: {found}.")
        return value.strip()

    def label(self, key: str) -> str:
        """Like `string`, for a value that JSON may hold as a number or a boolean."""
        value = self.get(key)
        written = json.dumps(value) if isinstance(value, int | float) else self.string(key)
        return re.sub(r"^(-?\d+)\.0$", r"\1", written)  # As pandas saves a column with gaps.

    def strings(self, key: str, fewest: int) -> list[str]:
        texts = self.get(key) or []
        if not isinstance(texts, list) or not all(isinstance(t, str) and t.strip() for t in texts):
            raise DataError(f"{self.place}: {key!r} must be a list of texts, none of them empty.")
        if len(texts) < fewest:
            found = ", ".join(self.fields) or "none"
            raise DataError(f"{self.place}: {key!r} needs {fewest} texts. Keys found: {found}.")
        return [text.strip() for text in texts]


def read_rows(path: Path) -> list[Row]:
    """All of a JSON Lines file, which must not be empty."""
    return list(nonempty(read_jsonl(path), path))


def nonempty(rows: Iterator[Row], origin: object) -> Iterator[Row]:
    if (first := next(rows, None)) is None:
        raise DataError(f"{origin} has no rows.")
    yield first
    yield from rows


def read_jsonl(path: Path) -> Iterator[Row]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, start=1):
            if line.strip():
                yield _parse(f"{path}, line {number}", line)


@contextmanager
def open_text(path: Path) -> Iterator[Iterator[str]]:
    """The lines of a UTF-8 file, gzipped if its name ends in .gz."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            yield lines
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"Cannot read {path}: {one_line(error)}") from error


def _parse(place: str, line: str) -> Row:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise DataError(f"{place}: expected one JSON object a line ({error.msg}).") from error
    if not isinstance(record, dict):
        raise DataError(f"{place}: expected one JSON object a line.")
    return Row.at(place, record)


def to_jsonl(records: Iterable[Mapping[str, Any]]) -> bytes:
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return lines.encode(errors="replace")  # JSON can hold half an emoji, and UTF-8 cannot.
