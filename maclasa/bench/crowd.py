"""Many visitors at once. Each answer must equal the one that the request gets alone."""

import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean, median, quantiles
from typing import Any

from maclasa.bench.inputs import examples, pair, passage, texts
from maclasa.bench.server import serving
from maclasa.bench.timing import Timing, peak, timed, watching_memory
from maclasa.errors import MacLaSaError
from maclasa.ui.limits import MAX_COUNT, MAX_ENCODED, MAX_PASSAGE_CHARACTERS

VISITORS = 16


def time_crowd(model_options: Sequence[str], seconds: float) -> Iterator[Timing]:
    """Visitors ask again as soon as they have an answer, which is the worst case."""
    with serving(model_options) as server:
        clients = [server.client() for _ in range(VISITORS)]
        alone = [[clients[0].predict(**r) for r in _requests(v)] for v in range(VISITORS)]
        end = time.perf_counter() + seconds

        def visit(visitor: int) -> list[float]:
            chance, waits = random.Random(visitor), []
            while (start := time.perf_counter()) < end:
                request, expected = chance.choice(
                    list(zip(_requests(visitor), alone[visitor], strict=True))
                )
                if clients[visitor].predict(**request) != expected:
                    raise MacLaSaError(f"In a crowd, {request['api_name']} gave another answer.")
                waits.append(time.perf_counter() - start)
            return waits

        with watching_memory(server.pid) as memory, ThreadPoolExecutor(VISITORS) as pool:
            waits = [wait for own in pool.map(visit, range(VISITORS)) for wait in own]
        fifth = len(memory) // 5
        first, last = fmean(memory[:fifth]), fmean(memory[-fifth:])
        drift = f"{first:.2f} GB in the first fifth, {last:.2f} in the last"
        yield Timing(f"median wait of {VISITORS} visitors", median(waits), f"{len(waits)} answers")
        yield Timing("95th percentile", quantiles(waits, n=20)[-1], drift)

        largest: dict[str, dict[str, Any]] = {
            "ladder": {"text": passage(200)[:MAX_PASSAGE_CHARACTERS]},
            "generate": {"attributes": pair(1), "prompt": passage(17), "n": MAX_COUNT},
            "encode": {"texts": [passage(30, start) for start in range(MAX_ENCODED)]},
        }
        for name, request in largest.items():
            with watching_memory(server.pid) as memory:
                job, waits = clients[1].submit(**request, api_name=f"/{name}"), []
                while not job.done():
                    waits.append(
                        timed(lambda _: clients[0].predict(api_name="/generate"), 1, False)
                    )
                job.result()
            yield Timing(
                f"longest wait for 1 text beside the largest /{name}", max(waits), peak(memory)
            )


def _requests(visitor: int) -> list[dict[str, Any]]:
    """No two visitors ask the same."""
    text, seed = f"{passage(1, visitor)[:-1]}, says guest {visitor}.", {"seed": visitor}
    own = {"attributes": {f"own {visitor}": "first"}, "taught": {f"own {visitor}": examples(8)}}
    return [
        {"api_name": "/generate", "attributes": pair(visitor), "n": 4, **seed},
        {"api_name": "/generate", **own, **seed},
        {"api_name": "/ladder", "text": text, **seed},
        {"api_name": "/rewrite", "text": text, "level": 1 + visitor, **seed},
        {"api_name": "/encode", "texts": [text, *texts(3, visitor)]},
    ]
