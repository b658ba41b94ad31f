"""From sentences and latents to rewrites: batched sampling with the attention cache."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache

from maclasa.decoding.draw import draw_tokens, is_time_to_look
from maclasa.models.editor import Editor, Source

_EXTRA_TOKENS = 16  # How much longer than its source a rewrite may grow.


class Rewrite(NamedTuple):
    text: str
    log_probability: float


@torch.inference_mode()
def draw_rewrites(
    editor: Editor,
    sources: Sequence[Source],
    owners: Tensor,
    latents: Tensor,
    temperature: float,
    generator: torch.Generator,
) -> list[Rewrite | None]:
    """For each latent, a rewrite of the source that `owners` names; None if it ran on."""
    read = editor.read(sources)
    vocabulary = editor.vocabulary(read.tokens)
    weights = editor.output_weights(vocabulary)
    # A row may copy from its own source only.
    allowed = editor.edit_tokens.repeat(len(sources), 1).scatter(1, read.tokens, True)
    banned = ~allowed[:, vocabulary][owners]
    reading, biases = read.select(owners), editor.biases(latents)
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    rows = torch.arange(len(latents), device=editor.device)
    tokens = torch.tensor([editor.opening], device=editor.device).repeat(len(rows), 1)
    written = tokens.new_full((len(rows), read.tokens.shape[1] + _EXTRA_TOKENS), editor.end_token)
    going = torch.ones(len(rows), dtype=torch.bool, device=editor.device)
    log_probability = torch.zeros(len(rows), device=editor.device)

    for step in range(written.shape[1]):
        logits = editor.states(tokens, reading, biases, cache)[:, -1] @ weights.T
        scores = logits.float().masked_fill(banned, -torch.inf).log_softmax(-1)
        drawn = draw_tokens(scores, temperature, generator)
        tokens = vocabulary[drawn].where(going[:, None], editor.end_token)
        written[rows, step] = tokens[:, 0]
        log_probability[rows] += scores.gather(1, drawn)[:, 0] * going
        going = tokens[:, 0] != editor.end_token
        if is_time_to_look(step, editor.device) and not going.all():
            kept = going.nonzero()[:, 0]
            if len(kept) == 0:
                break
            rows, tokens, biases, banned, going = (
                each[kept] for each in (rows, tokens, biases, banned, going)
            )
            reading = reading.select(kept)
            cache.self_attention_cache.batch_select_indices(kept)

    texts = editor.tokenizer.batch_decode(written.tolist(), skip_special_tokens=True)
    ended = (written[:, -1] == editor.end_token).tolist()
    return [
        Rewrite(text, score) if whole else None
        for text, score, whole in zip(texts, log_probability.tolist(), ended, strict=True)
    ]
