"""Writing new text: draw latents, steer them, decode, and check what was written."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor

from maclasa.checkpoint.networks import Networks
from maclasa.decoding.decoder import Draft
from maclasa.errors import InputError, MacLaSaError
from maclasa.models.backbones import token_ids
from maclasa.options import MAX_PROMPT_TOKENS, MIDDLE_LEVEL, SENTIMENT
from maclasa.text.offensive import is_offensive, names_a_group
from maclasa.text.sentences import ends_sentence
from maclasa.types import Sample

SPARE_DRAFTS = 5  # On a CPU, six drafts take little longer than one.
PASS_MARK = 0.8  # The probability that each requested label needs when texts are verified.
LEVEL_TOLERANCE = 3  # How far a text may lie from the requested level and still match.
# A latent's particulars clash with opening words that it knows nothing of, so it gets fewer.
_PROMPTED_SPREAD = 0.7
_MERIT_PER_LEVEL = 0.15
_ROUNDS = 4
_MOST_DRAFTS_PER_TEXT = 6
_USUAL_TOKENS = 32  # Of a text with a short prompt.
_BATCH = {"cpu": 64, "cuda": 1024}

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
) -> Iterator[list[Sample]]:
    """The texts that pass in each round of drafts, if any."""
    length = max(
        len(token_ids(networks.decoder.tokenizer, [request.prompt])[0]),
        networks.encoder.tokenize([request.prompt])["input_ids"].shape[1],
    )
    if length > MAX_PROMPT_TOKENS:
        raise InputError(f"The prompt has {length} tokens; the limit is {MAX_PROMPT_TOKENS}.")
    batch = _batch_size(networks, length)
    taken: set[str] = set()
    while len(taken) < n:
        yield from _write_some(
            networks, request, min(batch, n - len(taken)), batch, taken, generator
        )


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
                if not _is_unfit(networks, "", draft):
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


def _write_some(
    networks: Networks,
    request: Request,
    wanted: int,
    batch: int,
    taken: set[str],
    generator: torch.Generator,
) -> Iterator[list[Sample]]:
    """Add up to `wanted` texts to `taken`. Misses are redrawn; at last the closest ones stand."""
    missing = wanted
    misses: dict[str, _Candidate] = {}
    drawn = 0
    for _ in range(_ROUNDS):
        count = missing
        if request.verify:  # Enough to finish, at the rate at which drafts have passed.
            per_text = min(_MOST_DRAFTS_PER_TEXT, (drawn + 1) / (wanted - missing + 1))
            count = min(batch, round(missing * per_text) + SPARE_DRAFTS)
        drawn += count
        drafts = {c.sample.text: c for c in _draft(networks, request, count, generator)}
        misses |= {text: candidate for text, candidate in drafts.items() if not candidate.passes}
        passed = _take([c for c in drafts.values() if c.passes], missing, taken)
        missing -= len(passed)
        yield passed
        # With a full batch's worth, the caller asks for the rest together with later texts.
        if not missing or wanted - missing >= batch / 2:
            return
    if closest := _take(misses.values(), missing, taken):
        yield closest
    elif missing == wanted:
        raise MacLaSaError(
            "The model found no further text that is new and inoffensive. "
            "Try other opening words or a higher temperature."
        )


def _take(candidates: Iterable[_Candidate], n: int, taken: set[str]) -> list[Sample]:
    new = [candidate for candidate in candidates if candidate.sample.text not in taken]
    best = [c.sample for c in sorted(new, key=lambda c: c.merit, reverse=True)[:n]]
    taken.update(sample.text for sample in best)
    return best


def _draft(
    networks: Networks, request: Request, n: int, generator: torch.Generator
) -> list[_Candidate]:
    spread = _PROMPTED_SPREAD if request.prompt else 1.0
    latents = networks.steering.draw(
        request.attributes, n, generator, request.sampler, request.prior, request.weights, spread
    )
    if request.level is not None:
        latents = networks.flow.move(latents, latents.new_full([n], request.level))
    drafts = networks.decoder(latents, request.prompt, request.temperature, generator)
    return _assess(networks, request, drafts)


def _assess(networks: Networks, request: Request, drafts: list[Draft]) -> list[_Candidate]:
    """Drop offensive drafts and score the others. Only `verify` lets the scores count."""
    texts = [(request.prompt + draft.continuation).strip() for draft in drafts]
    candidates = []
    for draft, text, (scores, level) in zip(drafts, texts, classify(networks, texts), strict=True):
        if _is_unfit(networks, request.prompt, draft):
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


def _is_unfit(networks: Networks, prompt: str, draft: Draft) -> bool:
    """It adds a slur or an obscenity, or the whole reads as negative about a group of people."""
    text = prompt + draft.continuation
    if is_offensive(draft.continuation):
        return True
    if not names_a_group(text):
        return False
    ((scores, level),) = classify(networks, [text])
    if level is None:
        return scores.get(SENTIMENT, {}).get("negative", 0) > 0.5
    return level < MIDDLE_LEVEL


def _batch_size(networks: Networks, prompt_tokens: int = 0) -> int:
    """A long prompt gets fewer rows, which bounds a round's time and memory."""
    return _BATCH[networks.device.type] * _USUAL_TOKENS // max(_USUAL_TOKENS, prompt_tokens + 24)
