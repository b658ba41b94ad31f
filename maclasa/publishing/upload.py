"""Publishing. Each repository changes in one commit, so a failed run can simply be repeated."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    SpaceHardware,
    get_token,
)

from maclasa import __version__, options
from maclasa.bundled import bundled
from maclasa.checkpoint.locate import HUB_ID, hub_cause
from maclasa.checkpoint.manifest import MANIFEST_NAME
from maclasa.checkpoint.store import Checkpoint
from maclasa.errors import CheckpointError, InputError
from maclasa.publishing.card import model_card
from maclasa.publishing.space import space_files
from maclasa.types import Publication

_CREATED_BY_THE_HUB = {"model": {".gitattributes"}, "space": {".gitattributes", "README.md"}}


@dataclass(frozen=True)
class _Repository:
    name: str
    kind: str
    marker: str  # A file that shows the repository to be one of ours.
    ours: str  # A pattern for the files that an upload replaces.


def publish(
    checkpoint: Checkpoint,
    repo_id: str,
    space: str | bool = True,
    *,
    private: bool = False,
    hardware: str | None = None,
    token: str | None = None,
    overwrite: bool = False,
    dry_run: bool = False,
) -> Publication:
    manifest = checkpoint.manifest
    model = _Repository(_hub_id(repo_id), "model", MANIFEST_NAME, r"\w+-[0-9a-f]{8}\.safetensors")
    app = None
    if space is not False:
        name = repo_id if space is True else _hub_id(space)
        app = _Repository(name, "space", "maclasa/__init__.py", r"maclasa/.*")
    if hardware is not None and app is None:
        raise InputError("Hardware applies to a Space, and none is being published.")
    if hardware is not None:
        hardware = options.one_of(hardware, [kind.value for kind in SpaceHardware], "hardware")
    files = checkpoint.named_files | {
        "README.md": model_card(manifest, repo_id).encode(),
        "LICENSE-WEIGHTS": bundled("LICENSE-WEIGHTS").read_bytes(),
    }

    def app_files(revision: str) -> dict[str, bytes]:
        return space_files(f"{repo_id}@{revision}", manifest.architecture) if app else {}

    revision = None
    if not dry_run:
        hub = _Hub(_token(token), private, overwrite)
        # Both are checked before anything goes to either.
        present, private = hub.prepare(model)
        in_space = hub.prepare(app, space_sdk="gradio", space_hardware=hardware)[0] if app else []
        revision = hub.commit(model, files, present)
        if app:
            hub.commit(app, app_files(revision), in_space)
    sizes = [
        {name: len(data) for name, data in each.items()}
        for each in (files, app_files(revision or "0" * 40))
    ]
    return Publication(repo_id, revision, private, app.name if app else None, *sizes)


class _Hub:
    def __init__(self, token: str, private: bool, overwrite: bool) -> None:
        self._api, self._token = HfApi(token=token), token
        self._private, self._overwrite = private, overwrite

    def prepare(self, repository: _Repository, **settings: Any) -> tuple[list[str], bool]:
        """Create it, or check that it may be written over. Gives its files and its privacy."""
        name, kind = repository.name, repository.kind
        with self._reporting(repository):
            self._api.create_repo(
                name, repo_type=kind, private=self._private, exist_ok=True, **settings
            )
            info: Any = self._api.repo_info(name, repo_type=kind)
        present = [file.rfilename for file in info.siblings or ()]
        if self._private and not info.private:
            raise InputError(f"The {kind} {name} exists and is public, so nothing was sent to it.")
        foreign = repository.marker not in present and set(present) - _CREATED_BY_THE_HUB[kind]
        if foreign and not self._overwrite:
            raise InputError(f"The {kind} {name} holds other work. Choose another, or overwrite.")
        return present, bool(info.private)

    def commit(
        self, repository: _Repository, files: Mapping[str, bytes], present: list[str]
    ) -> str:
        stale = [
            name for name in present if re.fullmatch(repository.ours, name) and name not in files
        ]
        additions = [CommitOperationAdd(name, content) for name, content in files.items()]
        with self._reporting(repository):
            return self._api.create_commit(
                repository.name,
                [*additions, *map(CommitOperationDelete, stale)],
                repo_type=repository.kind,
                commit_message=f"Publish with maclasa {__version__}",
            ).oid

    @contextmanager
    def _reporting(self, repository: _Repository) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Network and Hub failures share no narrower base.
            cause = hub_cause(error, self._token)
            # Not chained, since the first error may quote the token.
            raise CheckpointError(
                f"Cannot publish the {repository.kind} {repository.name}: {cause}. "
                "It is safe to try again."
            ) from None


def _token(given: str | None) -> str:
    token = (given or get_token() or "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError("Publishing needs a valid token: run `hf auth login`, or set HF_TOKEN.")
    return token


def _hub_id(name: object) -> str:
    if not isinstance(name, str) or not HUB_ID.fullmatch(name):
        raise InputError(f"A repository is named OWNER/NAME, not {name!r}.")
    return name
