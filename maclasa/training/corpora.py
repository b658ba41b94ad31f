"""A recipe's corpora, read and cleaned."""

import hashlib
import logging
from dataclasses import dataclass, field

import torch

from maclasa.errors import DataError
from maclasa.training.examples import Example, read_examples
from maclasa.training.recipe import Recipe, Selection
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
        corpora.held_out[name] = read_examples(source, recipe.aspects)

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
        if corpus.writer:
            corpora.writer[name] = clean_for_writer(name, corpus.writer.take)
        for user, kept in (("encoder", corpora.encoder), ("writer", corpora.writer)):
            if name in kept:
                log.info("%s: %d rows give the %s %d", name, len(raw[name]), user, len(kept[name]))
                if not kept[name]:
                    raise DataError(f"Cleaning left the {user} nothing of the corpus {name}.")
    return corpora


def digest(examples: list[Example]) -> str:
    return hashlib.sha256(repr(examples).encode()).hexdigest()
