"""Measuring time and memory."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from statistics import median

import psutil

_SAMPLING_SECONDS = 0.05


@dataclass(frozen=True)
class Timing:
    work: str
    seconds: float
    remark: str = ""  # A rate, a ratio or peak memory.


def timed(run: Callable[[int], object], repeats: int, warm: bool = True) -> float:
    """The median seconds. Each call gets its own number, to vary its input."""
    if warm:
        run(repeats)
    seconds = []
    for number in range(repeats):
        start = time.perf_counter()
        run(number)
        seconds.append(time.perf_counter() - start)
    return median(seconds)


@contextmanager
def watching_memory(pid: int | None = None) -> Iterator[list[float]]:
    """Fills a list with a process's resident gigabytes while the block runs."""
    process, samples, stop = psutil.Process(pid), list[float](), threading.Event()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            samples.append(process.memory_info().rss / 1e9)
            while not stop.wait(_SAMPLING_SECONDS):
                samples.append(process.memory_info().rss / 1e9)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        stop.set()
        watcher.join()


def peak(samples: Sequence[float]) -> str:
    return f"peak {max(samples, default=0):.2f} GB"
