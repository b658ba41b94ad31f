"""maclasa evaluate"""

import json
import os
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from maclasa import options
from maclasa.cli import shared
from maclasa.data.atomic import write_atomically
from maclasa.data.rows import to_jsonl
from maclasa.errors import InputError
from maclasa.evaluation import outputs


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("evaluate", help="score the model, or a file, with outside judges")
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        help="JSON Lines with text, sentiment, topic and optionally prompt (default: generate)",
    )
    parser.add_argument(
        "--prompt",
        action="append",
        help="use this prompt in place of the standard 15; repeat it for more, or pass '' for none",
    )
    parser.add_argument(
        "-n", "--count", type=int, default=2, help="texts for each prompt and pair (default: 2)"
    )
    parser.add_argument("--save", type=Path, help="write the generated texts to this new file")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    shared.add_sampling(parser, seed=0)
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    if args.file and (args.save or args.prompt or args.checkpoint):
        raise InputError("--save, --prompt and --checkpoint apply to generating, not to a file.")
    if args.save and args.save.exists():
        raise InputError(f"{args.save} exists already. Choose another name for --save.")
    if args.save and not os.access(args.save.parent, os.W_OK):
        raise InputError(f"Cannot save in {args.save.parent}: it is missing or read-only.")
    if args.file:
        texts = outputs.read_outputs(args.file)
    else:
        prompts = [options.prompt(prompt) for prompt in args.prompt or outputs.STANDARD_PROMPTS]
        count, settings = options.count(args.count), shared.sampling(args)
        model = shared.load_model(args)
        texts = outputs.generate_outputs(model, prompts, count, args.seed, settings)
        if args.save:
            write_atomically(args.save, to_jsonl(asdict(text) for text in texts))

    from maclasa.evaluation.judges import judge
    from maclasa.evaluation.report import summarise
    from maclasa.models.devices import pick_device

    report = summarise(texts, judge([output.text for output in texts], pick_device(args.device)))
    print(json.dumps(asdict(report)) if args.json else report.as_markdown())
