"""Each feature as a command, start-up included."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from maclasa.bench.inputs import examples, passage, texts
from maclasa.bench.timing import Timing, peak, watching_memory
from maclasa.errors import MacLaSaError
from maclasa.teaching.files import aspect_file

COMMAND = (sys.executable, "-m", "maclasa")
_PAIR = ("--set", "sentiment=negative", "--set", "topic=sports")


def time_commands(model_options: Sequence[str], rows: int) -> Iterator[Timing]:
    """Bulk work is timed at `rows` and at a tenth of it. Rewriting takes a twentieth as many."""
    yield _run("--help", ["--help"])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def file_of(count: int) -> Path:
            (path := folder / f"{count}.txt").write_text("\n".join(texts(count)))
            return path

        (lesson := folder / "lesson.jsonl").write_bytes(aspect_file("half", examples(16)))
        cases: dict[str, list[object]] = {
            "generate 1 text": ["generate", *_PAIR, "-n", 1],
            "generate 16 texts": ["generate", *_PAIR, "-n", 16],
            "ladder of 1 sentence": ["rewrite", passage(1)],
            "rewrite 1 sentence": ["rewrite", passage(1), "--level", 2],
            "map 100 texts": ["map", file_of(100)],
            "teach 16 examples": ["teach", lesson, "-o", folder / "taught"],
        }
        for count in (rows // 10, rows):
            sets, output = ("--set", "sentiment", "--set", "topic"), folder / f"{count}.csv"
            cases[f"dataset of {count:,} rows"] = ["dataset", *sets, "-n", count, "-o", output]
        for count in (rows // 200, rows // 20):
            level = "--level", 2, "-o", folder / f"{count}.jsonl"
            cases[f"rewrite {count:,} rows"] = ["rewrite", file_of(count), *level]
        for work, arguments in cases.items():
            yield _run(work, [*arguments, *model_options])


def _run(work: str, arguments: Sequence[object]) -> Timing:
    start = time.perf_counter()
    command = [*COMMAND, *map(str, arguments)]
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    with watching_memory(process.pid) as memory:
        _, errors = process.communicate()
    if process.returncode:
        raise MacLaSaError(f"Timing {work} failed: {errors.strip().splitlines()[-1:]}")
    return Timing(work, time.perf_counter() - start, peak(memory))
