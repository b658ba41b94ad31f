"""The ladder that the page opens with. The model makes it once; later starts read it from disk."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import huggingface_hub

from maclasa import __version__
from maclasa.data.atomic import write_atomically
from maclasa.ui.service import Value


class Opening:
    def __init__(self, inputs: Sequence[object], make: Callable[[], Value]) -> None:
        """`inputs` is all that the ladder depends on."""
        key = hashlib.sha256(repr([__version__, *inputs]).encode()).hexdigest()[:16]
        self._name, self._make = f"{key}.json", make
        self.value: Value = {}
        with suppress(OSError, ValueError):
            self.value = json.loads(self._path().read_bytes())

    def get(self) -> Value:
        if "levels" not in self.value:
            self.value = self._make()
            with suppress(OSError):  # Without the file, the next start is only slower.
                if "levels" in self.value:
                    write_atomically(self._path(), json.dumps(self.value).encode())
        return self.value

    def _path(self) -> Path:
        return huggingface_hub.cached_assets_path("maclasa", subfolder="openings") / self._name
