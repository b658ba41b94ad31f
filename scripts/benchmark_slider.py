"""Time ladders as the text grows, single rewrites, and clicks on the map, in one run.

Run it as `python scripts/benchmark_slider.py`, on Linux, with nothing else busy.
"""

import resource
import time
from collections.abc import Callable, Iterable
from statistics import median
from typing import TypeVar

from maclasa import MacLaSa
from maclasa.data.rows import read_rows
from maclasa.evaluation.ladders import SENTENCES_FILE

T = TypeVar("T")


def seconds(action: Callable[[T], object], inputs: Iterable[T]) -> float:
    """The median."""
    times = []
    for item in inputs:
        start = time.perf_counter()
        action(item)
        times.append(time.perf_counter() - start)
    return median(times)


def main() -> None:
    model = MacLaSa.from_pretrained(device="cpu")
    model.preload()
    # All differ, since equal sentences are edited only once.
    sentences = [row.string("text") for row in read_rows(SENTENCES_FILE)]
    model.ladder("The warm-up was slow.")

    one = seconds(model.ladder, sentences[::4])
    print(f"ladder of 1 sentence: {one:.2f} s")
    for texts in ([sentences[start::12] for start in range(3)], [sentences[:50]]):
        taken, count = seconds(model.ladder, map(" ".join, texts)), len(texts[0])
        print(f"ladder of {count}: {taken:.1f} s, each {taken / count / one:.2f} times one alone")
    print(f"rewrite: {seconds(lambda text: model.rewrite(text, 19), sentences[::4]):.2f} s")
    spots = [(x / 3, y / 2) for x in range(-2, 3) for y in range(-1, 2)]
    print(f"click to text: {seconds(lambda spot: model.atlas.decode_at(*spot), spots):.2f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main()
