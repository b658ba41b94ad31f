"""maclasa dataset"""

from argparse import Namespace
from pathlib import Path

from maclasa import options
from maclasa.bulk.dataset import Plan, check_plan, check_shards, write_dataset
from maclasa.bulk.job import Shard
from maclasa.cli import shared
from maclasa.errors import InputError

MAX_ROWS = 10_000_000
_TEMPERATURE = 0.9  # Variety matters more in a data set.


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("dataset", help="write a balanced, labelled data set; resumable")
    parser.add_argument(
        "--set",
        action="append",
        required=True,
        metavar="ASPECT[=LABELS]",
        help="topic for all its labels, or topic=sports,world for some; repeat it for each aspect",
    )
    parser.add_argument(
        "-n", "--rows", type=int, default=1000, help="in all shards together (default: 1000)"
    )
    parser.add_argument("--prompt", default="", help="opening words")
    parser.add_argument(
        "--merge",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="take rows from these finished shards, and replace any duplicates among them",
    )
    shared.add_bulk(parser, required=True)
    shared.add_sampling(parser, seed=0, temperature=_TEMPERATURE)
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    plan = Plan(
        labels=_labels(args.set, shared.manifest(args).labels),
        rows=options.whole_number(args.rows, "--rows", 1, MAX_ROWS),
        shard=Shard.parse(args.shard),
        seed=options.seed(args.seed),
        prompt=options.prompt(args.prompt),
        sampling=shared.sampling(args),
    )
    check_plan(plan)
    settings = {"labels": plan.labels, "rows": plan.rows, "prompt": plan.prompt, **plan.sampling}
    check_shards(settings | shared.origin(args), args.merge)
    merged = [file.name for file in args.merge]
    job = shared.bulk_job(args, plan.columns, settings | {"seed": plan.seed, "merged": merged})
    write_dataset(shared.load_model(args), plan, job, args.merge)
    print(f"Saved {job.rows:,} machine-written rows to {args.output}")


def _labels(settings: list[str], aspects: dict[str, list[str]]) -> dict[str, list[str]]:
    chosen = {}
    for setting in settings:
        name, equals, listed = setting.partition("=")
        aspect = options.one_of(name, aspects, "aspect")
        if aspect in chosen:
            raise InputError(f"--set names the aspect {aspect!r} twice.")
        valid = aspects[aspect]
        given = [listed] if listed.lower() in map(str.lower, valid) else listed.split(",")
        wanted = {options.one_of(label, valid, aspect) for label in given} if equals else valid
        chosen[aspect] = [label for label in valid if label in wanted]
    return chosen
