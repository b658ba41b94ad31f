"""One way to drive either model that has a sentiment axis: ours, or the paper's DE-VAE."""

import warnings
from collections.abc import Sequence

from torch import Tensor
from tqdm import tqdm

from maclasa.de_vae.model import DeVae
from maclasa.errors import UnchangedWarning
from maclasa.model import MacLaSa
from maclasa.options import LEVELS

Slider = MacLaSa | DeVae


def write_at(model: Slider, features: Tensor, level: int, seed: int) -> list[str]:
    latents = model.from_features(features, level)
    return model.decode(latents) if isinstance(model, DeVae) else model.decode(latents, seed=seed)


def rewrite_all(model: Slider, texts: Sequence[str], levels: Sequence[int], seed: int) -> list[str]:
    asked = zip(tqdm(texts, desc="rewriting", leave=False, disable=None), levels, strict=True)
    if isinstance(model, DeVae):
        return [model.rewrites(text, [level])[0] for text, level in asked]
    with warnings.catch_warnings(action="ignore", category=UnchangedWarning):
        return [model.rewrite(text, level, seed=seed) for text, level in asked]


def ladders_of(model: Slider, texts: Sequence[str], seed: int) -> list[list[str]]:
    sources = tqdm(texts, desc="rewriting", leave=False, disable=None)
    if isinstance(model, DeVae):
        return [model.rewrites(text, range(1, LEVELS + 1)) for text in sources]
    return [[level.text for level in model.ladder(text, seed=seed).levels] for text in sources]
