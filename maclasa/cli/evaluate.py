"""maclasa evaluate"""

import json
from argparse import Namespace
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from maclasa import options
from maclasa.cli import shared
from maclasa.data.atomic import write_atomically
from maclasa.data.rows import to_jsonl
from maclasa.errors import InputError
from maclasa.evaluation import outputs

_TASKS = ("generation", "aspects", "taught", "transfer", "ladder", "cause", "axis", "placing")


def add_command(commands: shared.Commands) -> None:
    parser = commands.add_parser("evaluate", help="score the model, or a file, with outside judges")
    parser.add_argument(
        "file", nargs="?", type=Path, help="JSON Lines: the task's inputs, or a system's outputs"
    )
    parser.add_argument(
        "--task", type=str.lower, choices=_TASKS, default="generation", help="default: %(default)s"
    )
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
    shared.add_sampling(parser, seed=0)
    shared.add_model(parser)
    parser.set_defaults(run=run)


def run(args: Namespace) -> None:
    if args.save and args.task in ("cause", "axis", "placing"):
        raise InputError(f"The task {args.task} writes no texts to --save.")
    if args.save:
        shared.check_new_file(args.save, "--save")
    report = _generation(args) if args.task == "generation" else _other_task(args)
    print(json.dumps(asdict(report)) if args.json else report.as_markdown())


def _generation(args: Namespace) -> Any:
    if args.file and (args.save or args.prompt or args.checkpoint):
        raise InputError("--save, --prompt and --checkpoint apply to generating, not to a file.")
    if args.file:
        texts = outputs.read_outputs(args.file)
    else:
        prompts, count, settings = _grid(args)
        model = shared.load_model(args)
        grid = outputs.write_grid(
            model, ["sentiment", "topic"], prompts, count, args.seed, settings
        )
        texts = [outputs.Output(text, prompt, **asked) for text, prompt, asked in grid]
        _save(args.save, (asdict(text) for text in texts))

    from maclasa.evaluation.judges import judge
    from maclasa.evaluation.report import summarise
    from maclasa.models.devices import pick_device

    return summarise(texts, judge([output.text for output in texts], pick_device(args.device)))


def _other_task(args: Namespace) -> Any:
    if args.prompt and args.task not in ("aspects", "taught"):
        raise InputError("--prompt applies only to the tasks that write new texts.")
    if args.file and args.task == "aspects":
        raise InputError("The task aspects takes no file.")
    if not args.file and args.task in ("transfer", "axis", "placing"):
        raise InputError(f"The task {args.task} needs a file of labelled texts.")
    seed = options.seed(args.seed)
    prompts, count, settings = _grid(args)

    from maclasa.evaluation import aspects, ladders, tasks
    from maclasa.models.devices import pick_device

    load, save = partial(shared.load_model, args), partial(_save, args.save)
    write = partial(outputs.write_grid, prompts=prompts, n=count, seed=seed, settings=settings)
    bench = tasks.Bench(load, pick_device(args.device), seed, save, write)
    if args.task == "aspects":
        return tasks.aspects_task(bench, args.aspect or ["sentiment", "topic", "formality"])
    default = aspects.TAUGHT_FILE if args.task == "taught" else ladders.SENTENCES_FILE
    return getattr(tasks, f"{args.task}_task")(bench, args.file or default)


def _grid(args: Namespace) -> tuple[list[str], int, dict[str, Any]]:
    prompts = [options.prompt(prompt) for prompt in args.prompt or outputs.STANDARD_PROMPTS]
    return prompts, options.count(args.count), shared.sampling(args)


def _save(path: Path | None, records: Iterable[Mapping[str, Any]]) -> None:
    if path:
        write_atomically(path, to_jsonl(records))
