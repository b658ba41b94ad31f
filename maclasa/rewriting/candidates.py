"""Draw rewrites of sentences along the axis, and score those that may be used."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch

from maclasa.checkpoint.networks import Networks
from maclasa.decoding.editing import Rewrite, draw_rewrites
from maclasa.models.editor import Editor
from maclasa.options import MIDDLE_LEVEL
from maclasa.rewriting.measure import Measure, measure
from maclasa.rewriting.passage import Editable
from maclasa.rewriting.splice import Spliced, splice
from maclasa.text.offensive import names_a_group
from maclasa.text.words import find_words, overlap, vocabulary

TEMPERATURE = 0.8
_LEAST_SOUNDNESS = 0.05
# Costs, in the units of path.py.
_UNSOUND_COST = 8.0
_SURPRISE_COST = 0.1
_CHANGE_COST = 2.0
_ECHO_COST = 5.0  # For a new word that the sentence then has twice: "rude and rude".
_NEGATION = re.compile(r"not|no|never|nobody|nothing|hardly|barely|cannot|\w+n't")
_WRONG_ARTICLE = re.compile(r"\b[Aa] (?!eu|on[ce])[aeio]|\b[Aa]n [b-df-gj-np-tv-z][a-z]")
_EDIT_COST = 0.5
_RARITY_COST = 0.7
_COMMON_TOKENS = 300
_LITTLE_WORDS = frozenset({"the", "and", "was", "were", "are", "bit"})


@dataclass(frozen=True)
class Candidate:
    spliced: Spliced
    level: float  # As measured afresh.
    axis: float
    flaws: float
    plain: str  # As the editor wrote it.
    doubt: float = 0.0  # Minus the critic's log-probability that it is sound.

    @classmethod
    def original(cls, editable: Editable) -> "Candidate":
        return cls(
            Spliced(editable.sentence.text),
            editable.level,
            editable.level,
            0.0,
            editable.sentence.plain,
        )


def draw(
    networks: Networks, asked: Mapping[Editable, Sequence[float]], generator: torch.Generator
) -> list[tuple[Editable, Rewrite | None]]:
    """One rewrite for each asked level of each sentence, in one batch, with nothing chosen."""
    editables = list(asked)
    rows = [(owner, level) for owner, e in enumerate(editables) for level in asked[e]]
    owners = torch.tensor([owner for owner, _ in rows], device=networks.device)
    levels = torch.tensor([float(level) for _, level in rows], device=networks.device)
    latents = networks.encoder.posteriors([e.sentence.plain for e in editables]).mean
    moved = networks.flow.move(latents[owners], levels)
    sources = [editable.source for editable in editables]
    rewrites = draw_rewrites(networks.editor, sources, owners, moved, TEMPERATURE, generator)
    return [(editables[o], r) for (o, _), r in zip(rows, rewrites, strict=True)]


def find_candidates(
    networks: Networks, asked: Mapping[Editable, Sequence[float]], generator: torch.Generator
) -> dict[Editable, list[Candidate]]:
    draws = defaultdict(list)
    for editable, rewrite in draw(networks, asked, generator):
        if rewrite:
            draws[editable, rewrite.text].append(rewrite.log_probability)
    usable = {
        (editable, text): spliced
        for editable, text in draws
        if (spliced := splice(editable.sentence, editable.locks, text))
        and spliced.text != editable.sentence.text
        and len(_WRONG_ARTICLE.findall(text))
        <= len(_WRONG_ARTICLE.findall(editable.sentence.plain))
    }
    facts = {
        editable for editable in asked if _is_fact(editable, [t for e, t in draws if e is editable])
    }
    usable = {key: s for key, s in usable.items() if _keeps_enough(*key, key[0] in facts)}
    found: dict[Editable, list[Candidate]] = {editable: [] for editable in asked}
    owners = {editable: index for index, editable in enumerate(asked)}
    measures = measure(networks, [e.source for e in asked], [(owners[e], t) for e, t in usable])
    for ((editable, text), spliced), measured in zip(usable.items(), measures, strict=True):
        flaws = _flaws(editable, text, measured, max(draws[editable, text]))
        demeans = measured.level < min(editable.level, MIDDLE_LEVEL) and names_a_group(text)
        if measured.soundness >= math.log(_LEAST_SOUNDNESS) and not demeans:
            found[editable].append(
                Candidate(spliced, measured.level, measured.axis, flaws, text, -measured.soundness)
            )
    return found


def _is_fact(editable: Editable, rewrites: Sequence[str]) -> bool:
    """It reads as neutral, and the editor mostly finds nothing in it to replace."""
    return editable.is_neutral and 2 * sum(_only_adds(editable, t) for t in rewrites) >= len(
        rewrites
    )


def _keeps_enough(editable: Editable, text: str, is_fact: bool) -> bool:
    """A neutral text has no opinion to replace, so it must stay the larger part of its rewrite."""
    if is_fact and not _only_adds(editable, text):
        return False
    old, new = vocabulary(editable.sentence.plain), vocabulary(text)
    return not editable.is_neutral or 2 * len(old & new) >= len(new)


def _only_adds(editable: Editable, text: str) -> bool:
    """Whether every word stays, apart from an article, and no negation comes in."""
    old, new = vocabulary(editable.sentence.plain), vocabulary(text)
    return old - {"a", "an"} <= new and not any(map(_NEGATION.fullmatch, new - old))


def boldness(editor: Editor, editable: Editable, text: str) -> float:
    """The cost of many edits and of rare words. BART numbers its commonest tokens first."""
    old, new = map(Counter, editor.token_ids([editable.sentence.plain, text]))
    rarity = sum(math.log(max(1, token / _COMMON_TOKENS)) for token in new - old)
    edits = len(vocabulary(editable.sentence.plain) ^ vocabulary(text))
    return _EDIT_COST * edits + _RARITY_COST * rarity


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
