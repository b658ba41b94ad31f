"""The front door: checks arguments, then hands over to one feature."""

import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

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
from maclasa.errors import CheckpointError, InputError, UnchangedWarning, one_line
from maclasa.models.devices import pick_device, seeded
from maclasa.rewriting import ladder as rewriting
from maclasa.rewriting.passage import Passage, read_passage
from maclasa.types import UNCHANGED, Ladder, Map, Sample

_MAX_COORDINATE = 1e3  # Real latents stay below 10; far larger ones overflow the writer.


class MacLaSa:
    """Writes and rewrites text. Calls share no state, so threads may share a model."""

    def __init__(self, checkpoint: Checkpoint, device: str | None = None) -> None:
        self._checkpoint = checkpoint
        self._networks = Networks(checkpoint, pick_device(device))

    @classmethod
    def from_pretrained(
        cls,
        source: str | Path | None = None,
        *,
        revision: str | None = None,
        device: str | None = None,
    ) -> Self:
        """Load the shipped checkpoint, a folder, or a Hub id at an optional revision."""
        return cls(read_checkpoint(locate(source, revision)), device)

    def save_pretrained(self, folder: str | Path) -> None:
        """Save atomically, replacing any checkpoint in `folder` and leaving other files alone."""
        write_checkpoint(self._checkpoint, Path(folder).expanduser())

    @property
    def aspects(self) -> dict[str, list[str]]:
        """Each aspect's labels."""
        return {name: list(aspect.labels) for name, aspect in self._networks.aspects.items()}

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
            verify: Write several drafts for each text and keep those that our classifiers accept.
            level: Sentiment from 1 to 20, set on the flow's axis, in place of a sentiment label.
            prior: Where sampling starts: "conditional" (the mixture, given the attributes),
                "mixture", "gan" or "gaussian". By default "conditional", or for the random
                sampler "mixture".
            weights: Each aspect's weight in the energy, in place of the checkpoint's.
            temperature: The randomness of word choice; 0 takes the likeliest word.
        """
        aspects = self._networks.aspects
        sampler = options.one_of(sampler, options.SAMPLERS, "sampler")
        if prior is None:
            prior = "mixture" if sampler == "random" else "conditional"
        energy_weights = {name: aspect.energy_weight for name, aspect in aspects.items()}
        for name, weight in options.by_aspect(weights, aspects, "The weights").items():
            energy_weights[name] = options.number(weight, "A weight", options.MAX_ENERGY_WEIGHT)
        wanted = options.attributes(attributes, aspects)
        request = generation.Request(
            attributes=wanted,
            weights=energy_weights,
            prompt=options.prompt(prompt),
            sampler=sampler,
            prior=options.one_of(prior, options.PRIORS, "prior"),
            verify=verify,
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
        progress: rewriting.Progress | None = None,
    ) -> Ladder:
        """The text at all 20 levels of sentiment, with its names, numbers and layout kept.

        Args:
            keep: Words or phrases of the text that must stay, in any letter case.
            seed: Another seed gives another take. None draws a seed.
            progress: Called with the number of sentences done, and of sentences in all.
        """
        generator = seeded(self.device, seed)
        return rewriting.build_ladder(self._networks, self._read(text, keep), generator, progress)

    def rewrite(
        self, text: str, level: int, keep: Collection[str] | None = None, seed: int | None = None
    ) -> str:
        """The text at one level. It is quicker than a ladder, and may choose other words.

        Warns, and returns the text as it is, if no rewrite is found.
        """
        level, generator = options.level(level), seeded(self.device, seed)
        passage = self._read(text, keep)
        rewritten = rewriting.rewrite(self._networks, passage, level, generator)
        if rewritten == text and (level != passage.level or not passage.parts):
            warnings.warn(UNCHANGED, UnchangedWarning, stacklevel=2)
        return rewritten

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
        return self._networks.flow(self.encode(texts).to(self.device))[0].cpu()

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
        size = self._networks.priors.size
        try:
            rows = torch.atleast_2d(torch.as_tensor(latents, dtype=torch.float32))
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"Latents must be an array of numbers: {one_line(error)}") from error
        if rows.shape[1:] != (size,):
            raise InputError(f"Latents must have the shape (n, {size}), not {tuple(rows.shape)}.")
        if not (rows.abs() <= _MAX_COORDINATE).all():
            raise InputError(f"Latents must be finite and within ±{_MAX_COORDINATE:g}.")
        return generation.decode(
            self._networks,
            rows.to(self.device),
            options.temperature(temperature),
            seeded(self.device, seed),
        )

    def interpolate(self, a: str, b: str, steps: int = 8) -> list[str]:
        """Texts decoded at `steps` even points from the latent of `a` to that of `b`."""
        return self.decode(self.latents_between(a, b, steps), seed=0)

    def latents_between(self, a: str, b: str, steps: int) -> Tensor:
        shares = torch.linspace(0, 1, options.whole_number(steps, "steps", 2, options.MAX_COUNT))
        start, end = self.encode([a, b])
        return start.lerp(end, shares[:, None])

    @cached_property
    def atlas(self) -> Atlas:
        """The map that comes with the checkpoint."""
        if not self.has_atlas:
            raise CheckpointError("This checkpoint was trained without an atlas.")
        return Atlas(self._checkpoint.read("atlas", Layout.from_weights), self._networks, self)

    def map(self, texts: Iterable[str], seed: int = 0) -> Map:
        """A new t-SNE map of your own texts."""
        layout = lay_out_texts(self._networks, options.map_texts(texts), options.seed(seed))
        return colour(self._networks, layout)

    def _read(self, text: str, keep: Collection[str] | None) -> Passage:
        return read_passage(self._networks, options.passage(text), options.keep(keep))
