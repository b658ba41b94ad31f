"""Train the writer on the best of its own drafts, so that in use it needs few of them."""

import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import torch
from torch import Tensor
from tqdm.auto import tqdm

from maclasa.checkpoint.networks import Networks
from maclasa.models.backbones import map_by_length
from maclasa.models.devices import seeded
from maclasa.models.writer import Writer
from maclasa.text.offensive import is_offensive
from maclasa.text.sentences import is_clean_prose
from maclasa.training.loop import optimise, plan_batches
from maclasa.training.recipe import PolishSchedule
from maclasa.training.stages.writer import Lesson, Reconstruction, loss_per_token

_LATENTS_PER_REQUEST = 128
_ASPECT_CHANCE = 0.55  # That a request names any one aspect.
_PROMPT_CHANCE = 0.7
_LEAST_PROBABILITY = 0.7  # Of the requested labels together.
# Against the plain language model's nats per token.
_FAITHFULNESS_WEIGHT = 3.0
_REPEAT_COST = 0.25


@torch.no_grad()
def choose_drafts(
    schedule: PolishSchedule, networks: Networks, reader: Writer, task: Reconstruction, seed: int
) -> list[Lesson]:
    """For requests like the corpus's texts, each latent's best draft.

    `reader` is an untrained writer, which is to say the plain language model.
    """
    chance, generator = random.Random(seed), seeded(networks.device, seed)
    examples, weights = task.data.examples, task.prior_weights.tolist()
    prompts = sorted({example.prompt for example in examples})
    lengths = dict(zip(prompts, map(len, reader.token_ids(prompts)), strict=True))
    equally_long = defaultdict(list)
    for example in examples:
        equally_long[lengths[example.prompt]].append(example.prompt)

    count = min(_LATENTS_PER_REQUEST, schedule.latents)
    lessons: list[Lesson] = []
    for model in tqdm(
        chance.choices(examples, weights, k=-(-schedule.latents // count)), leave=False
    ):
        attributes = {
            name: networks.aspects[name].labels[shares.index(max(shares))]
            for name, shares in model.labels.items()
            if name in networks.aspects and chance.random() < _ASPECT_CHANCE
        }
        openings = [""] * count
        if chance.random() < _PROMPT_CHANCE:
            openings = chance.choices(equally_long[lengths[chance.choice(prompts)]], k=count)
        latents = networks.steering.draw(attributes, count, generator)
        repeated, starts = latents.repeat(schedule.drafts, 1), openings * schedule.drafts
        drafts = networks.decoder(repeated, starts, schedule.temperature, generator)
        texts = [(s + draft.continuation).strip() for s, draft in zip(starts, drafts, strict=True)]
        merits, best = _merits(networks, reader, texts, repeated, attributes).view(-1, count).max(0)
        lessons += [
            (texts[draft * count + row], openings[row], latent)
            for row, (draft, latent) in enumerate(zip(best.tolist(), latents.cpu(), strict=True))
            if merits[row].isfinite()
        ]
    return lessons


def polish_writer(
    schedule: PolishSchedule,
    writer: Writer,
    lessons: list[Lesson],
    task: Reconstruction,
    progress: Path,
    seed: int,
) -> None:
    """Real texts are rehearsed at each step, or the writer's range would narrow."""
    lengths = [len(ids) for ids in writer.token_ids([text for text, _, _ in lessons])]
    batches = plan_batches(lengths, schedule.batch_size, schedule.steps, seed)

    def objective(step: int) -> dict[str, Tensor]:
        rows = torch.multinomial(task.prior_weights, schedule.rehearsed, replacement=True).tolist()
        return {
            "loss": loss_per_token(writer, [lessons[i] for i in batches[step]] + task.lessons(rows))
        }

    optimise(objective, {writer: schedule.learning_rate}, schedule.steps, progress, seed)


def _merits(
    networks: Networks,
    reader: Writer,
    texts: list[str],
    latents: Tensor,
    attributes: dict[str, str],
) -> Tensor:
    """Fluent, true to the latent and the attributes, and not repetitive; -inf if unfit."""
    read = networks.encoder.posteriors(texts).mean
    labels = latents.new_zeros(len(texts))
    for aspect, label in attributes.items():
        labels += networks.classifiers.log_probability(read, aspect, label)
    faithfulness = torch.cosine_similarity(
        networks.whitening.whiten(read), networks.whitening.whiten(latents)
    )

    def surprises(batch: list[str]) -> Tensor:
        totals = reader(batch, latents.new_zeros(len(batch), latents.shape[1]), [""] * len(batch))
        return totals.cpu() / torch.tensor([len(ids) + 1 for ids in reader.token_ids(batch)])

    merits = (labels + _FAITHFULNESS_WEIGHT * faithfulness).cpu()
    merits -= torch.stack(map_by_length(surprises, texts, networks.encoder.batch_size))
    merits -= _REPEAT_COST * torch.tensor([_repeats(text) for text in texts])
    fit = torch.tensor([is_clean_prose(text) and not is_offensive(text) for text in texts])
    return merits.where(fit & (labels.exp().cpu() >= _LEAST_PROBABILITY), -torch.inf)


def _repeats(text: str) -> int:
    """A language model finds repetition likely. Longer words count, by their first letters."""
    stems = Counter(word[:5] for word in re.findall(r"[a-z]{4,}", text.lower()))
    return stems.total() - len(stems)
