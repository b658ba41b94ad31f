"""A recipe's corpora, read and cleaned."""

import hashlib
import logging
from dataclasses import dataclass, field

import torch

from maclasa.errors import DataError
from maclasa.training.examples import Example, read_examples
from maclasa.training.recipe import MAX_ROW_CHARACTERS, Recipe, Selection
from maclasa.training.stages import clean
from maclasa.training.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass
class Corpora:
    """Examples by corpus name."""

    encoder: dict[str, list[Example]] = field(default_factory=dict)
    writer: dict[str, list[Example]] = field(default_factory=dict)
    held_out: dict[str, list[Example]] = field(default_factory=dict)


def prepare_corpora(recipe: Recipe, workspace: Workspace, device: torch.device) -> Corpora:
    # Everything is read first, so that a bad row stops the run before any slow work.
    raw = {name: read_examples(corpus, recipe.aspects) for name, corpus in recipe.corpora.items()}
    corpora = Corpora()
    for name, source in recipe.held_out.items():
        rows = read_examples(source, recipe.aspects)
        corpora.held_out[name] = [row for row in rows if len(row.text) <= MAX_ROW_CHARACTERS]
        _report(name, len(rows), "held-out check", corpora.held_out[name])

    def clean_for_writer(name: str, take: Selection) -> list[Example]:
        return workspace.stage(
            f"clean-{name}",
            [digest(raw[name]), take, recipe.name_finder],
            lambda _: clean.writer_examples(
                raw[name], take, recipe.name_finder, device, recipe.seed
            ),
        ).value

    for name, corpus in recipe.corpora.items():
        if corpus.encoder:
            corpora.encoder[name] = clean.encoder_examples(raw[name], corpus.encoder, recipe.seed)
            _report(name, len(raw[name]), "encoder", corpora.encoder[name])
        if corpus.writer:
            corpora.writer[name] = clean_for_writer(name, corpus.writer.take)
            _report(name, len(raw[name]), "writer", corpora.writer[name])
    return corpora


def _report(corpus: str, rows: int, user: str, kept: list[Example]) -> None:
    if not kept:
        raise DataError(f"Cleaning left the {user} nothing of the corpus {corpus}.")
    log.info("%s: %d rows give the %s %d", corpus, rows, user, len(kept))


def digest(examples: list[Example]) -> str:
    return hashlib.sha256(repr(examples).encode()).hexdigest()
