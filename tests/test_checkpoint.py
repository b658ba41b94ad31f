import hashlib
import json
import shutil
from pathlib import Path

import pytest
import safetensors.torch
import torch

from maclasa import CheckpointError, MacLaSa
from maclasa.checkpoint.manifest import MANIFEST_NAME
from maclasa.checkpoint.store import read_checkpoint, write_checkpoint
from maclasa.ui.app import build


@pytest.fixture
def folder(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder, tmp_path / "checkpoint")


def edit_manifest(folder, change):
    manifest = json.loads((folder / MANIFEST_NAME).read_text())
    change(manifest)
    (folder / MANIFEST_NAME).write_text(json.dumps(manifest))


def edit_part(folder, part, change):
    """Change a part's tensors and keep its checksum true."""
    (path,) = folder.glob(f"{part}-*")
    tensors = safetensors.torch.load(path.read_bytes())
    change(tensors)
    content = safetensors.torch.save(tensors)
    digest = hashlib.sha256(content).hexdigest()
    path.rename(folder / f"{part}-{digest[:8]}.safetensors").write_bytes(content)
    edit_manifest(folder, lambda manifest: manifest["parts"][part].update(sha256=digest))


def refusal(source, **options):
    with pytest.raises(CheckpointError) as caught:
        MacLaSa.from_pretrained(source, **options).preload()
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_a_saved_model_writes_the_same_texts(tiny_model, tmp_path):
    tiny_model.save_pretrained(tmp_path / "new" / "copy")
    copy = MacLaSa.from_pretrained(str(tmp_path / "new" / "copy"))
    assert copy.generate(seed=0) == tiny_model.generate(seed=0)


@pytest.mark.parametrize("prefix", ["maclasa", "encoder", "writer", "priors", "editor", "atlas"])
def test_a_cut_off_or_missing_file_is_named(folder, prefix):
    (path,) = folder.glob(f"{prefix}*")
    path.write_bytes(path.read_bytes()[:-20])
    assert f"{path.name} is cut off" in refusal(folder)
    path.unlink()
    assert f"{path.name} is missing" in refusal(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format_version=2), "format version 2"),
        (lambda m: m["parts"]["writer"].update(encoder="0" * 64), "another encoder"),
        (lambda m: m["parts"]["writer"].update(sha256="../../x"), "parts.writer.sha256"),
        (lambda m: m["parts"].pop("priors"), "priors is missing"),
        (lambda m: m["architecture"].update(latent_size=9), "has the shape"),
        (lambda m: m["architecture"]["writer"].update(name="/no/such/model"), "/no/such/model"),
    ],
)
def test_a_mismatched_manifest_is_refused(folder, change, message):
    edit_manifest(folder, change)
    assert message in refusal(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors: tensors.pop("to_biases.bias"), "to_biases.bias is missing"),
        (lambda tensors: tensors.update(stray=torch.ones(1)), "stray is unexpected"),
    ],
)
def test_loading_is_strict(folder, change, message):
    edit_part(folder, "writer", change)
    assert message in refusal(folder)


def test_a_checkpoint_without_a_slider_or_an_atlas_still_writes(folder, tiny_model):
    def strip(manifest):
        del manifest["architecture"]["slider"], manifest["architecture"]["atlas_size"]
        for part in ("flow", "editor", "atlas"):
            del manifest["parts"][part]

    edit_manifest(folder, strip)
    model = MacLaSa.from_pretrained(folder)
    assert model.generate(seed=0)[0].text == tiny_model.generate(seed=0)[0].text
    assert [
        block.label for block in build(model).blocks.values() if block.get_block_name() == "tabitem"
    ] == ["Write", "Teach", "About"]
    for use in (
        lambda: model.ladder("Fine."),
        lambda: model.generate(level=3),
        lambda: model.atlas,
    ):
        with pytest.raises(CheckpointError, match="trained without"):
            use()


def test_a_pickled_backbone_is_not_read(folder, tiny_assets, tmp_path):
    backbone = shutil.copytree(tiny_assets / "bert", tmp_path / "pickled")
    weights = backbone / "model.safetensors"
    torch.save(safetensors.torch.load_file(weights), backbone / "pytorch_model.bin")
    weights.unlink()
    edit_manifest(folder, lambda m: m["architecture"]["encoder"].update(name=str(backbone)))
    assert "model.safetensors" in refusal(folder)


def test_a_folder_must_exist_and_takes_no_revision(folder):
    assert "no checkpoint folder" in refusal(folder / "absent")
    assert "only to a Hub id" in refusal(folder, revision="main")


@pytest.mark.parametrize("renames_before_failure", range(8))
def test_a_failed_save_leaves_the_old_checkpoint(
    tiny_folder, folder, monkeypatch, renames_before_failure
):
    edit_part(folder, "priors", lambda tensors: tensors["means"].add_(1))
    old, replace, budget = read_checkpoint(folder), Path.replace, [None] * renames_before_failure

    def failing_replace(path, target):
        if not budget:
            raise OSError("No space left on device")
        budget.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing_replace)
    with pytest.raises(CheckpointError, match="No space"):
        write_checkpoint(read_checkpoint(tiny_folder), folder)
    assert read_checkpoint(folder) == old


def test_saving_removes_the_old_weights_and_nothing_else(tiny_model, tiny_folder, folder):
    edit_part(folder, "priors", lambda tensors: tensors["means"].add_(1))
    (folder / "mine.safetensors").write_text("mine")
    tiny_model.save_pretrained(folder)
    expected = {path.name for path in tiny_folder.iterdir()} | {"mine.safetensors"}
    assert {path.name for path in folder.iterdir()} == expected
