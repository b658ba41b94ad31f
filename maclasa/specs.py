"""Descriptions of a model's parts, shared by training recipes and checkpoint manifests."""

from typing import Annotated, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    StringConstraints,
    model_validator,
)

# Fit to be part of a tensor's or a file's name.
Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]*$")]
Label = Annotated[str, StringConstraints(min_length=1)]
Examples = dict[Label, list[str]]  # A taught aspect: each label's texts.


class Spec(BaseModel):
    """Immutable settings in which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Pretrained(Spec):
    """A model on the Hub or in a folder."""

    name: str
    revision: str | None = None


class Backbone(Pretrained):
    """A frozen transformer with LoRA adapters on its linear layers; with no rank, trained whole."""

    lora_rank: PositiveInt | None = None


class Aspect(Spec):
    """One thing to steer, such as the topic."""

    labels: tuple[Label, ...] = Field(min_length=2)
    energy_weight: PositiveFloat = 1.0

    @model_validator(mode="after")
    def _labels_differ(self) -> Self:
        if len({label.lower() for label in self.labels}) < len(self.labels):
            raise ValueError("a label is listed twice")
        return self


class Slider(Spec):
    """The flow and the editor."""

    editor: Backbone
    flow_steps: PositiveInt = 4
    flow_width: PositiveInt = 128


class Architecture(Spec):
    """All that is needed to build the networks before their weights are loaded."""

    encoder: Backbone
    writer: Backbone
    latent_size: PositiveInt = 128
    classifier_width: PositiveInt = 128
    mixture_components: PositiveInt = 32
    slider: Slider | None = None
    atlas_size: Annotated[int, Field(ge=10)] | None = None

    @property
    def backbones(self) -> list[Backbone]:
        return [self.encoder, self.writer, *([self.slider.editor] if self.slider else [])]
