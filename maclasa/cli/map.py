"""maclasa map"""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from maclasa import options
from maclasa.cli import shared
from maclasa.data.atomic import write_atomically
from maclasa.data.rows import Row
from maclasa.data.tables import read_small_table
from maclasa.ui.map_page import map_page

_MAX_LABELS = 8  # As many as there are colours.


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("map", help="draw your own texts as one self-contained HTML map")
    parser.add_argument("file", type=Path, help=".txt with a text a line, or .csv, .tsv or .jsonl")
    parser.add_argument("--column", default="text", help="holds the texts (default: text)")
    parser.add_argument("-o", "--output", type=Path, help="a new file (default: <FILE>.html)")
    shared.add_seed(parser, 0)
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    rows = read_small_table(args.file, args.column, options.MAX_MAP_TEXTS)
    texts = options.map_texts([_text(row, args.column) for row in rows])
    output = args.output or args.file.with_suffix(".html")
    shared.check_new_file(output, "--output")
    seed = options.seed(args.seed)

    drawn = shared.load_model(args).map(texts, seed)
    drawn = replace(drawn, labels=drawn.labels | _label_columns(rows, args.column))
    write_atomically(output, map_page(drawn, args.file.name).encode())
    print(f"Saved the map of {len(texts):,} texts to {output}")


def _text(row: Row, column: str) -> str:
    with row.naming_place():
        return options.passage(row.string(column))


def _label_columns(rows: list[Row], text_column: str) -> dict[str, list[str | None]]:
    """The file's columns that have few enough values to colour by."""
    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row.fields):
        values = [_label(row, name) for row in rows]
        if name != text_column.lower() and 2 <= len(set(values) - {None}) <= _MAX_LABELS:
            columns[f"{name} (from the file)"] = values
    return columns


def _label(row: Row, name: str) -> str | None:
    """None for a blank, a list or an object."""
    return row.label(name).lower() if isinstance(row.get(name), str | int | float) else None
