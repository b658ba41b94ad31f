"""What describes a DE-VAE and its training. docs/papers.md explains each key."""

from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator

from maclasa.options import SENTIMENT
from maclasa.specs import Pretrained, Spec
from maclasa.training.recipe import FlowSchedule, Schedule, Share, Source


class Shape(Spec):
    encoder: Pretrained
    head_width: PositiveInt = 200
    latent_size: PositiveInt = 256
    token_width: PositiveInt = 256
    gru_width: PositiveInt = 512
    invertible: bool = True
    flow_steps: PositiveInt = 3
    flow_width: PositiveInt = 100


class SentenceSchedule(Schedule):
    kl_threshold: NonNegativeFloat = 0.0
    word_dropout: Share = 0.0


class Reviews(Source):
    rows: PositiveInt | None = None

    @field_validator("labels")
    @classmethod
    def _labels_sentiment(cls, labels: dict[str, object]) -> dict[str, object]:
        if set(labels) != {SENTIMENT}:
            raise ValueError(f"give {SENTIMENT} and no other aspect")
        return labels


class DeVaeRecipe(Spec):
    model: Literal["de-vae"]
    seed: NonNegativeInt = 0
    architecture: Shape
    corpus: Reviews
    sentences: SentenceSchedule
    features: FlowSchedule
