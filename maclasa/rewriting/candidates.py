"""Draw rewrites of sentences along the axis, and score those that may be used."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import torch

from maclasa.checkpoint.networks import Networks
from maclasa.models.editing import Rewrite, draw_rewrites
from maclasa.rewriting.measure import Measure, measure
from maclasa.rewriting.passage import Editable
from maclasa.rewriting.splice import Spliced, splice
from maclasa.text.words import find_words, overlap

TEMPERATURE = 0.8
_ASKED_WEIGHT = 0.25
_LEAST_SOUNDNESS = 0.3
# Costs, in the units of path.py.
_UNSOUND_COST = 5.0
_SURPRISE_COST = 0.15
_CHANGE_COST = 2.0
_ECHO_COST = 1.5  # For a new word that the sentence then has twice: "rude and rude".
_LITTLE_WORDS = frozenset({"the", "and", "was", "were", "are", "bit"})


@dataclass(frozen=True)
class Candidate:
    spliced: Spliced
    measured: float  # Its level, as read afresh.
    level: float  # The best guess: that reading, and the level at which it was drawn.
    flaws: float

    @classmethod
    def original(cls, editable: Editable) -> "Candidate":
        return cls(Spliced(editable.sentence.text), editable.level, editable.level, 0.0)


def draw(
    networks: Networks, asked: Mapping[Editable, Sequence[float]], generator: torch.Generator
) -> list[tuple[Editable, float, Rewrite | None]]:
    """One rewrite for each asked level of each sentence, in one batch, with nothing chosen."""
    editables = list(asked)
    rows = [(owner, level) for owner, e in enumerate(editables) for level in asked[e]]
    owners = torch.tensor([owner for owner, _ in rows], device=networks.device)
    levels = torch.tensor([float(level) for _, level in rows], device=networks.device)
    latents = networks.encoder.posteriors([e.sentence.plain for e in editables]).mean
    moved = networks.flow.move(latents[owners], levels)
    sources = [editable.source for editable in editables]
    rewrites = draw_rewrites(networks.editor, sources, owners, moved, TEMPERATURE, generator)
    return [(editables[o], level, r) for (o, level), r in zip(rows, rewrites, strict=True)]


def find_candidates(
    networks: Networks, asked: Mapping[Editable, Sequence[float]], generator: torch.Generator
) -> dict[Editable, list[Candidate]]:
    draws = defaultdict(list)
    for editable, level, rewrite in draw(networks, asked, generator):
        if rewrite:
            draws[editable, rewrite.text].append((level, rewrite.log_probability))
    usable = {
        (editable, text): spliced
        for editable, text in draws
        if (spliced := splice(editable.sentence, editable.locks, text))
        and spliced.text != editable.sentence.text
    }
    found: dict[Editable, list[Candidate]] = {editable: [] for editable in asked}
    owners = {editable: index for index, editable in enumerate(asked)}
    measures = measure(networks, [e.source for e in asked], [(owners[e], t) for e, t in usable])
    for ((editable, text), spliced), measured in zip(usable.items(), measures, strict=True):
        levels, log_probabilities = zip(*draws[editable, text], strict=True)
        level = _ASKED_WEIGHT * fmean(levels) + (1 - _ASKED_WEIGHT) * measured.level
        flaws = _flaws(editable, text, measured, max(log_probabilities))
        if measured.soundness >= math.log(_LEAST_SOUNDNESS):
            found[editable].append(Candidate(spliced, measured.level, level, flaws))
    return found


def _flaws(editable: Editable, text: str, measured: Measure, log_probability: float) -> float:
    old, new = (
        Counter(word.key for word in find_words(each) if not word.is_mark)
        for each in (editable.sentence.plain, text)
    )
    echoes = sum(
        len(word) > 2 and word not in _LITTLE_WORDS and new[word] > 1 for word in new - old
    )
    return (
        -_UNSOUND_COST * measured.soundness
        - _SURPRISE_COST * log_probability
        + _CHANGE_COST * (1 - overlap(set(old), set(new)))
        + _ECHO_COST * echoes
    )
