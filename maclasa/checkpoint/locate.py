"""From the name of a checkpoint to a local folder."""

import re
from pathlib import Path

import huggingface_hub  # Its members load on first use, after the CLI has set their verbosity.

from maclasa.checkpoint.manifest import MANIFEST_NAME, read_manifest
from maclasa.errors import CheckpointError, one_line

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def locate(source: str | Path | None, revision: str | None = None) -> Path:
    """The shipped checkpoint (None), a folder, or the download of a Hub id."""
    folder = _shipped() if source is None else Path(source).expanduser()
    if isinstance(source, str) and not folder.is_dir() and _HUB_ID.fullmatch(source):
        return _download(source, revision)
    if not folder.is_dir():
        raise CheckpointError(f"There is no checkpoint folder {folder}.")
    if revision is not None:
        raise CheckpointError(f"A revision applies only to a Hub id, and {folder} is a folder.")
    return folder


def _shipped() -> Path:
    """A wheel has it inside the package; a checkout or a Space has it beside the package."""
    package = Path(__file__).resolve().parents[1]
    return package / "shipped" if (package / "shipped").is_dir() else package.parent / "checkpoints"


def _download(repository: str, revision: str | None) -> Path:
    def fetch(name: str, revision: str | None) -> Path:
        try:
            return Path(huggingface_hub.hf_hub_download(repository, name, revision=revision))
        except Exception as error:  # Network and Hub failures share no narrower base.
            raise CheckpointError(
                f"{repository} is not a folder, and its {name} cannot be downloaded "
                f"from the Hub: {one_line(error)}"
            ) from error

    manifest = fetch(MANIFEST_NAME, revision)
    for name in read_manifest(manifest).file_names:
        fetch(name, manifest.parent.name)  # The cache names the folder after the commit.
    return manifest.parent
