"""What describes a training run. docs/training.md explains each key."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    model_validator,
)

from maclasa.options import SENTIMENT
from maclasa.specs import Architecture, Aspect, Label, Name, Pretrained, Spec

MAX_ROW_CHARACTERS = 1500  # Fits the encoder's 512 tokens.
Share = Annotated[float, Field(ge=0, le=1)]
Grade = Annotated[float, Field(ge=-1, le=1)]


def _located(written: str, info: ValidationInfo) -> str:
    return info.context["locate"](written) if info.context else written


File = Annotated[str, AfterValidator(_located)]  # In a recipe's file, relative to that.


class TrainedAspect(Aspect):
    graded: bool = False  # The two labels are the ends of a scale from -1 to 1.
    steerable: bool = True  # Otherwise it only shapes the latent space.

    @model_validator(mode="after")
    def _scales_have_two_ends(self) -> Self:
        if self.graded and len(self.labels) != 2:
            raise ValueError("a graded aspect has exactly two labels")
        return self


class LabelColumn(Spec):
    """Where a corpus keeps an aspect, and how its values translate."""

    column: str
    values: dict[str, Grade | Label] = Field(default_factory=dict)
    range: tuple[float, float] | None = None
    gain: PositiveFloat = 1.0  # Stretches a range whose ends raters seldom reach.


class Source(Spec):
    file: File | None = None
    hub: str | None = None
    subset: str | None = None
    split: str = "train"
    text: str = "text"
    labels: dict[Name, LabelColumn] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.file is None) == (self.hub is None):
            raise ValueError("give either file or hub")
        return self


class Use(Spec):
    rows: PositiveInt | None = None
    repeats: PositiveInt = 1
    max_characters: int = Field(default=400, ge=1, le=MAX_ROW_CHARACTERS)


class EncoderUse(Use):
    lacks: tuple[Name, ...] = ()  # Aspects of which these texts have no label at all.


class Selection(Spec):
    rows: PositiveInt | None = None
    sentences: Literal["whole", "first", "each"] = "whole"
    without_words: tuple[str, ...] = ()


class WriterUse(Spec):
    take: Selection = Selection()
    balanced_rows: PositiveInt | None = None
    balanced_aspects: tuple[Name, ...] | None = None  # By default, all that are steerable.
    repeats: PositiveInt = 1
    prior_weight: NonNegativeFloat = 1.0


class FlowUse(Use):
    graded: bool = True  # Otherwise a label says only which side a text is on.


class Corpus(Source):
    keep_all: bool = False  # Split long rows, and give the writer its texts uncleaned.
    encoder: EncoderUse | None = None
    writer: WriterUse | None = None
    flow: FlowUse | None = None

    @model_validator(mode="after")
    def _keeping_all_selects_only_rows(self) -> Self:
        take = self.writer.take if self.writer else Selection()
        if self.keep_all and take != Selection(rows=take.rows):
            raise ValueError("with keep_all, writer.take has only rows")
        return self


class Losses(Spec):
    """Weights in the VAE's objective; 0 switches a loss off."""

    elbo: NonNegativeFloat = 0.03
    classification: NonNegativeFloat = 1.0
    discrepancy: NonNegativeFloat = 0.02
    closeness: NonNegativeFloat = 4.0
    kl_threshold: NonNegativeFloat = 1.0
    kl_cycles: PositiveInt = 4


class Schedule(Spec):
    steps: NonNegativeInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat


class JointSchedule(Schedule):
    encoder_learning_rate: PositiveFloat


class WriterSchedule(Schedule):
    borrow_latent: Share = 0.5


class FlowSchedule(Schedule):
    sentiment_weight: NonNegativeFloat = 100.0  # Five times the paper's beta.
    leak_weight: NonNegativeFloat = 10.0


class Stages(Spec):
    encoder: Schedule
    joint: JointSchedule
    classifiers: Schedule
    gan: Schedule
    writer: WriterSchedule
    sort_by_length: bool = True  # Of the labelled texts. Faster, but a batch mixes corpora less.


class CriticSchedule(Schedule):
    ladders: PositiveInt = 4  # Rehearsed at each step.


class SliderTraining(Spec):
    ladders: File
    reviews: File
    flow: FlowSchedule
    editor: Schedule
    critic: CriticSchedule


class PreferenceTraining(Schedule):
    file: File
    adapter_share: Share = 1.0
    blend: Share = 1.0  # The stage's share in the final weights; the rest is the writer before it.
    rehearsed: PositiveInt = 6  # Texts of the corpora at each step.


class Recipe(Spec):
    seed: NonNegativeInt = 0
    architecture: Architecture
    name_finder: Pretrained | None = None
    aspects: dict[Name, TrainedAspect] = Field(min_length=1)
    losses: Losses = Losses()
    stages: Stages
    corpora: dict[Name, Corpus]
    preferences: PreferenceTraining | None = None
    slider: SliderTraining | None = None
    held_out: dict[Name, Source] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _corpora_cover_the_model(self) -> Self:
        corpora = self.corpora.values()
        named = {
            aspect for source in [*corpora, *self.held_out.values()] for aspect in source.labels
        }
        named |= {aspect for corpus in corpora if corpus.encoder for aspect in corpus.encoder.lacks}
        for use in (corpus.writer for corpus in corpora if corpus.writer):
            if unfit := set(use.balanced_aspects or ()) - self.steerable.keys():
                raise ValueError(f"balanced_aspects has {min(unfit)!r}, which is not steerable")
        taught = {aspect for corpus in corpora if corpus.encoder for aspect in corpus.labels}
        if unknown := named - self.aspects.keys():
            raise ValueError(f"a corpus names {min(unknown)!r}, which is not under [aspects]")
        if untaught := self.aspects.keys() - taught:
            raise ValueError(f"no encoder corpus has labels for {min(untaught)!r}")
        if not any(corpus.writer and corpus.writer.prior_weight for corpus in corpora):
            raise ValueError("no corpus has a writer table with a prior_weight above 0")
        if not self.steerable:
            raise ValueError("no aspect is steerable")
        return self

    @model_validator(mode="after")
    def _adapters_are_there_if_needed(self) -> Self:
        if self.losses.closeness and self.architecture.encoder.lora_rank is None:
            raise ValueError("an encoder without a lora_rank needs losses.closeness = 0")
        relaxes = self.preferences and self.preferences.adapter_share < 1
        if relaxes and self.architecture.writer.lora_rank is None:
            raise ValueError("a writer without a lora_rank has no adapter_share")
        return self

    @model_validator(mode="after")
    def _slider_is_whole(self) -> Self:
        if self.slider and not self.architecture.slider:
            raise ValueError("give both [slider] and [architecture.slider], or neither")
        if self.slider and not (SENTIMENT in self.aspects and self.aspects[SENTIMENT].graded):
            raise ValueError(f"a slider needs a graded aspect named {SENTIMENT}")
        return self

    @property
    def steerable(self) -> dict[str, Aspect]:
        return {
            name: Aspect(labels=aspect.labels, energy_weight=aspect.energy_weight)
            for name, aspect in self.aspects.items()
            if aspect.steerable
        }
