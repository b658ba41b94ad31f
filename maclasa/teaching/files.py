"""A taught aspect as a file: a text column, and a label column that bears the aspect's name."""

from pathlib import Path

from maclasa import options
from maclasa.data.rows import Row, to_jsonl
from maclasa.data.tables import read_small_table
from maclasa.errors import DataError
from maclasa.specs import Examples


def read_aspect(path: Path, column: str | None = None) -> tuple[str, Examples]:
    """The label column's name, and each label's examples. Both names are in lower case."""
    rows = read_small_table(path, "text", options.MAX_EXAMPLES)
    column = _label_column(path, rows, column)
    examples: Examples = {}
    for row in rows:
        with row.naming_place():
            text = options.text(row.string("text"), "The text", options.MAX_EXAMPLE_CHARACTERS)
            label = options.label(row.label(column), "The label")
        examples.setdefault(label.lower(), []).append(text)
    return column, examples


def aspect_file(name: str, examples: Examples) -> bytes:
    """JSON Lines that `read_aspect` reads back."""
    return to_jsonl({"text": text, name: label} for label in examples for text in examples[label])


def _label_column(path: Path, rows: list[Row], wanted: str | None) -> str:
    columns = list(dict.fromkeys(name for row in rows for name in row.fields))
    others = [name for name in columns if name != "text"]
    for name in (wanted, "label"):
        if name and name.strip().lower() in others:
            return name.strip().lower()
    if len(others) != 1:
        raise DataError(
            f"{path} needs a column of labels, named {wanted or 'label'!r} if there are several. "
            f"Columns found: {', '.join(columns)}."
        )
    return others[0]
