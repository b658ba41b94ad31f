"""The recipe that adapts a checkpoint to one table of labelled texts."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from maclasa import options
from maclasa.data.tables import read_table
from maclasa.errors import DataError
from maclasa.specs import Architecture
from maclasa.training.recipe import Recipe

log = logging.getLogger(__name__)
_PASSES = 2
_BATCH = 16
_FEWEST_STEPS, _MOST_STEPS = 30, 2000
_ATLAS_SIZE = 1000
_COMPONENTS = 24
_ENERGY_WEIGHT = 6.0


def table_recipe(
    path: Path, text: str, columns: Sequence[str], shape: Architecture, steps: int | None
) -> Recipe:
    """Each of `columns` becomes an aspect. Without any, each column that looks like labels does."""
    rows, counts = _count_labels(path, text.strip().lower(), [c.strip().lower() for c in columns])
    names = {column: re.sub(r"[^a-z0-9_-]+", "_", column).strip("_-") for column in counts}
    if not all(names.values()) or len(set(names.values())) < len(names):
        raise DataError(f"Give the label columns distinct names in a to z: {', '.join(counts)}.")
    for column, labels in counts.items():
        log.info("%s: %s", names[column], ", ".join(f"{k} {n}" for k, n in sorted(labels.items())))
    if steps is None:
        steps = min(_MOST_STEPS, max(_FEWEST_STEPS, _PASSES * rows // _BATCH))
    atlas_size = shape.atlas_size and min(shape.atlas_size, _ATLAS_SIZE)
    smaller = {
        "atlas_size": atlas_size,
        "mixture_components": min(shape.mixture_components, _COMPONENTS),
    }
    schedule = {"steps": steps, "batch_size": _BATCH, "learning_rate": 2e-4}
    return Recipe.model_validate(
        {
            "architecture": shape.model_dump() | smaller,
            "aspects": {
                names[column]: {"labels": sorted(labels), "energy_weight": _ENERGY_WEIGHT}
                for column, labels in counts.items()
            },
            "losses": {} if shape.encoder.lora_rank else {"closeness": 0},
            "stages": {
                "encoder": schedule | {"batch_size": 4 * _BATCH},
                "joint": schedule | {"encoder_learning_rate": 5e-5},
                "classifiers": {"steps": 600, "batch_size": 256, "learning_rate": 2e-3},
                "gan": {"steps": 600, "batch_size": 256, "learning_rate": 1e-3},
                "writer": schedule,
            },
            "corpora": {
                "own": {
                    "file": str(path),
                    "text": text,
                    "labels": {names[column]: {"column": column} for column in counts},
                    "keep_all": True,
                    "encoder": {},
                    "writer": {},
                }
            },
        }
    )


def _count_labels(path: Path, text: str, wanted: list[str]) -> tuple[int, dict[str, Counter[str]]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    first_places: dict[tuple[str, str], str] = {}
    rows = 0
    for row in read_table(path, text):
        rows += 1
        row.string(text)
        for column in row.fields:
            labels, value = counts[column], row.get(column)
            if isinstance(value, str | int | float) and len(labels) <= options.MAX_LABELS:
                labels[label := row.label(column).lower()] += 1
                first_places.setdefault((column, label), row.place)
    found = f"Columns found: {', '.join(counts)}."
    if missing := [column for column in wanted if column not in counts]:
        raise DataError(f"{path} has no column {missing[0]!r}. {found}")
    others = [column for column in counts if column not in (text, "prompt")]
    chosen = wanted or [column for column in others if _looks_like_labels(counts[column])]
    if not chosen:
        raise DataError(f"{path} has no column with two or more repeating labels. {found}")
    for column in (column for column in others if column not in chosen):
        log.info("%s: not used as labels", column)
    for column in chosen:
        _check(path, column, counts[column], first_places)
    return rows, {column: counts[column] for column in chosen}


def _looks_like_labels(values: Counter[str]) -> bool:
    return 2 <= len(values) <= min(options.MAX_LABELS, values.total() / 2)


def _check(
    path: Path, column: str, labels: Counter[str], first_places: dict[tuple[str, str], str]
) -> None:
    if not 2 <= len(labels) <= options.MAX_LABELS:
        found = "more" if len(labels) > 2 else f"only {', '.join(labels) or 'empty cells'}"
        raise DataError(
            f"{path}: the column {column!r} needs from 2 to {options.MAX_LABELS} labels, "
            f"and has {found}."
        )
    for label, count in labels.items():
        if count < options.MIN_EXAMPLES:
            raise DataError(
                f"{first_places[column, label]}: the {column} {label!r} has too few examples: "
                f"{count}. Give at least {options.MIN_EXAMPLES}, mend its spelling, "
                "or choose the columns with --label."
            )
