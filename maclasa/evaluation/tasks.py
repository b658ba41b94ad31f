"""Every evaluation but the standard grid's. Each reads its file before the model loads."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from maclasa import options
from maclasa.data.rows import read_rows
from maclasa.errors import DataError, UnchangedWarning
from maclasa.evaluation import aspects, axis, judges, ladders, placing, transfer
from maclasa.evaluation.outputs import Written, checked_text, checked_topic
from maclasa.model import MacLaSa
from maclasa.options import SENTIMENT


@dataclass(frozen=True)
class Bench:
    load_model: Callable[[], MacLaSa]
    device: torch.device
    seed: int
    save: Callable[[Iterable[Mapping[str, Any]]], None]
    # Writes a grid of texts over the aspects that it is given.
    write: Callable[[MacLaSa, Sequence[str]], list[Written]]


def aspects_task(bench: Bench, names: Sequence[str]) -> aspects.AspectsReport:
    judged = [options.one_of(name, [SENTIMENT, *judges.PROBE_LABELS], "aspect") for name in names]
    texts, _, asked = zip(*bench.write(bench.load_model(), judged), strict=True)
    bench.save({"text": text} | wanted for text, wanted in zip(texts, asked, strict=True))
    return aspects.score_aspects(asked, judges.labels(texts, bench.device))


def taught_task(bench: Bench, path: Path) -> aspects.AspectsReport:
    """Each aspect of the file is taught, and asked for together with each sentiment."""
    lessons, model, written = aspects.read_lessons(path), bench.load_model(), []
    for name, lesson in lessons.items():
        model.add_aspect(name, lesson.examples)
        written += [(name, *each) for each in bench.write(model, [name, SENTIMENT])]
    names, texts, _, asked = zip(*written, strict=True)
    bench.save({"text": text} | wanted for text, wanted in zip(texts, asked, strict=True))
    labels = judges.likeliest(texts, [lessons[name].hypotheses for name in names], bench.device)
    verdicts = zip(names, labels, judges.sentiments(texts, bench.device), strict=True)
    return aspects.score_aspects(asked, [{n: label, SENTIMENT: s} for n, label, s in verdicts])


def transfer_task(bench: Bench, path: Path) -> transfer.TransferReport:
    """Rows with a `rewrite` are another system's outputs, and are scored as they are."""
    rows = read_rows(path)
    cases = [transfer.Case.of(row) for row in rows]
    if any(row.get("rewrite") for row in rows):
        rewrites = [checked_text(row, "rewrite") for row in rows]
    else:
        model = bench.load_model()
        with warnings.catch_warnings(action="ignore", category=UnchangedWarning):
            rewrites = [
                model.rewrite(case.text, transfer.TARGET_LEVELS[case.sentiment], seed=bench.seed)
                for case in tqdm(cases, desc="rewriting", leave=False, disable=None)
            ]
    bench.save(row.fields | {"rewrite": text} for row, text in zip(rows, rewrites, strict=True))
    return transfer.score_transfer(cases, rewrites, bench.device)


def ladder_task(bench: Bench, path: Path) -> ladders.LadderReport:
    """Rows with `levels` are another system's outputs, and are scored as they are."""
    rows = read_rows(path)
    sources = [checked_text(row) for row in rows]
    if any(row.get("levels") for row in rows):
        texts = [row.strings("levels", fewest=2) for row in rows]
        if len({len(ladder) for ladder in texts}) > 1:
            raise DataError(f"{path}: the ladders differ in their number of levels.")
    else:
        model = bench.load_model()
        texts = [
            [level.text for level in model.ladder(source, seed=bench.seed).levels]
            for source in tqdm(sources, desc="rewriting", leave=False, disable=None)
        ]
    bench.save(row.fields | {"levels": ladder} for row, ladder in zip(rows, texts, strict=True))
    return ladders.score_ladders(sources, texts, bench.device)


def cause_task(bench: Bench, path: Path) -> ladders.CauseReport:
    sentences = [checked_text(row) for row in read_rows(path)]
    return ladders.score_cause(bench.load_model(), sentences, bench.seed)


def axis_task(bench: Bench, path: Path) -> axis.AxisReport:
    cases = [transfer.Case.of(row) for row in read_rows(path)]
    features = bench.load_model().features([case.text for case in cases]).numpy()
    return axis.score_axis(features, np.array([case.sentiment == "positive" for case in cases]))


def placing_task(bench: Bench, path: Path) -> placing.PlacingReport:
    rows = read_rows(path)
    texts, topics = [checked_text(row) for row in rows], [checked_topic(row) for row in rows]
    model = bench.load_model()
    if "topic" not in model.aspects:
        raise DataError("This checkpoint has no aspect named topic.")
    return placing.score_placing(model.atlas.map(), model.atlas.place(texts), topics)
