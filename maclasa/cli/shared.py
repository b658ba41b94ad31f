"""Arguments that several commands take."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _SubParsersAction
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from maclasa import __version__, options
from maclasa.bulk.job import Job, Shard
from maclasa.checkpoint.locate import VARIABLE, locate
from maclasa.checkpoint.manifest import MANIFEST_NAME, Manifest, read_manifest
from maclasa.errors import InputError

if TYPE_CHECKING:
    from maclasa.model import MacLaSa

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: CUDA if there is one)")


def add_checkpoint(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--checkpoint",
        help=f"a folder, a Hub id, or ID@REVISION (default: ${VARIABLE}, or the shipped one)",
    )
    parser.add_argument("--revision", help="a branch, tag or commit of the Hub id")


def add_model(parser: ArgumentParser) -> None:
    add_checkpoint(parser)
    add_device(parser)
    parser.add_argument(
        "--precision",
        type=str.lower,
        choices=options.PRECISIONS,
        default="fast",
        help="float32 turns off the 8-bit and bfloat16 weights (default: fast)",
    )


def checkpoint_folder(args: Namespace) -> Path:
    """Found once, so that a command sees one commit of a Hub id."""
    if "folder" not in args:
        args.folder = locate(args.checkpoint or os.environ.get(VARIABLE) or None, args.revision)
    return args.folder


def manifest(args: Namespace) -> Manifest:
    """Enough to check a request before torch and the backbones load."""
    return read_manifest(checkpoint_folder(args) / MANIFEST_NAME)


def load_model(args: Namespace) -> "MacLaSa":
    folder = checkpoint_folder(args)

    from maclasa.model import MacLaSa

    return MacLaSa.from_pretrained(folder, device=args.device, precision=args.precision)


def add_overwrite(parser: ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")


def add_bulk(parser: ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=required, help="a new .csv, .tsv or .jsonl file"
    )
    parser.add_argument("--shard", default="1/1", metavar="I/N", help="write only part I of N")
    add_overwrite(parser)


def origin(args: Namespace) -> dict[str, str]:
    """What wrote a file."""
    return {
        "maclasa": __version__,
        "checkpoint": manifest(args).digest,
        "precision": args.precision,
    }


def bulk_job(args: Namespace, columns: Sequence[str], settings: Mapping[str, Any]) -> Job:
    recorded = {**origin(args), "shard": str(Shard.parse(args.shard)), **settings}
    return Job(args.output, columns, recorded, args.overwrite)


def add_seed(parser: ArgumentParser, default: int | None = None) -> None:
    parser.add_argument("--seed", type=int, default=default, help="repeats an earlier result")


def seed(args: Namespace) -> int | None:
    return None if args.seed is None else options.seed(args.seed)


def add_sampling(
    parser: ArgumentParser, seed: int | None = None, temperature: float = options.TEMPERATURE
) -> None:
    add_seed(parser, seed)
    parser.add_argument("--sampler", type=str.lower, choices=options.SAMPLERS, default="ode")
    parser.add_argument(
        "--prior",
        type=str.lower,
        choices=options.PRIORS,
        help="default: conditional, or mixture for the random sampler",
    )
    parser.add_argument(
        "--verify",
        action=BooleanOptionalAction,
        default=True,
        help="check the drafts and redraw misses (default: on)",
    )
    parser.add_argument(
        "--temperature", type=float, default=temperature, help="default: %(default)s"
    )


def sampling(args: Namespace) -> dict[str, Any]:
    """The sampling options for `generate`, checked now because loading the model takes time."""
    options.temperature(args.temperature)
    seed(args)
    return {name: getattr(args, name) for name in ("sampler", "prior", "verify", "temperature")}


def check_new_file(path: Path, option: str) -> None:
    """Refuse, before slow work, a file that exists or that cannot be made."""
    if path.exists():
        raise InputError(f"{path} exists already. Choose another name with {option}.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot save in {path.parent}: it is missing or read-only.")


def check_new_checkpoint(folder: Path, overwrite: bool) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file, and --output names a folder.")
    base = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (base.is_dir() and os.access(base, os.W_OK)):
        raise InputError(f"Cannot save in {base}: it is a file or read-only.")
    held = any((folder / name).exists() for name in (MANIFEST_NAME, options.DE_VAE_FILE))
    if held and not overwrite:
        raise InputError(f"{folder} holds a checkpoint already. Pass --overwrite to replace it.")
