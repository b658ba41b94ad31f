"""The `maclasa` command. Each module adds one subcommand, and imports torch only to run it."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Sequence

from maclasa import __version__
from maclasa.cli import (
    bench,
    dataset,
    evaluate,
    generate,
    map,
    publish,
    rewrite,
    serve,
    teach,
    train,
)
from maclasa.errors import MacLaSaError, one_line

_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # At the default, collecting takes a fifth of start-up.


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="maclasa", description="Steer text through a latent space."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (generate, rewrite, map, dataset, teach, train, evaluate, serve, publish, bench):
        module.add_command(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    # These libraries log each retry and each unused tensor; a failure is reported once, below.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    logging.basicConfig(format="%(message)s")
    try:
        args.run(args)
    except MacLaSaError as error:
        print(f"maclasa: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("MACLASA_DEBUG"):
            raise
        cause = f"{type(error).__name__}: {one_line(error)}"
        print(f"maclasa: {cause} (set MACLASA_DEBUG=1 for a traceback)", file=sys.stderr)
        return 1
    return 0
