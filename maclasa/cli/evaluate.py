"""maclasa evaluate"""

import json
import shlex
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maclasa import options
from maclasa.cli import shared
from maclasa.data.atomic import write_atomically
from maclasa.data.rows import to_jsonl
from maclasa.errors import InputError
from maclasa.evaluation import page
from maclasa.evaluation.outputs import STANDARD_PROMPTS, Grid
from maclasa.types import MACHINE_WRITTEN

if TYPE_CHECKING:
    from maclasa.evaluation.sliders import Slider

_WRITING = {"prompt", "count", "sampler", "prior", "verify", "temperature", "save"}
# Of the arguments that not every task has a use for, those that each takes.
_TAKES = {
    "generation": {"file", "rows", "grid", *_WRITING},
    "aspects": {"aspect", *_WRITING},
    "taught": {"file", *_WRITING},
    "transfer": {"file", "rows", "outputs", "save"},
    "control": {"file", "rows", "save"},
    "ladder": {"file", "rows", "save"},
    "cause": {"file", "rows"},
    "axis": {"file", "rows"},
    "placing": {"file", "rows"},
}


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("evaluate", help="score the model, or a file, with outside judges")
    parser.add_argument(
        "file", nargs="?", type=Path, help="JSON Lines: the task's inputs, or a system's outputs"
    )
    parser.add_argument(
        "--task", type=str.lower, choices=_TAKES, default="generation", help="default: %(default)s"
    )
    parser.add_argument(
        "--rows", type=_slice, metavar="START:STOP:STEP", help="use only this slice of the file"
    )
    parser.add_argument(
        "--grid",
        action="store_true",
        help="of a file of new texts, use only the first -n for each prompt and pair",
    )
    parser.add_argument("--outputs", type=Path, help="a system's transfers, one a line")
    parser.add_argument(
        "--aspect",
        action="append",
        help="for the task aspects; repeatable (default: sentiment, topic and formality)",
    )
    parser.add_argument(
        "--prompt",
        action="append",
        help="use this prompt in place of the standard 15; repeat it for more, or pass '' for none",
    )
    parser.add_argument(
        "-n", "--count", type=int, default=2, help="texts for each prompt and pair (default: 2)"
    )
    parser.add_argument("--save", type=Path, help="write the generated texts to this new file")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument(
        "--fill", type=Path, metavar="PAGE", help="measure the blank rows of a page's tables"
    )
    shared.add_sampling(parser, seed=0)
    shared.add_model(parser)
    parser.set_defaults(run=partial(run, parser))


def run(parser: ArgumentParser, args: Namespace) -> None:
    if args.fill:
        _fill(parser, args)
        return
    check(parser, args)
    report = measure(args)

    from maclasa.evaluation.figures import as_table

    print(json.dumps(asdict(report)) if args.json else as_table(report.cells()))


def measure(args: Namespace) -> Any:
    prompts = [options.prompt(prompt) for prompt in args.prompt or STANDARD_PROMPTS]
    grid = Grid(prompts, options.count(args.count), options.seed(args.seed), shared.sampling(args))

    from maclasa.evaluation.tasks import TASKS, Setup
    from maclasa.models.devices import pick_device

    setup = Setup(
        load_model=partial(shared.load_model, args),
        load_slider=partial(_load_slider, args),
        save=partial(_save, args.save),
        device=pick_device(args.device),
        grid=grid,
        file=args.file,
        rows=args.rows or slice(None),
        on_grid=args.grid,
        outputs=args.outputs,
        aspects=args.aspect or [options.SENTIMENT, "topic", "formality"],
    )
    return TASKS[args.task](setup)


def check(parser: ArgumentParser, args: Namespace) -> None:
    """Refuse what would be ignored."""
    for name in sorted(set.union(*_TAKES.values()) - _TAKES[args.task]):
        if getattr(args, name) != parser.get_default(name):
            raise InputError(
                f"The task {args.task} takes no {name if name == 'file' else f'--{name}'}."
            )
    if args.task == "generation" and args.file:
        if args.save or args.checkpoint or (args.prompt and not args.grid):
            raise InputError(
                "--save, --prompt and --checkpoint apply to generating, not to a file."
            )
    elif args.task == "generation" and (args.grid or args.rows):
        raise InputError("--grid and --rows need a file.")
    if args.save:
        shared.check_new_file(args.save, "--save")


def _fill(parser: ArgumentParser, args: Namespace) -> None:
    if args != parser.parse_args([f"--fill={args.fill}"]):
        raise InputError("--fill takes no other argument: each row of the page has its own.")
    for row in page.table_rows(args.fill):
        if row.is_blank:
            check(parser, asked := parser.parse_args(row.options))
            shared.checkpoint_folder(asked)
            if absent := [
                file for file in (asked.file, asked.outputs) if file and not file.exists()
            ]:
                raise InputError(f"{args.fill}, line {row.line + 1}: there is no file {absent[0]}.")

    def cells(row: page.Options) -> Mapping[str, str]:
        print(f"maclasa evaluate {shlex.join(row)}", file=sys.stderr)
        return measure(parser.parse_args(row)).cells()

    print(f"Filled {args.fill} from {page.fill(args.fill, cells)} runs.")


def _load_slider(args: Namespace) -> "Slider":
    from maclasa.de_vae.model import DeVae

    folder = shared.checkpoint_folder(args)
    if not (folder / options.DE_VAE_FILE).exists():
        return shared.load_model(args)
    if args.precision != "fast":
        raise InputError("--precision does not apply to the paper's DE-VAE.")
    return DeVae(folder, args.device)


def _save(path: Path | None, records: Iterable[Mapping[str, Any]]) -> None:
    if path:
        write_atomically(path, to_jsonl({**record, **MACHINE_WRITTEN} for record in records))


def _slice(written: str) -> slice:
    ends = [int(end) if end else None for end in written.split(":")]
    if len(ends) not in (2, 3) or ends[2:] == [0]:
        raise ArgumentTypeError("write it as START:STOP or START:STOP:STEP, such as ::4")
    return slice(*ends)
