"""The evaluations. Each reads its file before the model loads."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from maclasa import options
from maclasa.data.rows import Row, open_text, read_rows
from maclasa.errors import DataError
from maclasa.evaluation import (
    aspects,
    axis,
    control,
    generation,
    judges,
    ladders,
    placing,
    transfer,
)
from maclasa.evaluation.figures import Scored
from maclasa.evaluation.outputs import Grid, Output, checked_text, checked_topic
from maclasa.evaluation.sliders import Slider, ladders_of, rewrite_all
from maclasa.model import MacLaSa
from maclasa.options import SENTIMENT


@dataclass(frozen=True)
class Setup:
    load_model: Callable[[], MacLaSa]
    load_slider: Callable[[], Slider]
    save: Callable[[Iterable[Mapping[str, Any]]], None]
    device: torch.device
    grid: Grid
    file: Path | None
    rows: slice  # Of the file, those that count.
    on_grid: bool  # Of a file of new texts, count only those that the grid has.
    outputs: Path | None  # Another system's rewrites, a line for each row of the file.
    aspects: Sequence[str]

    def read(self, default: Path | None = None) -> list[Row]:
        path = self.file or default
        if path is None:
            raise DataError("This task needs a file of labelled texts.")
        if not (rows := read_rows(path)[self.rows]):
            raise DataError(f"--rows leaves no row of {path}.")
        return rows


def _generation(setup: Setup) -> generation.Report:
    if setup.file:
        texts = [Output.of(row) for row in setup.read()]
        texts = setup.grid.select(texts) if setup.on_grid else texts
    else:
        written = setup.grid.write(setup.load_model(), [SENTIMENT, "topic"])
        texts = [Output(text, prompt, **asked) for text, prompt, asked in written]
        setup.save(map(asdict, texts))
    return generation.summarise(texts, judges.judge([each.text for each in texts], setup.device))


def _aspects(setup: Setup) -> aspects.AspectsReport:
    known = [SENTIMENT, *judges.PROBE_LABELS]
    names = [options.one_of(name, known, "aspect") for name in setup.aspects]
    texts, _, asked = zip(*setup.grid.write(setup.load_model(), names), strict=True)
    setup.save({"text": text} | wanted for text, wanted in zip(texts, asked, strict=True))
    return aspects.score_aspects(asked, judges.labels(texts, setup.device))


def _taught(setup: Setup) -> aspects.AspectsReport:
    """Each aspect of the file is taught, and asked for together with each sentiment."""
    lessons = aspects.read_lessons(setup.read(aspects.TAUGHT_FILE))
    model, written = setup.load_model(), []
    for name, lesson in lessons.items():
        model.add_aspect(name, lesson.examples)
        written += [(name, *each) for each in setup.grid.write(model, [name, SENTIMENT])]
    names, texts, _, asked = zip(*written, strict=True)
    setup.save({"text": text} | wanted for text, wanted in zip(texts, asked, strict=True))
    labels = judges.likeliest(texts, [lessons[name].hypotheses for name in names], setup.device)
    verdicts = zip(names, labels, judges.sentiments(texts, setup.device), strict=True)
    return aspects.score_aspects(asked, [{n: label, SENTIMENT: s} for n, label, s in verdicts])


def _transfer(setup: Setup) -> transfer.TransferReport:
    """Rows with a `rewrite` are another system's outputs, and are scored as they are."""
    rows = setup.read()
    cases = [transfer.Case.of(row) for row in rows]
    if setup.outputs and setup.file:
        rewrites = _lines(setup.outputs, len(read_rows(setup.file)))[setup.rows]
    elif any(row.get("rewrite") for row in rows):
        rewrites = [checked_text(row, "rewrite") for row in rows]
    else:
        levels = [transfer.TARGET_LEVELS[case.sentiment] for case in cases]
        sources = [case.text for case in cases]
        rewrites = rewrite_all(setup.load_slider(), sources, levels, setup.grid.seed)
    setup.save(row.fields | {"rewrite": text} for row, text in zip(rows, rewrites, strict=True))
    return transfer.score_transfer(cases, rewrites, setup.device)


def _control(setup: Setup) -> control.ControlReport:
    cases = [transfer.Case.of(row) for row in setup.read()]
    if len(cases) < len(options.SENTIMENTS):
        raise DataError("This task needs at least two texts.")
    attempts = control.attempt_control(setup.load_slider(), cases, setup.grid.seed)
    setup.save(map(asdict, attempts))
    return control.score_control(cases, attempts, setup.device)


def _ladder(setup: Setup) -> ladders.LadderReport:
    """Rows with `levels` are another system's outputs, and are scored as they are."""
    rows = setup.read(ladders.SENTENCES_FILE)
    sources = [checked_text(row, "text" if "text" in row.fields else "source") for row in rows]
    if any(row.get("levels") for row in rows):
        texts = [row.strings("levels", fewest=2) for row in rows]
        if len({len(ladder) for ladder in texts}) > 1:
            raise DataError(f"{setup.file}: the ladders differ in their number of levels.")
    else:
        texts = ladders_of(setup.load_slider(), sources, setup.grid.seed)
    setup.save(row.fields | {"levels": ladder} for row, ladder in zip(rows, texts, strict=True))
    return ladders.score_ladders(sources, texts, setup.device)


def _cause(setup: Setup) -> ladders.CauseReport:
    sentences = [checked_text(row) for row in setup.read(ladders.SENTENCES_FILE)]
    return ladders.score_cause(setup.load_model(), sentences, setup.grid.seed)


def _axis(setup: Setup) -> axis.AxisReport:
    cases = [transfer.Case.of(row) for row in setup.read()]
    features = setup.load_slider().features([case.text for case in cases]).numpy()
    return axis.score_axis(features, np.array([case.sentiment == "positive" for case in cases]))


def _placing(setup: Setup) -> placing.PlacingReport:
    rows = setup.read()
    texts, topics = [checked_text(row) for row in rows], [checked_topic(row) for row in rows]
    model = setup.load_model()
    if "topic" not in model.aspects:
        raise DataError("This checkpoint has no aspect named topic.")
    return placing.score_placing(model.atlas.map(), model.atlas.place(texts), topics)


def _lines(path: Path, count: int) -> list[str]:
    with open_text(path) as file:
        lines = [line.strip() for line in file if line.strip()]
    if len(lines) != count:
        raise DataError(f"{path} has {len(lines)} texts, and there are {count} rows to rewrite.")
    return lines


TASKS: dict[str, Callable[[Setup], Scored]] = {
    "generation": _generation,
    "aspects": _aspects,
    "taught": _taught,
    "transfer": _transfer,
    "control": _control,
    "ladder": _ladder,
    "cause": _cause,
    "axis": _axis,
    "placing": _placing,
}
