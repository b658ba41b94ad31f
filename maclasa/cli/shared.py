"""Arguments that several commands take."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _SubParsersAction
from typing import TYPE_CHECKING, Any, TypeAlias

from maclasa import options

if TYPE_CHECKING:
    from maclasa.model import MacLaSa

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: CUDA if there is one)")


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--checkpoint", help="a folder or a Hub id (default: the shipped one)")
    parser.add_argument("--revision", help="a branch, tag or commit of the Hub id")
    add_device(parser)


def load_model(args: Namespace) -> "MacLaSa":
    from maclasa.model import MacLaSa

    return MacLaSa.from_pretrained(args.checkpoint, revision=args.revision, device=args.device)


def add_sampling(parser: ArgumentParser) -> None:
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
