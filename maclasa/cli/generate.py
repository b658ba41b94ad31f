"""maclasa generate"""

import json
import sys
from argparse import Namespace
from dataclasses import asdict

from maclasa import options
from maclasa.cli import shared
from maclasa.errors import InputError
from maclasa.types import MACHINE_WRITTEN


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("generate", help="write texts with chosen attributes")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="ASPECT=LABEL",
        help="such as sentiment=negative or topic=sports; repeat it for each aspect",
    )
    parser.add_argument("--level", type=int, help="sentiment from 1 to 20, in place of a label")
    parser.add_argument("--prompt", default="", help="opening words")
    parser.add_argument("-n", "--count", type=int, default=4, help="default: %(default)s")
    parser.add_argument("--json", action="store_true", help="print JSON Lines, with the scores")
    shared.add_sampling(parser)
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    # Bad input is refused before the backbones are downloaded or loaded.
    prompt, count = options.prompt(args.prompt), options.count(args.count)
    settings, attributes = shared.sampling(args), _attributes(args.set)
    level = options.level_beside(args.level, attributes)
    options.attributes(attributes, shared.manifest(args).labels)
    model = shared.load_model(args)
    samples = model.generate(attributes, prompt, count, args.seed, level=level, **settings)
    for sample in samples:
        print(json.dumps(asdict(sample) | MACHINE_WRITTEN) if args.json else sample.text)
    if misses := sum(not sample.matches for sample in samples):
        print(f"maclasa: {misses} of {count} texts miss a requested attribute.", file=sys.stderr)


def _attributes(settings: list[str]) -> dict[str, str]:
    attributes = {}
    for setting in settings:
        aspect, equals, label = setting.lower().partition("=")
        if not equals:
            raise InputError(f"--set takes ASPECT=LABEL, such as topic=sports, not {setting!r}.")
        if aspect in attributes:
            raise InputError(f"--set names the aspect {aspect!r} twice.")
        attributes[aspect] = label
    return attributes
