"""Each feature through the Python API."""

from collections.abc import Callable, Iterator

from maclasa.bench.inputs import examples, pair, passage, texts
from maclasa.bench.timing import Timing, peak, timed, watching_memory
from maclasa.model import MacLaSa


def time_python(model: MacLaSa) -> Iterator[Timing]:
    many = 1000 if model.device.type == "cuda" else 200
    cases: dict[str, tuple[Callable[[int], object], int]] = {
        "generate 1 text": (lambda i: model.generate(pair(i), seed=i), 8),
        "generate 16 texts": (lambda i: model.generate(pair(i), n=16, seed=i), 4),
        f"generate {many} texts": (lambda i: model.generate(pair(i), n=many, seed=i), 1),
        "ladder of 1 sentence": (lambda i: model.ladder(passage(1, i), seed=i), 9),
        "ladder of 10 sentences": (lambda i: model.ladder(passage(10), seed=i), 1),
        "rewrite 1 sentence": (lambda i: model.rewrite(passage(1, i), 2, seed=i), 9),
        "rewrite 10 sentences": (lambda i: model.rewrite(passage(10), 2, seed=i), 1),
        "encode 1 text": (lambda i: model.encode(texts(1, i)), 9),
        "encode 1,000 texts": (lambda i: model.encode(texts(1000)), 1),
        "map 100 texts": (lambda i: model.map(texts(100), i), 1),
        "map 1,000 texts": (lambda i: model.map(texts(1000), i), 1),
        "teach 16 examples": (lambda _: model.copy().add_aspect("x", examples(16), warn=False), 3),
        "teach 1,000 examples": (
            lambda _: model.copy().add_aspect("x", examples(1000), warn=False),
            1,
        ),
    }
    model.preload()
    for work, (run, repeats) in cases.items():
        with watching_memory() as memory:
            seconds = timed(run, repeats, warm=repeats > 1 or model.device.type == "cuda")
        yield Timing(work, seconds, peak(memory))
