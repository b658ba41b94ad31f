"""A trained DE-VAE, with the methods of `MacLaSa` that the evaluations use."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from maclasa import options
from maclasa.data.atomic import write_atomically
from maclasa.de_vae.networks import Bert, SentenceVae, build_axis
from maclasa.de_vae.recipe import Shape
from maclasa.errors import CheckpointError, one_line
from maclasa.models.devices import pick_device
from maclasa.models.weights import Weights, import_weights


def save_de_vae(shape: Shape, parts: Mapping[str, Weights], folder: Path) -> None:
    """One safetensors file, with the architecture in its metadata."""
    tensors = {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}
    content = safetensors.torch.save(tensors, {"architecture": shape.model_dump_json()})
    write_atomically(folder / options.DE_VAE_FILE, content)


class DeVae:
    """Decoding takes the likeliest token, so nothing here needs a seed."""

    def __init__(self, folder: str | Path, device: str | None = None) -> None:
        self.device, path = pick_device(device), Path(folder, options.DE_VAE_FILE)
        parts: dict[str, Weights] = {"sentences": {}, "features": {}}
        try:
            with safetensors.safe_open(path, "pt") as file:
                shape = Shape.model_validate_json((file.metadata() or {})["architecture"])
                for key in file.offset_keys():
                    part, name = key.split("/")
                    parts[part][name] = file.get_tensor(key)
            first = parts["sentences"]
            vae = SentenceVae(shape, len(first["centre"]), first["vocabulary"])
            self._vae = import_weights(vae, first).requires_grad_(False).to(self.device)
            axis = import_weights(build_axis(shape), parts["features"])
        except (OSError, KeyError, ValueError, safetensors.SafetensorError) as error:
            raise CheckpointError(f"Cannot read {path}: {one_line(error)}") from error
        self._axis = axis.requires_grad_(False).to(self.device)
        self._bert = Bert(shape.encoder, self.device)

    def features(self, texts: str | Iterable[str]) -> Tensor:
        latents = self._vae.posterior(self._bert.embed(options.texts(texts))).mean
        return self._axis.features(latents).cpu()

    def from_features(self, features: Tensor, level: int) -> Tensor:
        levels = torch.full([len(features)], options.level(level), device=self.device)
        return self._axis.at_levels(features.to(self.device), levels).cpu()

    def decode(self, latents: Tensor) -> list[str]:
        return self._bert.texts(self._vae.decode(latents.to(self.device)))

    def rewrites(self, text: str, levels: Sequence[int]) -> list[str]:
        features = self.features(text)
        return self.decode(torch.cat([self.from_features(features, level) for level in levels]))
