"""A map of the user's own texts."""

from collections.abc import Sequence

import torch

from maclasa.atlas.layout import Layout, lay_out
from maclasa.checkpoint.networks import Networks
from maclasa.text.layout import sentence_spans

_WHOLE_CHARACTERS = 500  # Even as one token a character, this fits the encoder.


def lay_out_texts(networks: Networks, texts: Sequence[str], seed: int) -> Layout:
    """A long text stands at the mean of its sentences' latents."""
    pieces = [_pieces(text) for text in texts]
    means = networks.encoder.posteriors([piece for row in pieces for piece in row]).mean.cpu()
    latents = torch.stack([rows.mean(0) for rows in means.split([len(row) for row in pieces])])
    return Layout(list(texts), latents, lay_out(latents, seed))


def _pieces(text: str) -> list[str]:
    if len(text) <= _WHOLE_CHARACTERS:
        return [text]
    return [
        text[start : min(end, start + _WHOLE_CHARACTERS)]
        for first, end in sentence_spans(text) or [(0, len(text))]
        for start in range(first, end, _WHOLE_CHARACTERS)
    ]
