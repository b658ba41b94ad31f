"""The front door: checks arguments, then hands over to one feature."""

import copy
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from maclasa import generation, options
from maclasa.atlas.colouring import colour
from maclasa.atlas.explorer import Atlas
from maclasa.atlas.layout import Layout
from maclasa.atlas.own_texts import lay_out_texts
from maclasa.checkpoint.locate import locate
from maclasa.checkpoint.networks import Networks
from maclasa.checkpoint.store import Checkpoint, read_checkpoint, write_checkpoint
from maclasa.errors import (
    CheckpointError,
    InputError,
    UnchangedWarning,
    WeakAspectWarning,
)
from maclasa.models.devices import pick_device, seeded
from maclasa.models.vectors import checked_vectors
from maclasa.publishing.upload import publish
from maclasa.rewriting import ladder as rewriting
from maclasa.rewriting.passage import Passage, read_passage
from maclasa.specs import Examples
from maclasa.teaching.fit import teach
from maclasa.types import Ladder, Map, Progress, Publication, Sample, Steps, Teaching, finish


class MacLaSa:
    """Writes and rewrites text. Only `add_aspect` changes a model, so threads may share one."""

    def __init__(
        self, checkpoint: Checkpoint, device: str | None = None, precision: str = "fast"
    ) -> None:
        self.precision = options.one_of(precision, options.PRECISIONS, "precision")
        self._checkpoint = checkpoint
        self._networks = Networks(checkpoint, pick_device(device), self.precision == "fast")
        for name, examples in checkpoint.manifest.taught.items():
            self._networks, _ = teach(self._networks, name, examples)

    @classmethod
    def from_pretrained(
        cls,
        source: str | Path | None = None,
        *,
        revision: str | None = None,
        device: str | None = None,
        precision: str = "fast",
    ) -> Self:
        """Load the shipped checkpoint, a folder, or a Hub id at an optional revision.

        A `precision` of "float32" turns off the 8-bit and bfloat16 weights.
        """
        return cls(read_checkpoint(locate(source, revision)), device, precision)

    def save_pretrained(self, folder: str | Path) -> None:
        """Save atomically, replacing any checkpoint in `folder` and leaving other files alone."""
        write_checkpoint(self._checkpoint, Path(folder).expanduser())

    def push_to_hub(self, repo_id: str, space: str | bool = True, **settings: Any) -> Publication:
        """Upload the checkpoint with a model card, then a Space that is pinned to that commit.

        Args:
            space: The Space's id; True for the same as `repo_id`; False for no Space.
            settings: `private`, `hardware`, `token`, `overwrite` and `dry_run`.
        """
        return publish(self._checkpoint, repo_id, space, **settings)

    @property
    def aspects(self) -> dict[str, list[str]]:
        """Each aspect's labels."""
        return self._networks.labels

    @property
    def taught(self) -> dict[str, Examples]:
        """Each taught aspect's examples."""
        return copy.deepcopy(self._checkpoint.manifest.taught)

    def add_aspect(
        self, name: str, examples: Mapping[str, Iterable[str]], *, warn: bool = True
    ) -> Teaching:
        """Teach an aspect from about 8 texts for each label, and report how well it separates.

        Warns if it does not. A refusal leaves the model as it was.
        """
        name, checked = options.new_aspect(name, self.aspects), options.examples(examples)
        self._networks, report = teach(self._networks, name, checked)
        taught = self._checkpoint.manifest.taught | {name: checked}
        self._checkpoint = self._checkpoint.with_taught(taught)
        if warn and not report.separates:
            warnings.warn(str(report), WeakAspectWarning, stacklevel=2)
        return report

    def copy(self) -> Self:
        """A model that shares these weights, and can be taught without changing this one."""
        return copy.copy(self)

    @property
    def digest(self) -> str:
        """Names the weights and the taught aspects."""
        return self._checkpoint.manifest.digest

    @property
    def has_slider(self) -> bool:
        """Whether the checkpoint has a flow and an editor, which levels need."""
        return self._networks.has_slider

    @property
    def has_atlas(self) -> bool:
        return "atlas" in self._checkpoint.files

    def preload(self) -> None:
        """Load the writer and the editor now. Otherwise each loads on its first use."""
        _ = self._networks.decoder, self.has_slider and self._networks.editor

    @property
    def device(self) -> torch.device:
        return self._networks.device

    def generate(
        self,
        attributes: Mapping[str, str] | None = None,
        prompt: str | None = "",
        n: int = 1,
        seed: int | None = None,
        sampler: str = "ode",
        verify: bool = True,
        *,
        level: int | None = None,
        prior: str | None = None,
        weights: Mapping[str, float] | None = None,
        temperature: float = options.TEMPERATURE,
    ) -> list[Sample]:
        """Write `n` different texts.

        Args:
            attributes: A label for any of the aspects, such as `{"topic": "sports"}`.
            prompt: Opening words.
            seed: Equal arguments and seed give equal texts on one machine. None draws a seed.
            sampler: "ode", "langevin", or "random", which leaves the prior's draws unsteered.
            verify: Write spare drafts, keep those that our classifiers accept, and redraw misses.
            level: Sentiment from 1 to 20, set on the flow's axis, in place of a sentiment label.
            prior: Where sampling starts: "conditional" (the mixture, given the attributes),
                "mixture", "gan" or "gaussian". By default "conditional", or for the random
                sampler "mixture".
            weights: Each aspect's weight in the energy, in place of the checkpoint's.
            temperature: The randomness of word choice; 0 takes the likeliest word.
        """
        groups = self.stream(
            attributes, prompt, n, seed, sampler, verify,
            level=level, prior=prior, weights=weights, temperature=temperature,
        )  # fmt: skip
        return [sample for group in groups for sample in group]

    def stream(
        self,
        attributes: Mapping[str, str] | None = None,
        prompt: str | None = "",
        n: int = 1,
        seed: int | None = None,
        sampler: str = "ode",
        verify: bool = True,
        *,
        level: int | None = None,
        prior: str | None = None,
        weights: Mapping[str, float] | None = None,
        temperature: float = options.TEMPERATURE,
    ) -> Iterator[list[Sample]]:
        """The texts of `generate`, as they are ready: a group, maybe empty, each round."""
        sampler = options.one_of(sampler, options.SAMPLERS, "sampler")
        if prior is None:
            prior = "mixture" if sampler == "random" else "conditional"
        wanted = options.attributes(attributes, self.aspects)
        request = generation.Request(
            attributes=wanted,
            weights={
                name: options.number(weight, "A weight", options.MAX_ENERGY_WEIGHT)
                for name, weight in options.by_aspect(weights, self.aspects, "The weights").items()
            },
            prompt=options.prompt(prompt),
            sampler=sampler,
            prior=options.one_of(prior, options.PRIORS, "prior"),
            verify=options.flag(verify, "verify"),
            temperature=options.temperature(temperature),
            level=options.level_beside(level, wanted),
        )
        return generation.generate(
            self._networks, request, options.count(n), seeded(self.device, seed)
        )

    def ladder(
        self,
        text: str,
        keep: Collection[str] | None = None,
        seed: int | None = None,
        *,
        progress: Progress | None = None,
    ) -> Ladder:
        """The text at all 20 levels of sentiment, with its names, numbers and layout kept.

        Args:
            keep: Words or phrases of the text that must stay, in any letter case.
            seed: Another seed gives another take. None draws a seed.
            progress: Called with the number of sentences done, and of sentences in all.
        """
        return finish(self.ladder_steps(text, keep, seed), progress)

    def ladder_steps(
        self, text: str, keep: Collection[str] | None = None, seed: int | None = None
    ) -> Steps[Ladder]:
        """`ladder` as a generator, so that a server can do other work between sentences."""
        generator = seeded(self.device, seed)
        return rewriting.build_ladder(self._networks, self._read(text, keep), generator)

    def rewrite(
        self, text: str, level: int, keep: Collection[str] | None = None, seed: int | None = None
    ) -> str:
        """The text at one level. It is quicker than a ladder, and may choose other words.

        Warns, and returns the text as it is, if no rewrite is found.
        """
        rewritten, note = finish(self.rewrite_steps(text, level, keep, seed))
        if note:
            warnings.warn(note, UnchangedWarning, stacklevel=2)
        return rewritten

    def rewrite_steps(
        self, text: str, level: int, keep: Collection[str] | None = None, seed: int | None = None
    ) -> Steps[tuple[str, str | None]]:
        """`rewrite` as a generator, which returns the text and any warning's message."""
        level, generator = options.level(level), seeded(self.device, seed)
        return rewriting.rewrite(self._networks, self._read(text, keep), level, generator)

    def drafts(self, sentence: str, levels: Sequence[int], seed: int | None = None) -> list[str]:
        """The editor's own draw at each level, unchecked and unchosen: for studying the axis."""
        checked = [options.level(level) for level in levels]
        options.count(len(checked))
        parts = self._read(sentence, None).parts
        if len(parts) != 1:
            raise InputError(f"Drafts need one English sentence, and the text has {len(parts)}.")
        return rewriting.raw_drafts(self._networks, parts[0][1], checked, seeded(self.device, seed))

    def features(self, texts: str | Iterable[str]) -> Tensor:
        """The texts' latents after the flow. The last column is the sentiment axis."""
        return self._networks.flow.features(self.encode(texts).to(self.device)).cpu()

    def from_features(self, features: Tensor | ArrayLike, level: int) -> Tensor:
        """The latents that have these features, with the sentiment axis set to `level`."""
        rows = self._vectors(features, "Features")
        levels = rows.new_full([len(rows)], options.level(level))
        return self._networks.flow.at_levels(rows, levels).cpu()

    def encode(self, texts: str | Iterable[str]) -> Tensor:
        """The posterior means, as a (texts, latent size) tensor on the CPU."""
        checked = options.texts(texts)
        if not checked:
            return torch.empty(0, self._networks.priors.size)
        return self._networks.encoder.posteriors(checked).mean.cpu().contiguous()

    def decode(
        self, latents: Tensor | ArrayLike, *, seed: int | None = None, temperature: float = 0.0
    ) -> list[str]:
        """A text for each latent. It has the gist of the encoded text, not its words."""
        rows, generator = self._vectors(latents, "Latents"), seeded(self.device, seed)
        return generation.decode(self._networks, rows, options.temperature(temperature), generator)

    def interpolate(self, a: str, b: str, steps: int = 8) -> list[str]:
        """Texts decoded at `steps` even points from the latent of `a` to that of `b`."""
        return self.decode(self.latents_between(a, b, steps), seed=0)

    def latents_between(self, a: str, b: str, steps: int) -> Tensor:
        shares = torch.linspace(0, 1, options.whole_number(steps, "steps", 2, options.MAX_COUNT))
        start, end = self.encode([a, b])
        return start.lerp(end, shares[:, None])

    @property
    def atlas(self) -> Atlas:
        """The map that comes with the checkpoint."""
        if not self.has_atlas:
            raise CheckpointError("This checkpoint was trained without an atlas.")
        return Atlas(self._networks.layout(Layout.from_weights), self._networks, self)

    def map(self, texts: Iterable[str], seed: int = 0) -> Map:
        """A new t-SNE map of your own texts."""
        layout = lay_out_texts(self._networks, options.map_texts(texts), options.seed(seed))
        return colour(self._networks, layout)

    def _read(self, text: str, keep: Collection[str] | None) -> Passage:
        return read_passage(self._networks, options.passage(text), options.keep(keep))

    def _vectors(self, value: Tensor | ArrayLike, name: str) -> Tensor:
        return checked_vectors(value, name, self._networks.priors.size).to(self.device)
