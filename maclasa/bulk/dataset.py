"""A balanced, deduplicated data set of generated texts."""

import hashlib
import math
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maclasa import options
from maclasa.bulk.job import Job, Shard, check_settings
from maclasa.data.table_output import TableFormat
from maclasa.errors import DataError, InputError, MacLaSaError
from maclasa.types import MACHINE_WRITTEN, Sample

if TYPE_CHECKING:
    from maclasa.model import MacLaSa

_CHUNK = {"cpu": 100, "cuda": 850}  # Rows between saves; about a batch or two of drafts.
_FEWEST_DRAWS = 8
_PATIENCE = 10  # Chunks in a row without a usable text.
_MERGE_CHUNK = 1000

Record = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    labels: Mapping[str, Sequence[str]]  # Every combination of these gets an equal share.
    rows: int
    shard: Shard
    seed: int
    prompt: str
    sampling: Mapping[str, Any]  # Further arguments of `generate`.

    @property
    def columns(self) -> list[str]:
        scores = [f"{aspect}_score" for aspect in self.labels]
        return ["text", *self.labels, *scores, *MACHINE_WRITTEN]

    def quotas(self) -> Counter[tuple[str, ...]]:
        """Rows are dealt to the combinations in turn, and the shard takes its stretch of them."""
        combinations, own = list(product(*self.labels.values())), self.shard.rows(self.rows)
        turns = len(combinations)
        return Counter(
            {combinations[row % turns]: len(own[i::turns]) for i, row in enumerate(own[:turns])}
        )


def check_plan(plan: Plan) -> None:
    count = math.prod(map(len, plan.labels.values()))
    if plan.rows < count:
        raise InputError(f"{count:,} combinations need at least as many rows, not {plan.rows:,}.")
    if len({name.lower() for name in plan.columns}) < len(plan.columns):
        raise InputError(f"These columns would share a name: {', '.join(plan.columns)}.")


def check_shards(settings: Mapping[str, Any], files: Iterable[Path]) -> None:
    """They must have been written with these settings, or the merged record would be untrue."""
    for file in files:
        if not file.is_file():
            raise DataError(f"{file} is missing or unfinished.")
        check_settings(file, settings)


def write_dataset(model: "MacLaSa", plan: Plan, job: Job, shards: Sequence[Path] = ()) -> None:
    """Rows of `shards` come first; the model writes what is still missing."""
    missing, seen = plan.quotas(), set[bytes]()

    def admitted(records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            combination, key = tuple(record[name] for name in plan.labels), _key(record["text"])
            if missing[combination] > 0 and key not in seen:
                missing[combination] -= 1
                seen.add(key)
                yield record

    with job.running(missing.total()):
        for _ in admitted(job.format.read_back(job.partial)):
            pass
        for file in shards:
            records = admitted(
                _typed(plan, r) for r in TableFormat.of(file, plan.columns).read_back(file)
            )
            while chunk := list(islice(records, _MERGE_CHUNK)):
                job.append(chunk)
        while missing.total():
            ((combination, wanted),) = missing.most_common(1)
            attributes = dict(zip(plan.labels, combination, strict=True))
            count = max(_FEWEST_DRAWS, min(wanted, _CHUNK[model.device.type]))
            # The seed follows from the rows so far, so a resumed run equals an unbroken one.
            seeds = random.Random(f"{plan.seed} {plan.shard} {job.rows}")
            for _ in range(_PATIENCE):
                seed = seeds.randrange(options.MAX_SEED)
                samples = model.generate(attributes, plan.prompt, count, seed, **plan.sampling)
                if chunk := list(admitted(_record(attributes, s) for s in samples if s.matches)):
                    break
            else:
                named = ", ".join(f"{aspect}={label}" for aspect, label in attributes.items())
                raise MacLaSaError(
                    f"The model finds no more new texts with {named}. Leave that combination "
                    f"out, or raise the temperature. {job.rows:,} rows are in {job.partial}."
                )
            job.append(chunk)


def _record(attributes: Mapping[str, str], sample: Sample) -> Record:
    scores = {f"{a}_score": round(sample.scores[a][label], 4) for a, label in attributes.items()}
    return {"text": sample.text, **attributes, **scores, **MACHINE_WRITTEN}


def _typed(plan: Plan, record: Record) -> Record:
    """A CSV file holds only strings."""
    scores = {f"{aspect}_score": float(record[f"{aspect}_score"]) for aspect in plan.labels}
    return record | scores | MACHINE_WRITTEN


def _key(text: str) -> bytes:
    """Texts that differ only in case, spacing or punctuation are duplicates."""
    return hashlib.blake2b(re.sub(r"\W", "", text.lower()).encode(), digest_size=10).digest()
