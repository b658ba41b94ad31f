"""Attribute classifiers on frozen latents."""

from collections.abc import Mapping

from torch import Tensor, nn

from maclasa.specs import Architecture, Aspect


class Classifiers(nn.Module):
    """One small network for each aspect. Smooth activations keep the ODE's field smooth."""

    def __init__(self, architecture: Architecture, aspects: Mapping[str, Aspect]) -> None:
        super().__init__()
        self.aspects = dict(aspects)
        size, width = architecture.latent_size, architecture.classifier_width
        for name, aspect in aspects.items():
            layers = nn.Linear(size, width), nn.SiLU(), nn.Linear(width, len(aspect.labels))
            self.add_module(f"aspect_{name}", nn.Sequential(*layers))

    def forward(self, latents: Tensor, aspect: str) -> Tensor:
        """Log-probabilities of the aspect's labels, in the last dimension."""
        return self.get_submodule(f"aspect_{aspect}")(latents).log_softmax(-1)

    def log_probability(self, latents: Tensor, aspect: str, label: str) -> Tensor:
        return self(latents, aspect)[..., self.aspects[aspect].labels.index(label)]
