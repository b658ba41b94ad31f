"""maclasa publish"""

import sys
from argparse import Namespace
from pathlib import Path

from maclasa.cli import shared


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("publish", help="upload a checkpoint, and a Space pinned to it")
    parser.add_argument("repository", metavar="OWNER/NAME", help="the model's repository")
    space = parser.add_mutually_exclusive_group()
    space.add_argument("--space", metavar="OWNER/NAME", help="default: the model's name")
    space.add_argument("--no-space", action="store_true", help="upload only the checkpoint")
    parser.add_argument(
        "--hardware", help="for a new Space, such as zero-a10g (default: CPU Basic)"
    )
    parser.add_argument("--private", action="store_true", help="create both as private")
    parser.add_argument("--dry-run", action="store_true", help="list what would go; send nothing")
    shared.add_overwrite(parser)
    shared.add_checkpoint(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    from maclasa.checkpoint.store import read_checkpoint
    from maclasa.publishing.upload import publish

    checkpoint = read_checkpoint(shared.checkpoint_folder(args))
    settings = {
        name: getattr(args, name) for name in ("private", "hardware", "overwrite", "dry_run")
    }
    result = publish(checkpoint, args.repository, args.space or not args.no_space, **settings)
    print(result)
    if taught := checkpoint.manifest.taught:
        print(f"The checkpoint includes the examples of: {', '.join(taught)}.")
    if local := [
        b.name for b in checkpoint.manifest.architecture.backbones if Path(b.name).is_dir()
    ]:
        print(f"maclasa: only this machine has the backbone {local[0]}.", file=sys.stderr)
    if result.private and result.space_id:
        print("To read a private checkpoint, the Space needs a secret named HF_TOKEN. Add one.")
