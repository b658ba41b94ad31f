"""From the name of a checkpoint to a local folder."""

import hashlib
import re
from pathlib import Path

import huggingface_hub  # Its members load on first use, after the CLI has set their verbosity.

from maclasa.bundled import bundled
from maclasa.checkpoint.manifest import MANIFEST_NAME, read_manifest
from maclasa.errors import CheckpointError, one_line

VARIABLE = "MACLASA_CHECKPOINT"  # Names the checkpoint for the app and the command line.
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def locate(source: str | Path | None, revision: str | None = None) -> Path:
    """The shipped checkpoint (None), a folder, or the download of a Hub id or ID@REVISION."""
    folder = bundled("checkpoints") if source is None else Path(source).expanduser()
    if isinstance(source, str) and not folder.is_dir():
        repository, at, pinned = source.partition("@")
        if at and (not pinned or revision not in (None, pinned)):
            raise CheckpointError(f"{source} needs exactly one revision, after its @.")
        if HUB_ID.fullmatch(repository):
            return _download(repository, pinned or revision)
    if not folder.is_dir():
        raise CheckpointError(f"There is no checkpoint folder {folder}.")
    if revision is not None:
        raise CheckpointError(f"A revision applies only to a Hub id, and {folder} is a folder.")
    return folder


def _download(repository: str, revision: str | None) -> Path:
    def fetch(name: str, revision: str | None, again: bool = False) -> Path:
        try:
            return Path(
                huggingface_hub.hf_hub_download(
                    repository, name, revision=revision, force_download=again
                )
            )
        except Exception as error:  # Network and Hub failures share no narrower base.
            cause = _cause(error, name, revision)
            if again:
                cause = f"its {name} is damaged in the cache, and cannot be downloaded again."
            # Not chained, since the first error may quote the token.
            raise CheckpointError(f"{repository} is not a folder, and {cause}") from None

    path = fetch(MANIFEST_NAME, revision)
    commit = path.parent.name  # The cache names the folder after it.
    try:
        manifest = read_manifest(path)
    except CheckpointError:  # Or a broken download would stay in the cache for good.
        manifest = read_manifest(fetch(MANIFEST_NAME, commit, again=True))
    for name, part in manifest.parts.items():
        file = manifest.file_name(name)
        if hashlib.sha256(fetch(file, commit).read_bytes()).hexdigest() != part.sha256:
            fetch(file, commit, again=True)
    return path.parent


def _cause(error: Exception, name: str, revision: str | None) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.RepositoryNotFoundError):
        return "on the Hub it is missing or private. For a private one, set HF_TOKEN."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"on the Hub it has no revision {revision}."
    if isinstance(error, errors.LocalEntryNotFoundError):
        return f"the Hub cannot be reached or refuses, and {name} is not in the cache."
    if isinstance(error, errors.EntryNotFoundError):
        return f"on the Hub it has no {name}."
    return f"the download of its {name} broke: {hub_cause(error, huggingface_hub.get_token())}."


def hub_cause(error: BaseException, token: str | None) -> str:
    """The Hub's own reason if it gave one, in one line and without the token."""
    reasons = (getattr(each, "server_message", None) for each in (error, error.__cause__))
    cause = next(filter(None, reasons), one_line(error))
    return " ".join((cause.replace(token, "[token]") if token else cause).split()).rstrip(".")
