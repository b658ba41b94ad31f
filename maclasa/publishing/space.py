"""The files of a Space: the package's code, and an app pinned to one commit of a checkpoint."""

from huggingface_hub import SpaceCard

from maclasa.bundled import BUNDLE, PACKAGE, bundled
from maclasa.checkpoint.locate import VARIABLE
from maclasa.specs import Architecture

_SUFFIXES = {".py", ".css", ".html", ".js"}
_APP = '''"""The Space's app. A Space variable named {variable} overrides the checkpoint."""

import os

from maclasa.cli import main

os.environ.setdefault("{variable}", "{checkpoint}")
raise SystemExit(main(["serve"]))
'''
_README = """---
{metadata}
---

# MacLaSa

Steer text through a latent space. The weights are `{checkpoint}`; their model card has the
figures, limits and terms. Outputs are machine-written. Visitors' texts are never saved or logged.
"""


def space_files(checkpoint: str, architecture: Architecture) -> dict[str, bytes]:
    """`checkpoint` is ID@COMMIT."""
    metadata = SpaceCard(bundled("README.md").read_text(encoding="utf-8")).data
    metadata["preload_from_hub"] = [
        f"{backbone.name} model.safetensors {backbone.revision}"
        for backbone in architecture.backbones
        if backbone.revision
    ]
    code = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(PACKAGE.rglob("*"))
        if path.suffix in _SUFFIXES and BUNDLE not in path.parents
    }
    return {
        "README.md": _README.format(metadata=metadata.to_yaml(), checkpoint=checkpoint).encode(),
        "app.py": _APP.format(variable=VARIABLE, checkpoint=checkpoint).encode(),
        **{name: bundled(name).read_bytes() for name in ("requirements.txt", "LICENSE")},
        **code,
    }
