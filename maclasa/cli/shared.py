"""Arguments that several commands take."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _SubParsersAction
from typing import TYPE_CHECKING, Any, TypeAlias

from maclasa import options
from maclasa.checkpoint.locate import locate
from maclasa.checkpoint.manifest import MANIFEST_NAME, read_manifest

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


def add_sampling(parser: ArgumentParser, seed: int | None = None) -> None:
    parser.add_argument("--seed", type=int, default=seed, help="repeats an earlier result")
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
    if args.seed is not None:
        options.seed(args.seed)
    return {name: getattr(args, name) for name in ("sampler", "prior", "verify", "temperature")}
