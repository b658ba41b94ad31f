"""Arguments that several commands take."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _SubParsersAction
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from maclasa import options
from maclasa.checkpoint.locate import locate
from maclasa.checkpoint.manifest import MANIFEST_NAME, read_manifest
from maclasa.errors import InputError

if TYPE_CHECKING:
    from maclasa.model import MacLaSa

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: CUDA if there is one)")


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--checkpoint", help="a folder or a Hub id (default: the shipped one)")
    parser.add_argument("--revision", help="a branch, tag or commit of the Hub id")
    add_device(parser)


def load_model(args: Namespace, attributes: dict[str, str] | None = None) -> "MacLaSa":
    """Attributes that the checkpoint lacks are refused before torch and the backbones load."""
    folder = locate(args.checkpoint, args.revision)
    if attributes:
        options.attributes(attributes, read_manifest(folder / MANIFEST_NAME).aspects)

    from maclasa.model import MacLaSa

    return MacLaSa.from_pretrained(folder, device=args.device)


def add_seed(parser: ArgumentParser, default: int | None = None) -> None:
    parser.add_argument("--seed", type=int, default=default, help="repeats an earlier result")


def seed(args: Namespace) -> int | None:
    return None if args.seed is None else options.seed(args.seed)


def add_sampling(parser: ArgumentParser, seed: int | None = None) -> None:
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
        help="keep the best of several drafts (default: on)",
    )
    parser.add_argument(
        "--temperature", type=float, default=options.TEMPERATURE, help="default: %(default)s"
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
