"""What a kill would leave of a bulk job."""

import os
import shutil

import pytest


def kills_during(run, folder):
    """Copies of the folder as a kill at each write would leave it, also with a torn last row."""
    copies = []

    def copying(call):
        def spy(*args):
            for torn in (b"", '"caf\xe9'.encode()[:-1]):
                copies.append(shutil.copytree(folder, folder.with_name(f"kill{len(copies)}")))
                for partial in copies[-1].glob("[!.]*.partial"):
                    partial.write_bytes(partial.read_bytes() + torn)
            return call(*args)

        return spy

    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", copying(os.fsync))
        patch.setattr(os, "replace", copying(os.replace))
        assert run(folder)[0] == 0
    return copies


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}
