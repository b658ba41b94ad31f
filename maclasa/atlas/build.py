"""Making the atlas that a checkpoint carries."""

from collections.abc import Container

from tqdm.auto import tqdm

from maclasa import generation
from maclasa.atlas.layout import Layout, lay_out
from maclasa.checkpoint.networks import Networks
from maclasa.errors import DataError
from maclasa.models.devices import seeded

_CHUNK = 240
_TEMPERATURE = 0.65
_PATIENCE = 5  # Give up after this many times the draws that would do if none were dropped.


def build_layout(networks: Networks, size: int, corpus: Container[str], seed: int) -> Layout:
    """Texts decoded from the prior, each at its own latent. None is a text of `corpus`."""
    generator = seeded(networks.device, seed)
    texts: dict[str, None] = {}
    chunk = min(_CHUNK, size)
    for _ in tqdm(range(0, _PATIENCE * size, chunk), total=size // chunk, leave=False):
        latents = networks.priors.mixture(chunk, generator)
        decoded = generation.decode(networks, latents, _TEMPERATURE, generator)
        texts |= dict.fromkeys(text for text in decoded if text not in corpus)
        if len(texts) >= size:
            kept = list(texts)[:size]
            latents = networks.encoder.posteriors(kept).mean.cpu().contiguous()
            return Layout(kept, latents, lay_out(latents, seed))
    raise DataError(f"The writer gave only {len(texts)} new texts for an atlas of {size}.")
