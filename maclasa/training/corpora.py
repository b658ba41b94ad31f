"""A recipe's corpora, read and cleaned."""

import hashlib
import logging
from functools import cached_property
from pathlib import Path

import torch

from maclasa.errors import DataError
from maclasa.options import SENTIMENT
from maclasa.text.sentences import split_sentences
from maclasa.training.examples import Example, read_examples
from maclasa.training.ladders import read_ladders, read_reviews
from maclasa.training.preferences import read_preferences
from maclasa.training.recipe import MAX_ROW_CHARACTERS, Recipe, Selection
from maclasa.training.stages import clean
from maclasa.training.workspace import Workspace

log = logging.getLogger(__name__)


class Corpora:
    """Examples by corpus name. All is read at once, so a bad row stops a run before slow work."""

    def __init__(self, recipe: Recipe, workspace: Workspace, device: torch.device) -> None:
        self._recipe, self._workspace, self._device = recipe, workspace, device
        self._raw = {name: read_examples(c, recipe.aspects) for name, c in recipe.corpora.items()}
        self.ladders = read_ladders(Path(recipe.slider.ladders)) if recipe.slider else []
        self.reviews = read_reviews(Path(recipe.slider.reviews)) if recipe.slider else []
        self.preferences = (
            read_preferences(Path(recipe.preferences.file), recipe.steerable)
            if recipe.preferences
            else []
        )
        self.held_out: dict[str, list[Example]] = {}
        self.encoder: dict[str, list[Example]] = {}
        self.flow: dict[str, list[Example]] = {}
        for name, source in recipe.held_out.items():
            rows = read_examples(source, recipe.aspects)
            self.held_out[name] = [row for row in rows if len(row.text) <= MAX_ROW_CHARACTERS]
            _report(name, len(rows), "held-out check", self.held_out[name])
        for name, corpus in recipe.corpora.items():
            rows = self._raw[name]
            if corpus.encoder:
                self.encoder[name] = clean.short_examples(rows, corpus.encoder, recipe.seed)
                _report(name, len(rows), "encoder", self.encoder[name])
            if corpus.flow:
                labelled = [row for row in rows if SENTIMENT in row.labels]
                self.flow[name] = clean.short_examples(labelled, corpus.flow, recipe.seed)
                _report(name, len(rows), "flow", self.flow[name])

    @property
    def texts(self) -> set[str]:
        """Every row and every sentence that the writer may have learned by heart."""
        names = [name for name, corpus in self._recipe.corpora.items() if corpus.writer]
        rows = {example.text for name in names for example in self._raw[name]}
        rows |= {preference.text for preference in self.preferences}
        return rows.union(*map(split_sentences, rows))

    @cached_property
    def writer(self) -> dict[str, list[Example]]:
        """Slow, since it looks for names; a run that keeps its writer never asks."""
        return {
            name: self._clean_for_writer(name, corpus.writer.take)
            for name, corpus in self._recipe.corpora.items()
            if corpus.writer
        }

    def _clean_for_writer(self, name: str, take: Selection) -> list[Example]:
        rows, finder, seed = self._raw[name], self._recipe.name_finder, self._recipe.seed
        if self._recipe.corpora[name].keep_all:
            kept = clean.uncleaned_examples(rows, take, seed)
        else:
            kept = self._workspace.stage(
                f"clean-{name}",
                [digest(rows), take, finder],
                lambda _: clean.writer_examples(rows, take, finder, self._device, seed),
            ).value
        _report(name, len(rows), "writer", kept)
        return kept


def _report(corpus: str, rows: int, user: str, kept: list[Example]) -> None:
    if not kept:
        raise DataError(f"Cleaning left the {user} nothing of the corpus {corpus}.")
    log.info("%s: %d rows give the %s %d", corpus, rows, user, len(kept))


def digest(examples: list[Example]) -> str:
    return hashlib.sha256(repr(examples).encode()).hexdigest()
