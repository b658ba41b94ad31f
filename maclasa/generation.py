"""Writing new text: draw latents, steer them, decode, and check what was written."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from maclasa.checkpoint.networks import Networks
from maclasa.errors import InputError, MacLaSaError
from maclasa.models.decoding import Draft
from maclasa.options import MAX_PROMPT_TOKENS
from maclasa.sampling.energy import attribute_energy
from maclasa.sampling.langevin import run_langevin
from maclasa.sampling.ode import solve_ode
from maclasa.sampling.resampling import draw_conditioned
from maclasa.text.offensive import is_offensive
from maclasa.text.sentences import ends_sentence
from maclasa.types import Sample

DRAFTS_PER_TEXT = 5
PASS_MARK = 0.8  # The probability that each requested label needs when texts are verified.
LEVEL_TOLERANCE = 3  # How far a text may lie from the requested level and still match.
_MERIT_PER_LEVEL = 0.15
_ROUNDS = 3
_CPU_BATCH = 80
_CUDA_BATCH = 640

Scores = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Request:
    """Checked arguments of `MacLaSa.generate`."""

    attributes: Mapping[str, str]
    weights: Mapping[str, float]
    prompt: str
    sampler: str
    prior: str
    verify: bool
    temperature: float
    level: int | None = None


@dataclass(frozen=True)
class _Candidate:
    sample: Sample
    passes: bool
    merit: float


@torch.no_grad()
def generate(
    networks: Networks, request: Request, n: int, generator: torch.Generator
) -> list[Sample]:
    length = max(
        len(networks.decoder.writer.tokenize([request.prompt])[0]),
        networks.encoder.tokenize([request.prompt])["input_ids"].shape[1],
    )
    if length > MAX_PROMPT_TOKENS:
        raise InputError(f"The prompt has {length} tokens; the limit is {MAX_PROMPT_TOKENS}.")
    drafts_per_text = DRAFTS_PER_TEXT if request.verify else 1
    group = _batch_size(networks) // drafts_per_text
    samples: list[Sample] = []
    while len(samples) < n:
        taken = {sample.text for sample in samples}
        wanted = min(group, n - len(samples))
        samples += _best_of(networks, request, wanted, drafts_per_text, taken, generator)
    return samples


@torch.no_grad()
def decode(
    networks: Networks, latents: Tensor, temperature: float, generator: torch.Generator
) -> list[str]:
    """One text for each latent. An offensive one is drawn again, with more randomness."""
    texts: dict[int, str] = {}
    for attempt in range(2 * _ROUNDS):
        pending = [row for row in range(len(latents)) if row not in texts]
        for start in range(0, len(pending), _batch_size(networks)):
            rows = pending[start : start + _batch_size(networks)]
            drafts = networks.decoder(latents[rows], "", temperature + 0.3 * attempt, generator)
            for row, draft in zip(rows, drafts, strict=True):
                if not is_offensive(draft.continuation):
                    texts[row] = draft.continuation.strip()
    if len(texts) < len(latents):
        raise MacLaSaError("A latent decodes only to offensive text.")
    return [texts[row] for row in range(len(latents))]


@torch.no_grad()
def classify(networks: Networks, texts: list[str]) -> list[tuple[Scores, float | None]]:
    """Each text's probabilities, and its level if the checkpoint has a slider."""
    latents = networks.encoder.posteriors(texts).mean
    levels = networks.flow.levels(latents).tolist() if networks.has_slider else [None] * len(texts)
    scores: list[Scores] = [{} for _ in texts]
    for name, aspect in networks.aspects.items():
        rows = networks.classifiers(latents, name).exp().tolist()
        for score, row in zip(scores, rows, strict=True):
            score[name] = dict(zip(aspect.labels, row, strict=True))
    return list(zip(scores, levels, strict=True))


def draw_latents(
    networks: Networks, request: Request, n: int, generator: torch.Generator
) -> Tensor:
    latents = _draw_steered(networks, request, n, generator)
    if request.level is None:
        return latents
    return networks.flow.move(latents, latents.new_full([n], request.level))


def _draw_steered(
    networks: Networks, request: Request, n: int, generator: torch.Generator
) -> Tensor:
    classifiers, priors, attributes = networks.classifiers, networks.priors, request.attributes
    if request.prior == "conditional":
        likelihood = attribute_energy(classifiers, attributes, dict.fromkeys(attributes, 1.0))
        start = draw_conditioned(priors.mixture, likelihood, n, generator)
    else:
        start = getattr(priors, request.prior)(n, generator)
    if request.sampler == "random" or not attributes:
        return start
    space = networks.whitening
    energy = space.energy(attribute_energy(classifiers, attributes, request.weights))
    if request.sampler == "langevin":
        return space.restore(run_langevin(energy, space.whiten(start), generator))
    return space.restore(solve_ode(energy, space.whiten(start)))


def _best_of(
    networks: Networks,
    request: Request,
    wanted: int,
    drafts_per_text: int,
    taken: set[str],
    generator: torch.Generator,
) -> list[Sample]:
    """Up to `wanted` new texts. Misses are redrawn a few times; then the closest ones stand."""
    pool: dict[str, _Candidate] = {}
    for _ in range(_ROUNDS):
        missing = wanted - sum(candidate.passes for candidate in pool.values())
        if missing <= 0:
            break
        latents = draw_latents(networks, request, missing * drafts_per_text, generator)
        drafts = networks.decoder(latents, request.prompt, request.temperature, generator)
        for candidate in _assess(networks, request, drafts):
            if candidate.sample.text not in taken:
                pool.setdefault(candidate.sample.text, candidate)
    if not pool:
        raise MacLaSaError(
            "The model found no further text that is new and inoffensive. "
            "Try other opening words or a higher temperature."
        )
    ranked = sorted(pool.values(), key=lambda c: (c.passes, c.merit), reverse=True)
    return [candidate.sample for candidate in ranked[:wanted]]


def _assess(networks: Networks, request: Request, drafts: list[Draft]) -> list[_Candidate]:
    """Drop offensive drafts and score the others. Only `verify` lets the scores count."""
    texts = [(request.prompt + draft.continuation).strip() for draft in drafts]
    candidates = []
    for draft, text, (scores, level) in zip(drafts, texts, classify(networks, texts), strict=True):
        if is_offensive(draft.continuation):
            continue
        asked = [(scores[aspect], label) for aspect, label in request.attributes.items()]
        matches = all(shares[label] == max(shares.values()) for shares, label in asked)
        miss = 0.0 if request.level is None or level is None else abs(level - request.level)
        matches = matches and miss <= LEVEL_TOLERANCE
        passes, merit = ends_sentence(text) and not draft.forced, 0.0
        if request.verify:
            passes = (
                passes and matches and all(shares[label] >= PASS_MARK for shares, label in asked)
            )
            merit = draft.fluency + sum(math.log(shares[label] + 1e-9) for shares, label in asked)
            merit -= _MERIT_PER_LEVEL * miss
        candidates.append(_Candidate(Sample(text, scores, matches, level), passes, merit))
    return candidates


def _batch_size(networks: Networks) -> int:
    return _CUDA_BATCH if networks.device.type == "cuda" else _CPU_BATCH
