"""maclasa train"""

import logging
from argparse import Namespace
from pathlib import Path

from maclasa.checkpoint.locate import locate
from maclasa.cli import shared
from maclasa.errors import InputError


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("train", help="train a checkpoint; run it again to resume")
    parser.add_argument("recipe", type=Path, help="a TOML file, such as recipes/shipped.toml")
    parser.add_argument(
        "--data", type=Path, default=Path("data"), help="the recipe's {data} (default: data)"
    )
    parser.add_argument("--work", type=Path, help="keeps each stage (default: runs/<recipe name>)")
    parser.add_argument("--output", type=Path, help="for the result (default: <work>/checkpoint)")
    parser.add_argument(
        "--from",
        dest="start",
        choices=("flow", "editor", "atlas"),
        help="train from this part on, and take the earlier parts from --checkpoint",
    )
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    from maclasa.training.recipe import read_recipe

    recipe = read_recipe(args.recipe, args.data)
    if (args.checkpoint or args.revision) and not args.start:
        raise InputError("--checkpoint needs --from, which says how much of it to keep.")

    import torch
    from tqdm.contrib.logging import logging_redirect_tqdm

    from maclasa.checkpoint.store import read_checkpoint, write_checkpoint
    from maclasa.models.devices import pick_device
    from maclasa.training.pipeline import Pipeline
    from maclasa.training.reuse import parts_before

    kept = {}
    if args.start:
        base = read_checkpoint(locate(args.checkpoint, args.revision))
        kept = parts_before(args.start, base, recipe)
    work = args.work or Path("runs") / args.recipe.stem
    output = args.output or work / "checkpoint"
    logging.getLogger("maclasa").setLevel(logging.INFO)
    # Denormal gradients slow a CPU tenfold. Torch's threads inherit this only if it comes first.
    torch.set_flush_denormal(True)
    try:
        with logging_redirect_tqdm():
            write_checkpoint(Pipeline(recipe, work, pick_device(args.device), kept).run(), output)
    finally:
        torch.set_flush_denormal(False)
    print(f"Saved the checkpoint to {output}")
