"""Steer text through a latent space."""

from typing import TYPE_CHECKING, Any

from maclasa.errors import (
    CheckpointError,
    DataError,
    InputError,
    MacLaSaError,
    UnchangedWarning,
    WeakAspectWarning,
)
from maclasa.types import AxisView, Ladder, Level, Map, Point, Publication, Sample, Teaching, Trace

if TYPE_CHECKING:
    from maclasa.model import MacLaSa

__version__ = "0.1.0"
__all__ = [
    "AxisView",
    "CheckpointError",
    "DataError",
    "InputError",
    "Ladder",
    "Level",
    "MacLaSa",
    "MacLaSaError",
    "Map",
    "Point",
    "Publication",
    "Sample",
    "Teaching",
    "Trace",
    "UnchangedWarning",
    "WeakAspectWarning",
]


def __getattr__(name: str) -> Any:
    """Import torch only when the model is asked for, so that the CLI starts at once."""
    if name == "MacLaSa":
        from maclasa.model import MacLaSa

        return MacLaSa
    raise AttributeError(f"module 'maclasa' has no attribute {name!r}")
