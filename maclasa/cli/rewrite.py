"""maclasa rewrite"""

import json
import os
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from maclasa import options
from maclasa.bulk.job import Shard
from maclasa.bulk.rewrite import ADDED, survey, write_rewrites
from maclasa.cli import shared
from maclasa.data.tables import KINDS, file_kind
from maclasa.errors import InputError
from maclasa.types import MACHINE_WRITTEN, finish


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("rewrite", help="move a text, or a file's, to other sentiment")
    parser.add_argument(
        "text", help="a text; - for standard input; or a .csv, .tsv, .jsonl or .txt file of texts"
    )
    parser.add_argument(
        "--level", type=int, help="from 1, scathing, to 20, glowing (default: print all levels)"
    )
    parser.add_argument(
        "--keep", action="append", metavar="WORDS", help="a word or phrase that stays; repeatable"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--column", default="text", help="holds a file's texts (default: text)")
    shared.add_bulk(parser, required=False)
    shared.add_seed(parser)
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    # Bad input is refused before the backbones are downloaded or loaded.
    keep, seed = options.keep(args.keep), shared.seed(args)
    level = None if args.level is None else options.level(args.level)
    if args.output or _names_a_file(args.text):
        _rewrite_file(args, level, keep, seed or 0)
    elif Shard.parse(args.shard) != Shard():
        raise InputError("--shard applies to a file, not to one text.")
    else:
        text = options.passage(_standard_input() if args.text == "-" else args.text)
        _rewrite_text(args, text, level, keep, seed)


def _names_a_file(text: str) -> bool:
    """A mistyped name must be refused, not rewritten."""
    return file_kind(Path(text)) in KINDS and (" " not in text or os.path.isfile(text))  # noqa: PTH113


def _rewrite_file(args: Namespace, level: int | None, keep: list[str], seed: int) -> None:
    path = Path(args.text)
    if level is None or args.output is None:
        raise InputError(f"To rewrite {path}, give a --level and an --output file.")
    table, shard = survey(path, args.column, keep), Shard.parse(args.shard)
    if args.output.exists() and args.output.samefile(path):
        raise InputError("The output must be another file than the input.")
    settings = {"input": table.digest, "column": table.column, "level": level, "keep": keep}
    job = shared.bulk_job(args, [*table.columns, *ADDED], settings | {"seed": seed})
    write_rewrites(shared.load_model(args), table, job, shard, level, keep, seed)
    noted = sum(bool(record[ADDED[1]]) for record in job.format.read_back(args.output))
    print(f"Saved {job.rows:,} rows to {args.output}")
    if noted:
        print(f"maclasa: {noted:,} rows have no rewrite; {ADDED[1]} says why.", file=sys.stderr)


def _rewrite_text(
    args: Namespace, text: str, level: int | None, keep: list[str], seed: int | None
) -> None:
    model = shared.load_model(args)
    if level is None:
        ladder = model.ladder(text, keep, seed)
        note, result = ladder.note, asdict(ladder)
        shown = "\n".join(
            f"{step.level:2}{'*' if step.level == ladder.source_level else ' '} "
            + "\n    ".join(step.text.splitlines())
            for step in ladder.levels
        )
    else:
        shown, note = finish(model.rewrite_steps(text, level, keep, seed))
        result = {"level": level, "text": shown}
    if args.json:
        print(json.dumps(result | {"note": note} | MACHINE_WRITTEN))
    else:
        print(shown, end="" if shown.endswith("\n") else "\n")
    if note:
        print(f"maclasa: {note}", file=sys.stderr)


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("Standard input is not UTF-8 text.") from error
