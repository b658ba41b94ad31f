"""Train the editor: first to rewrite, then also to criticise rewrites."""

import random
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from maclasa.models.editor import Editor, Source
from maclasa.models.flow import Flow, level_of
from maclasa.text.words import find_words, vocabulary
from maclasa.training.cluster import mixed_precision
from maclasa.training.ladders import LadderExample, Review
from maclasa.training.loop import optimise, plan_batches
from maclasa.training.recipe import CriticSchedule, Schedule

_TARGETS_PER_SOURCE = 3  # They share one reading of the source.
_LOCKED_SHARE = 0.12
_LOWER_CASE_SHARE = 0.08
_PLAIN_SOURCE_SHARE = 0.6
_FLAW_WEIGHT = 8.0  # These two are against nats per rewrite.
_GRADE_WEIGHT = 25.0


class Rewriting:
    """The task of turning one rung of a ladder into another, told only by the latent.

    The editor gets what it will get in use: the source's latent, with the axis moved to the
    target's level. `latents` has a row for each rung of each ladder, in order.
    """

    def __init__(self, flow: Flow, ladders: Sequence[LadderExample], latents: Tensor) -> None:
        self.flow, self.ladders, self.latents = flow, ladders, latents
        self._first_rows = [0, *accumulate(len(ladder.rungs) for ladder in ladders)]

    def plan(self, editor: Editor, batch_size: int, steps: int, seed: int) -> list[list[int]]:
        lengths = [len(ids) for ids in editor.token_ids([each.rungs[0] for each in self.ladders])]
        return plan_batches(lengths, batch_size, steps, seed)

    def loss(self, editor: Editor, batch: list[int], chance: random.Random) -> Tensor:
        sources: list[Source] = []
        owners, rewrites, rows, grades = [], [], [], []
        for index in batch:
            ladder = self.ladders[index]
            start = _draw_source(ladder.rungs, chance)
            others = [rung for rung in range(len(ladder.rungs)) if rung != start]
            targets = chance.sample(others, min(_TARGETS_PER_SOURCE, len(others)))
            texts = _recased([ladder.rungs[rung] for rung in (start, *targets)], chance)
            owners += [len(sources)] * len(targets)
            sources.append(_with_locks(texts, ladder.keep, chance))
            rewrites += texts[1:]
            rows += [self._first_rows[index] + start] * len(targets)
            grades += [ladder.grade(rung + chance.uniform(-0.5, 0.5)) for rung in targets]
        with torch.no_grad():
            moved = self.flow.move(self.latents[rows], level_of(torch.tensor(grades)))
        with mixed_precision(editor.device):
            reading = editor.read(sources).select(torch.tensor(owners))
            return editor(reading, rewrites, moved.to(editor.device)).mean()


def train_editor(
    schedule: Schedule, editor: Editor, task: Rewriting, progress: Path, seed: int
) -> None:
    tokens: set[int] = set()
    for ladder in task.ladders:
        rungs = [set(ids) for ids in editor.token_ids(ladder.rungs)]
        tokens |= set.union(*rungs) - set.intersection(*rungs)
    editor.edit_tokens[sorted(tokens)] = True
    batches = task.plan(editor, schedule.batch_size, schedule.steps, seed)

    def objective(step: int) -> dict[str, Tensor]:
        return {"loss": task.loss(editor, batches[step], random.Random(f"editor {seed} {step}"))}

    optimise(objective, {editor: schedule.learning_rate}, schedule.steps, progress, seed)


def train_critic(
    schedule: CriticSchedule,
    editor: Editor,
    task: Rewriting,
    reviews: Sequence[Review],
    progress: Path,
    seed: int,
) -> None:
    """The critic shares the editor's weights, so rewriting is rehearsed at each step."""
    lengths = [len(ids) for ids in editor.token_ids([review.text for review in reviews])]
    batches = plan_batches(lengths, schedule.batch_size, schedule.steps, seed)
    rehearsals = task.plan(editor, schedule.ladders, schedule.steps, seed + 1)

    def objective(step: int) -> dict[str, Tensor]:
        chance = random.Random(f"critic {seed} {step}")
        flaws, grades = _critique_losses(editor, [reviews[i] for i in batches[step]], chance)
        rewriting = task.loss(editor, rehearsals[step], chance)
        loss = rewriting + _FLAW_WEIGHT * flaws + _GRADE_WEIGHT * grades
        return {"loss": loss, "rewriting": rewriting, "flaws": flaws, "grades": grades}

    optimise(objective, {editor: schedule.learning_rate}, schedule.steps, progress, seed)


def _critique_losses(
    editor: Editor, reviews: Sequence[Review], chance: random.Random
) -> tuple[Tensor, Tensor]:
    sources, owners, drafts, grades = [], [], [], []
    for owner, review in enumerate(reviews):
        texts = _recased([review.text, *review.grades], chance)
        sources.append(_with_locks(texts, [], chance))
        owners += [owner] * len(review.grades)
        drafts += texts[1:]
        grades += [torch.nan if grade is None else grade for grade in review.grades.values()]
    with mixed_precision(editor.device):
        critique = editor.criticise(editor.read(sources).select(torch.tensor(owners)), drafts)
    wanted = torch.tensor(grades, device=editor.device)
    flawed = wanted.isnan()
    errors = (critique.grades - wanted.nan_to_num()).square() * ~flawed
    return binary_cross_entropy_with_logits(critique.flaws, flawed.float()), errors.mean()


def _draw_source(rungs: list[str], chance: random.Random) -> int:
    """A rung to which the others only add words is a plain statement, and users bring many."""
    plain = rungs.index(min(rungs, key=len))
    words = vocabulary(rungs[plain]) - {"a", "an"}
    if all(words <= vocabulary(text) for text in rungs) and chance.random() < _PLAIN_SOURCE_SHARE:
        return plain
    return chance.randrange(len(rungs))


def _recased(texts: list[str], chance: random.Random) -> list[str]:
    return [text.capitalize() for text in texts] if chance.random() < _LOWER_CASE_SHARE else texts


def _with_locks(texts: list[str], keep: list[str], chance: random.Random) -> Source:
    """The first text, with locks on some of the words that all the others keep."""
    shared = set.intersection(*map(vocabulary, texts))
    wanted = vocabulary(" ".join(keep))
    locked = [
        (word.start, word.end)
        for word in find_words(texts[0])
        if word.key in shared and (word.key in wanted or chance.random() < _LOCKED_SHARE)
    ]
    return Source(texts[0], locked)
