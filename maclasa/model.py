"""The front door: checks arguments, then hands over to one feature."""

import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from maclasa import generation, options
from maclasa.checkpoint.locate import locate
from maclasa.checkpoint.networks import Networks
from maclasa.checkpoint.store import Checkpoint, read_checkpoint, write_checkpoint
from maclasa.errors import InputError, one_line
from maclasa.models.devices import pick_device
from maclasa.types import Sample

_MAX_COORDINATE = 1e3  # Real latents stay below 10; far larger ones overflow the writer.


class MacLaSa:
    """Writes text with chosen attributes. Calls share no state, so threads may share a model."""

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
        request = generation.Request(
            attributes=options.attributes(attributes, aspects),
            weights=energy_weights,
            prompt=options.prompt(prompt),
            sampler=sampler,
            prior=options.one_of(prior, options.PRIORS, "prior"),
            verify=verify,
            temperature=options.temperature(temperature),
        )
        return generation.generate(self._networks, request, options.count(n), self._generator(seed))

    def encode(self, texts: str | Iterable[str]) -> Tensor:
        """The posterior means, as a (texts, latent size) tensor on the CPU."""
        listed = (
            list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
        )
        checked = []
        for place, text in enumerate(listed, start=1):
            checked.append(options.text(text, f"Text {place}", options.MAX_TEXT_CHARACTERS))
            if not checked[-1].strip():
                raise InputError(f"Text {place} is empty.")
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
            self._generator(seed),
        )

    def interpolate(self, a: str, b: str, steps: int = 8) -> list[str]:
        """Texts decoded at `steps` even points from the latent of `a` to that of `b`."""
        shares = torch.linspace(0, 1, options.whole_number(steps, "steps", 2, options.MAX_COUNT))
        start, end = self.encode([a, b])
        return self.decode(start.lerp(end, shares[:, None]), seed=0)

    def _generator(self, seed: int | None) -> torch.Generator:
        if seed is None:
            seed = secrets.randbelow(options.MAX_SEED)
        return torch.Generator(self.device).manual_seed(options.seed(seed))
