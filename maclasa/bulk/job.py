"""An output that grows under another name, with a record of its settings and its progress."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from tqdm.auto import tqdm

from maclasa.data.atomic import write_atomically
from maclasa.data.table_output import TableFormat
from maclasa.errors import DataError, InputError, one_line

_MAX_SHARDS = 10_000


@dataclass(frozen=True)
class Shard:
    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, written: str) -> Self:
        number, _, count = (part.strip() for part in written.partition("/"))
        if (
            number.isdecimal()
            and count.isdecimal()
            and 1 <= int(number) <= int(count) <= _MAX_SHARDS
        ):
            return cls(int(number), int(count))
        raise InputError(f"A shard is written 1/4 up to 4/4, not {written!r}.")

    def rows(self, total: int) -> range:
        return range(total * (self.number - 1) // self.count, total * self.number // self.count)

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"


def record_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.settings")


def read_record(output: Path) -> dict[str, Any]:
    try:
        record = json.loads(record_path(output).read_bytes())
        return {key: record[key] for key in ("settings", "rows", "bytes")}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DataError(f"Cannot read {record_path(output)}: {one_line(error)}") from error


def check_settings(file: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The file's record, unless that has other settings or counts more than the file holds."""
    record = read_record(file)
    for name, value in settings.items():
        if json.dumps(earlier := record["settings"].get(name)) != json.dumps(value):
            raise DataError(f"{file} was written with {name} = {earlier}, not {value}.")
    if file.stat().st_size < record["bytes"]:
        raise DataError(f"{file} has been cut short.")
    return record


class Job:
    """Rows count once the record counts them. What a kill left beyond that is cut off."""

    def __init__(
        self, output: Path, columns: Sequence[str], settings: Mapping[str, Any], overwrite: bool
    ) -> None:
        """Refuses at once, and writes nothing."""
        self.format = TableFormat.of(output, columns)
        self.output, self.partial = output, output.with_name(f"{output.name}.partial")
        self._settings, self._overwrite = json.loads(json.dumps(settings)), overwrite
        self.rows = self._bytes = 0
        if not os.access(output.parent, os.W_OK) or output.is_dir():
            raise InputError(f"Cannot save {output}: its folder is missing or read-only.")
        self._take_stock()

    @contextmanager
    def running(self, total: int) -> Iterator[None]:
        """The output gets its name when the block ends without an error."""
        lock = FileLock(self.output.with_name(f".{self.output.name}.lock"), blocking=False)
        try:
            with lock:
                self._take_stock()
                if not self.rows:
                    self._save_record(self.partial)
                with (
                    self.partial.open("ab") as self._file,
                    tqdm(total=total, initial=self.rows, unit=" rows", mininterval=1) as self._bar,
                ):
                    self._file.truncate(self._bytes)
                    if not self._bytes:
                        self._write(self.format.header())
                    yield
                self._save_record(self.output)
                self.partial.replace(self.output)
                record_path(self.partial).unlink()
            Path(lock.lock_file).unlink(missing_ok=True)
        except Timeout as error:
            raise InputError(f"Another run is writing {self.output}.") from error
        except OSError as error:
            raise DataError(f"Cannot write {self.output}: {one_line(error)}") from error

    def append(self, records: Sequence[Mapping[str, Any]]) -> None:
        self._write(self.format.encode(records))
        self.rows += len(records)
        self._save_record(self.partial)
        self._bar.update(len(records))

    def _take_stock(self) -> None:
        self.rows = self._bytes = 0
        if self.output.exists() and not self._overwrite:
            raise InputError(f"{self.output} exists already. Choose another name, or --overwrite.")
        try:
            if record_path(self.output).exists():
                read_record(self.output)  # Someone else's file of that name must stay.
            if self.partial.exists():
                record = check_settings(self.partial, self._settings)
                self.rows, self._bytes = record["rows"], record["bytes"]
        except DataError as error:
            if not self._overwrite:
                raise DataError(f"{error} Pass --overwrite to start again.") from error

    def _write(self, content: bytes) -> None:
        self._file.write(content)
        self._file.flush()
        os.fsync(self._file.fileno())
        self._bytes += len(content)

    def _save_record(self, file: Path) -> None:
        record = {"settings": self._settings, "rows": self.rows, "bytes": self._bytes}
        write_atomically(record_path(file), f"{json.dumps(record, indent=2)}\n".encode())
