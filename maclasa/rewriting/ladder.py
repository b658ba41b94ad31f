"""A whole text at one level or at all of them."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np
import torch

from maclasa.checkpoint.networks import Networks
from maclasa.options import LEVELS, MIDDLE_LEVEL
from maclasa.rewriting.candidates import Candidate, boldness, draw, find_candidates
from maclasa.rewriting.passage import Editable, Passage
from maclasa.rewriting.path import cost, shortfall, walk_away
from maclasa.text.words import Span, overlap, vocabulary
from maclasa.types import UNCHANGED, Ladder, Level, Steps

LADDER_DRAWS = 96
REWRITE_DRAWS = 24
_REDRAWS = 32  # For each goal that the first draws missed.
_TOLERATED_SHORTFALL = 0.5
_BATCH = {"cpu": 192, "cuda": 2048}


@torch.no_grad()
def build_ladder(networks: Networks, passage: Passage, generator: torch.Generator) -> Steps[Ladder]:
    levels = np.linspace(0.5, LEVELS + 0.5, LADDER_DRAWS).tolist()
    editables, source = passage.editables, passage.level
    paths = {}
    for editable, candidates in _in_batches(networks, dict.fromkeys(editables, levels), generator):
        original = Candidate.original(editable)
        targets = [_target(passage, editable, level) for level in range(1, LEVELS + 1)]
        down = walk_away(original, candidates, targets[: source - 1][::-1], -1)
        up = walk_away(original, candidates, targets[source:], 1)
        paths[editable] = [*down[::-1], original, *up]
        yield len(paths), len(editables)
    steps = [{editable: path[step] for editable, path in paths.items()} for step in range(LEVELS)]
    return Ladder([_assemble(passage, n, chosen) for n, chosen in enumerate(steps, 1)], source)


@torch.no_grad()
def rewrite(
    networks: Networks, passage: Passage, level: int, generator: torch.Generator
) -> Steps[tuple[str, str | None]]:
    """The text, and a note if no rewrite was found."""
    if level == passage.level:
        return passage.text, None if passage.parts else UNCHANGED
    targets = {editable: _target(passage, editable, level) for editable in passage.editables}
    asked = {editable: [target] * REWRITE_DRAWS for editable, target in targets.items()}
    chosen = {}
    for editable, candidates in _in_batches(networks, asked, generator):
        onward = [c for c in candidates if (c.level - editable.level) * (level - passage.level) > 0]
        # With no neighbours to differ from, a single rewrite prefers few and plain words.
        costs = {
            c: cost(c, targets[editable]) + boldness(networks.editor, editable, c.plain)
            for c in onward
        }
        chosen[editable] = min(costs, key=costs.__getitem__, default=Candidate.original(editable))
        yield len(chosen), len(targets)
    text = _assemble(passage, level, chosen).text
    return text, UNCHANGED if text == passage.text else None


@torch.no_grad()
def raw_drafts(
    networks: Networks, editable: Editable, levels: Sequence[int], generator: torch.Generator
) -> list[str]:
    rewrites = [rewrite for _, rewrite in draw(networks, {editable: levels}, generator)]
    return [rewrite.text if rewrite else editable.sentence.plain for rewrite in rewrites]


def _target(passage: Passage, editable: Editable, level: int) -> float:
    """A sentence goes from its own level to an end as the whole text goes from its own."""
    end = LEVELS if level > passage.level else 1
    share = 0.0 if level == passage.level else (level - passage.level) / (end - passage.level)
    return editable.level + share * (end - editable.level)


def _in_batches(
    networks: Networks, asked: Mapping[Editable, Sequence[float]], generator: torch.Generator
) -> Iterator[tuple[Editable, list[Candidate]]]:
    editables = sorted(asked, key=lambda editable: len(editable.sentence.plain))
    size = _BATCH[networks.device.type] // max(map(len, asked.values()), default=1)
    for start in range(0, len(editables), size):
        batch = {editable: asked[editable] for editable in editables[start : start + size]}
        found = find_candidates(networks, batch, generator)
        again = {e: levels for e in batch if (levels := _redraws(e, batch[e], found[e]))}
        if again:
            for editable, more in find_candidates(networks, again, generator).items():
                found[editable] = list({c.spliced.text: c for c in more + found[editable]}.values())
        yield from found.items()


def _redraws(editable: Editable, asked: Sequence[float], found: list[Candidate]) -> list[float]:
    """Levels at which to try again: around each outermost goal that no candidate reaches."""
    levels: list[float] = []
    for goal in sorted({min(asked), max(asked)}):
        reached = [shortfall(c, goal) for c in (Candidate.original(editable), *found)]
        if not found or min(reached) > _TOLERATED_SHORTFALL:
            levels += np.linspace(
                max(0.5, goal - 3), min(LEVELS + 0.5, goal + 3), _REDRAWS
            ).tolist()
    return levels


def _assemble(passage: Passage, level: int, chosen: Mapping[Editable, Candidate]) -> Level:
    text, cursor = "", 0
    changes: list[Span] = []
    for (start, end), editable in passage.parts:
        text += passage.text[cursor:start]
        spliced = chosen[editable].spliced
        changes += [(len(text) + a, len(text) + b) for a, b in spliced.changes]
        text, cursor = text + spliced.text, end
    text += passage.text[cursor:]
    measured = fmean([chosen[e].level for _, e in passage.parts] or [MIDDLE_LEVEL])
    shared = overlap(passage.words, vocabulary(text))
    return Level(level, text, measured, shared, changes)
