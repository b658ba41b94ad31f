"""maclasa train"""

import logging
import os
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from maclasa import options
from maclasa.cli import shared
from maclasa.de_vae.recipe import DeVaeRecipe
from maclasa.errors import InputError
from maclasa.training.recipe import Recipe
from maclasa.training.recipe_file import check_recipe, read_keys

if TYPE_CHECKING:
    import torch

_MAX_STEPS = 10_000_000


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("train", help="train a checkpoint; run it again to resume")
    parser.add_argument(
        "source", type=Path, help="labelled texts in .csv, .tsv or .jsonl, or a recipe in .toml"
    )
    parser.add_argument("--column", help="holds a table's texts (default: text)")
    parser.add_argument(
        "--label",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a table's column of labels; repeatable (default: each that looks like one)",
    )
    parser.add_argument(
        "--steps", type=int, help="each long stage's steps on a table (default: 2 passes)"
    )
    parser.add_argument(
        "--data", type=Path, default=Path("data"), help="a recipe's {data} (default: data)"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="replace a key of the recipe, such as losses.discrepancy=0; repeatable",
    )
    parser.add_argument("--work", type=Path, help="keeps each stage (default: runs/<source name>)")
    parser.add_argument(
        "-o", "--output", type=Path, help="a folder for the result (default: <work>/checkpoint)"
    )
    shared.add_overwrite(parser)
    parser.add_argument(
        "--from",
        dest="start",
        choices=("encoder", "classifiers", "writer", "flow", "editor", "atlas"),
        help="start from --checkpoint, and train this part and those that depend on it "
        "(default for a table: classifiers)",
    )
    shared.add_checkpoint(parser)
    shared.add_device(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    is_first = os.environ.get("RANK", "0") == "0"  # Launchers set it.
    logging.getLogger("maclasa").setLevel(logging.INFO if is_first else logging.ERROR)
    is_table = args.source.suffix.lower() != ".toml"
    recipe = _table_recipe(args) if is_table else _recipe(args)
    work = args.work or Path("runs") / args.source.stem
    output = args.output or work / "checkpoint"
    # Only a plain recipe's work folder is kept up to date, as its stages are.
    if args.output or is_table or args.set:
        shared.check_new_checkpoint(output, args.overwrite)

    import torch
    from tqdm.contrib.logging import logging_redirect_tqdm

    from maclasa.training import cluster

    # Denormal gradients slow a CPU tenfold. Torch's threads inherit this only if it comes first.
    torch.set_flush_denormal(True)
    try:
        with cluster.joined(args.device) as device, logging_redirect_tqdm():
            save = _train(args, recipe, work, device)
            if cluster.is_first():
                save(output)
                print(f"Saved the checkpoint to {output}")
    finally:
        torch.set_flush_denormal(False)


def _train(
    args: Namespace, recipe: Recipe | DeVaeRecipe, work: Path, device: "torch.device"
) -> Callable[[Path], None]:
    """Returns what saves the result in a folder."""
    from maclasa.checkpoint.store import read_checkpoint, write_checkpoint
    from maclasa.de_vae.model import save_de_vae
    from maclasa.de_vae.training import train_de_vae
    from maclasa.training.pipeline import Pipeline
    from maclasa.training.reuse import inherit

    if isinstance(recipe, DeVaeRecipe):
        return partial(save_de_vae, recipe.architecture, train_de_vae(recipe, work, device))
    base = args.start and inherit(
        read_checkpoint(shared.checkpoint_folder(args)), args.start, recipe
    )
    return partial(write_checkpoint, Pipeline(recipe, work, device, base).run())


def _recipe(args: Namespace) -> Recipe | DeVaeRecipe:
    if args.label or args.steps is not None or args.column:
        raise InputError("--column, --label and --steps apply to a table. For a recipe, use --set.")
    if (args.checkpoint or args.revision) and not args.start:
        raise InputError("--checkpoint needs --from, which says how much of it to keep.")
    keys = read_keys(args.source, args.set)
    if "model" not in keys:
        return check_recipe(Recipe, keys, args.source, args.data)
    if args.start:
        raise InputError("--from does not apply to the paper's DE-VAE.")
    return check_recipe(DeVaeRecipe, keys, args.source, args.data)


def _table_recipe(args: Namespace) -> Recipe:
    from maclasa.training.table_recipe import table_recipe

    if args.set:
        raise InputError("--set applies to a recipe, not to a table.")
    args.start = args.start or "classifiers"
    if args.start not in ("encoder", "classifiers"):
        raise InputError("A table trains --from classifiers or --from encoder.")
    if args.steps is not None:
        options.whole_number(args.steps, "--steps", 0, _MAX_STEPS)
    shape = shared.manifest(args).architecture
    if args.start == "encoder":  # The slider fits only the old encoder, and needs its own corpora.
        shape = shape.model_copy(update={"slider": None})
    return table_recipe(args.source, args.column or "text", args.label, shape, args.steps)
