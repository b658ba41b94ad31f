"""maclasa teach"""

from argparse import Namespace
from pathlib import Path

from maclasa import options
from maclasa.cli import shared
from maclasa.teaching.files import read_aspect


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("teach", help="add an aspect from a few examples, in seconds")
    parser.add_argument("file", type=Path, help=".csv, .tsv or .jsonl, with texts and their labels")
    parser.add_argument("--name", help="the aspect's name (default: the label column's)")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder for the result")
    shared.add_overwrite(parser)
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    column, given = read_aspect(args.file, args.name)
    name = options.new_aspect(args.name or column, shared.manifest(args).labels)
    examples = options.examples(given)
    shared.check_new_checkpoint(args.output, args.overwrite)
    model = shared.load_model(args)
    print(model.add_aspect(name, examples, warn=False))
    model.save_pretrained(args.output)
    print(f"Saved the checkpoint to {args.output}")
