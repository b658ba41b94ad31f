"""Starting a run from an earlier checkpoint."""

import logging
from dataclasses import dataclass, field

from maclasa.checkpoint.manifest import PartName, part_names
from maclasa.checkpoint.store import Checkpoint, Parts
from maclasa.errors import DataError
from maclasa.specs import Aspect, Examples
from maclasa.training.recipe import Recipe

log = logging.getLogger(__name__)
# What has to be trained again after a part. Everything depends on the encoder.
_DEPENDENTS: dict[str, set[str]] = {
    "classifiers": {"priors", "writer", "atlas"},
    "writer": {"atlas"},
    "flow": {"editor"},
}


@dataclass(frozen=True)
class Inheritance:
    """What a run takes from an earlier checkpoint; by default, nothing."""

    kept: Parts = field(default_factory=dict)  # These parts are not trained.
    starts: Parts = field(default_factory=dict)  # Training of these goes on from here.
    aspects: dict[str, Aspect] = field(default_factory=dict)  # Kept, though the recipe lacks them.
    taught: dict[str, Examples] = field(default_factory=dict)


def inherit(base: Checkpoint, start: PartName, recipe: Recipe) -> Inheritance:
    """Train `start`, what depends on it, and what `base` lacks; keep the rest."""
    names, manifest = part_names(recipe.architecture), base.manifest
    if start not in names:
        raise DataError(f"The recipe has no {start} to train.")
    trained = set(names) if start == "encoder" else {start, *_DEPENDENTS.get(start, ())}
    kept = [name for name in names if name not in trained and name in base.files]
    aspects = {n: aspect for n, aspect in manifest.aspects.items() if n not in recipe.aspects}
    if start == "encoder":
        lost = [*aspects, *(["the slider"] if "flow" in base.files and "flow" not in names else [])]
        aspects = {}
        if lost:
            log.warning("A new encoder cannot keep: %s.", ", ".join(lost))
    if "classifiers" in trained and (again := manifest.aspects.keys() & recipe.aspects.keys()):
        log.info("Replacing the checkpoint's aspects: %s.", ", ".join(sorted(again)))

    ours, theirs = (shape.model_dump() for shape in (recipe.architecture, manifest.architecture))
    if "classifiers" in kept:
        ours["aspects"], theirs["aspects"] = aspects | recipe.steerable, manifest.aspects
    for settings in (ours, theirs):
        if "atlas" not in kept:
            del settings["atlas_size"]
        if "priors" not in kept:
            del settings["mixture_components"]
        if "flow" not in kept:
            del settings["slider"]
        elif "editor" not in kept and settings["slider"]:
            del settings["slider"]["editor"]
    if differing := [key for key in ours if ours[key] != theirs[key]]:
        raise DataError(f"The recipe and the checkpoint differ in {differing[0]}.")
    if clashes := [name for name in manifest.taught if name.lower() in recipe.steerable]:
        raise DataError(f"The checkpoint has a taught aspect named {clashes[0]!r}. Rename yours.")
    return Inheritance(
        kept={name: base.weights(name) for name in kept},
        starts={name: base.weights(name) for name in base.files if name not in kept},
        aspects=aspects,
        taught=manifest.taught,
    )
