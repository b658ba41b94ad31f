"""maclasa serve"""

from argparse import Namespace

from maclasa.cli import shared


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("serve", help="start the web app")
    parser.add_argument("--host", help="default: GRADIO_SERVER_NAME, or 127.0.0.1")
    parser.add_argument("--port", type=int, help="default: GRADIO_SERVER_PORT, or 7860")
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    shared.manifest(args)  # A checkpoint that cannot be had is refused at once.

    import spaces  # noqa: F401  ZeroGPU needs it imported before torch.

    from maclasa.ui.app import launch

    launch(shared.load_model(args), args.host, args.port).block_thread()
