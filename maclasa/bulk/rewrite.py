"""A table with a rewrite added to each row."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from maclasa.bulk.job import Job, Shard
from maclasa.data.rows import Row
from maclasa.data.tables import read_table
from maclasa.errors import DataError
from maclasa.text.words import find_phrase
from maclasa.types import finish

if TYPE_CHECKING:
    from maclasa.model import MacLaSa

log = logging.getLogger(__name__)
ADDED = ("machine_rewrite", "rewrite_note")


@dataclass(frozen=True)
class Table:
    path: Path
    column: str
    columns: list[str]
    rows: int
    digest: str


def survey(path: Path, column: str, keep: Sequence[str]) -> Table:
    """One quick pass, so that a broken file is refused before any slow work."""
    columns: dict[str, str] = {}
    rows, digest, absent = 0, hashlib.sha256(), list(keep)
    for row in read_table(path, column):
        rows += 1
        text = str(row.get(column) or "")
        absent = [phrase for phrase in absent if not find_phrase(text, phrase)]
        digest.update(ascii(row.record).encode())
        for key, name in zip(row.fields, row.record, strict=True):
            columns.setdefault(key, name)
    if column.strip().lower() not in columns:
        raise DataError(f"{path} has no column {column!r}. Columns found: {', '.join(columns)}.")
    if absent:
        raise DataError(f"Cannot keep {absent[0][:40]!r}: it is in no text of {path}.")
    if taken := [name for name in ADDED if name in columns]:
        raise DataError(f"{path} has a column {taken[0]!r} already. Rename it, so it is not lost.")
    return Table(path, column.strip(), list(columns.values()), rows, digest.hexdigest())


def write_rewrites(
    model: "MacLaSa",
    table: Table,
    job: Job,
    shard: Shard,
    level: int,
    keep: Sequence[str],
    seed: int,
) -> None:
    """Each row gets what `model.rewrite` gives alone. A bad row stays, with its fault as a note."""
    own = shard.rows(table.rows)
    names = {name.strip().lower(): name for name in table.columns}
    with job.running(len(own)):
        for row in islice(read_table(table.path, table.column), own.start + job.rows, own.stop):
            kept = {names[key]: value for key, value in row.fields.items()}
            added = _rewritten(model, row, table.column, level, keep, seed)
            job.append([kept | dict(zip(ADDED, added, strict=True))])


def _rewritten(
    model: "MacLaSa", row: Row, column: str, level: int, keep: Sequence[str], seed: int
) -> tuple[str, str]:
    try:
        text = row.string(column)
        with row.naming_place():
            present = [phrase for phrase in keep if find_phrase(text, phrase)]
            rewritten, note = finish(model.rewrite_steps(text, level, present, seed))
    except DataError as error:
        log.warning("%s", error)
        return "", f"Not rewritten: {str(error).removeprefix(f'{row.place}: ')}"
    return rewritten, note or ""
