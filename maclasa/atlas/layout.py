"""Latents with fixed places on a plane, and the ways between the two."""

import json
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

from maclasa.models.weights import Weights

_PERPLEXITY = 40
_PLACING_NEIGHBOURS = 20
_PLACING_SOFTNESS = 0.05  # In cosine similarity.
_CLUSTER_RADIUS = 0.12  # The plane runs from -1 to 1.
_BLENDED_NEIGHBOURS = 4


def lay_out(latents: Tensor, seed: int) -> Tensor:
    """t-SNE, scaled to run from -1 to 1."""
    from sklearn.manifold import TSNE  # Slow to import, and a shipped layout needs none.

    perplexity = max(1, min(_PERPLEXITY, (len(latents) - 1) / 3))
    tsne = TSNE(perplexity=perplexity, metric="cosine", random_state=seed)
    places = torch.tensor(tsne.fit_transform(latents.cpu().numpy()))
    low, high = places.aminmax(dim=0)
    return 2 * (places - low) / (high - low).clamp(min=1e-9) - 1


@dataclass(frozen=True)
class Layout:
    texts: list[str]
    latents: Tensor
    places: Tensor

    @classmethod
    def from_weights(cls, weights: Weights) -> Self:
        texts = json.loads(weights["texts"].numpy().tobytes())
        latents, places = weights["latents"].float(), weights["places"].float()
        if len(latents) != len(texts) or places.shape != (len(texts), 2):
            raise ValueError("its tensors differ in length")
        return cls(texts, latents, places)

    def to_weights(self) -> Weights:
        texts = torch.frombuffer(bytearray(json.dumps(self.texts).encode()), dtype=torch.uint8)
        return {"texts": texts, "latents": self.latents.half(), "places": self.places.half()}

    def nearest(self, latents: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Cosine similarities and rows of each latent's nearest neighbours."""
        similarities = normalize(latents) @ normalize(self.latents).T
        return similarities.topk(min(count, len(self.texts)))

    def place(self, latents: Tensor) -> Tensor:
        """Among the neighbours' densest cluster: a mean of them all can fall in empty space."""
        similarities, rows = self.nearest(latents, _PLACING_NEIGHBOURS)
        weights, places = (similarities / _PLACING_SOFTNESS).softmax(1), self.places[rows]
        clusters = (torch.cdist(places, places) < _CLUSTER_RADIUS) * weights[:, None]
        densest = clusters[torch.arange(len(rows)), clusters.sum(2).argmax(1)]
        return (normalize(densest, p=1)[..., None] * places).sum(1)

    def place_along(self, latents: Tensor) -> Tensor:
        """For a track: a soft mean over the whole atlas, which glides from cluster to cluster."""
        similarities, rows = self.nearest(latents, len(self.texts))
        return ((similarities / _PLACING_SOFTNESS).softmax(1)[..., None] * self.places[rows]).sum(1)

    def latent_at(self, place: Tensor) -> Tensor:
        """A blend of the nearest points, in which a point that is hit stands alone."""
        count = min(_BLENDED_NEIGHBOURS, len(self.texts))
        distances, rows = (self.places - place).norm(dim=1).topk(count, largest=False)
        return normalize((distances + 1e-4) ** -2, p=1, dim=0) @ self.latents[rows]
