"""maclasa rewrite"""

import json
import sys
import warnings
from argparse import Namespace
from dataclasses import asdict

from maclasa import options
from maclasa.cli import shared
from maclasa.errors import InputError, UnchangedWarning


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("rewrite", help="move a text to other levels of sentiment")
    parser.add_argument("text", help="a sentence or paragraphs; - reads standard input")
    parser.add_argument(
        "--level", type=int, help="from 1, scathing, to 20, glowing (default: print all levels)"
    )
    parser.add_argument(
        "--keep", action="append", metavar="WORDS", help="a word or phrase that stays; repeatable"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    shared.add_seed(parser)
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    # Bad input is refused before the backbones are downloaded or loaded.
    text = options.passage(_standard_input() if args.text == "-" else args.text)
    keep, seed = options.keep(args.keep), shared.seed(args)
    level = None if args.level is None else options.level(args.level)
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
        with warnings.catch_warnings(
            record=True, action="always", category=UnchangedWarning
        ) as raised:
            shown = model.rewrite(text, level, keep, seed)
        note = next((str(w.message) for w in raised if w.category is UnchangedWarning), None)
        result = {"level": level, "text": shown}
    if args.json:
        print(json.dumps(result | {"note": note}))
    else:
        print(shown, end="" if shown.endswith("\n") else "\n")
    if note:
        print(f"maclasa: {note}", file=sys.stderr)


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("Standard input is not UTF-8 text.") from error
