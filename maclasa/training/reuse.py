"""Starting a run from the parts of an earlier checkpoint."""

from maclasa.checkpoint.manifest import PartName, part_names
from maclasa.checkpoint.store import Checkpoint, Parts
from maclasa.errors import DataError
from maclasa.training.recipe import Recipe


def parts_before(start: PartName, base: Checkpoint, recipe: Recipe) -> Parts:
    """The parts of `base` that are trained before `start`, if the recipe describes them."""
    names = part_names(recipe.architecture)
    if start not in names:
        raise DataError(f"The recipe has no {start} to train.")
    kept = names[: names.index(start)]
    if missing := [name for name in kept if name not in base.files]:
        raise DataError(f"The checkpoint has no {missing[0]}. Use --from {missing[0]}.")

    ours, theirs = (
        shape.model_dump() | {"aspects": aspects}
        for shape, aspects in (
            (recipe.architecture, recipe.steerable),
            (base.manifest.architecture, base.manifest.aspects),
        )
    )
    for settings in (ours, theirs):
        del settings["atlas_size"]
        if "flow" not in kept:
            del settings["slider"]
        elif "editor" not in kept and settings["slider"]:
            del settings["slider"]["editor"]
    if differing := [key for key in ours if ours[key] != theirs[key]]:
        raise DataError(f"The recipe and the checkpoint differ in {differing[0]}.")
    return {name: base.weights(name) for name in kept}
