"""Steer text through a latent space."""

from typing import TYPE_CHECKING, Any

from maclasa.errors import CheckpointError, DataError, InputError, MacLaSaError
from maclasa.types import Sample

if TYPE_CHECKING:
    from maclasa.model import MacLaSa

__version__ = "0.1.0"
__all__ = ["CheckpointError", "DataError", "InputError", "MacLaSa", "MacLaSaError", "Sample"]


def __getattr__(name: str) -> Any:
    """Import torch only when the model is asked for, so that the CLI starts at once."""
    if name == "MacLaSa":
        from maclasa.model import MacLaSa

        return MacLaSa
    raise AttributeError(f"module 'maclasa' has no attribute {name!r}")
