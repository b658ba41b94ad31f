"""A map of the user's own texts."""

from collections.abc import Sequence

import torch

from maclasa.atlas.layout import Layout, lay_out
from maclasa.checkpoint.networks import Networks
from maclasa.text.layout import sentence_spans

_PIECE_BYTES = 500  # Even at one token a byte, this fits the encoder.


def lay_out_texts(networks: Networks, texts: Sequence[str], seed: int) -> Layout:
    """A long text stands at the mean of its sentences' latents."""
    pieces = [_pieces(text) for text in texts]
    means = networks.encoder.posteriors([piece for row in pieces for piece in row]).mean.cpu()
    latents = torch.stack([rows.mean(0) for rows in means.split([len(row) for row in pieces])])
    return Layout(list(texts), latents, lay_out(latents, seed))


def _pieces(text: str) -> list[str]:
    if len(text.encode()) <= _PIECE_BYTES:
        return [text]
    pieces = []
    for start, end in sentence_spans(text) or [(0, len(text))]:
        size = _PIECE_BYTES if text[start:end].isascii() else _PIECE_BYTES // 4
        pieces += [text[first : min(end, first + size)] for first in range(start, end, size)]
    return pieces
