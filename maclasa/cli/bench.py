"""maclasa bench"""

import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from importlib.util import find_spec
from typing import TYPE_CHECKING

from maclasa import options
from maclasa.cli import shared
from maclasa.errors import InputError

if TYPE_CHECKING:
    from maclasa.bench.timing import Timing

_PARTS = ("cli", "http", "browser", "crowd", "python", "peers")  # The large ones come last.
_NEEDS = {"browser": "playwright", "peers": "ctranslate2"}


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("bench", help="time every feature, and the peers")
    parser.add_argument(
        "--only", action="append", type=str.lower, choices=_PARTS, help="repeatable (default: all)"
    )
    parser.add_argument(
        "--rows", type=int, default=2000, help="of the larger data set (default: 2000)"
    )
    parser.add_argument(
        "--seconds", type=int, default=300, help="that the crowd stays (default: 300)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    options.whole_number(args.rows, "--rows", 200, 1_000_000)
    options.whole_number(args.seconds, "--seconds", 5, 100_000)
    parts = [part for part in _PARTS if part in (args.only or _PARTS)]
    for part in parts:
        if part in _NEEDS and not find_spec(_NEEDS[part]):
            raise InputError(f"Timing the {part} needs {_NEEDS[part]}: pip install '.[bench]'.")
    if not args.json:
        print("| Part | Work | Seconds | |\n|---|---|---|---|")
    for part in parts:
        for timing in _time(part, args):
            row = f"| {part} | {timing.work} | {timing.seconds:.3f} | {timing.remark} |"
            print(json.dumps({"part": part} | asdict(timing)) if args.json else row, flush=True)


def _time(part: str, args: Namespace) -> Iterator["Timing"]:
    passed = ["--checkpoint", str(shared.checkpoint_folder(args)), "--precision", args.precision]
    passed += ["--device", args.device] if args.device else []
    if part == "python":
        from maclasa.bench.python import time_python

        return time_python(shared.load_model(args))
    if part == "peers":
        from maclasa.bench.peers import time_peers

        return time_peers(shared.load_model(args))

    from maclasa.bench import commands, crowd, server

    return {
        "cli": commands.time_commands(passed, args.rows),
        "http": server.time_http(passed),
        "browser": server.time_browser(passed),
        "crowd": crowd.time_crowd(passed, args.seconds),
    }[part]
