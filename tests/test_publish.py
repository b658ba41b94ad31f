"""Publishing: the real Hub client against a stand-in on loopback."""

import os
import runpy
import subprocess
import sys
import traceback

import pytest
from hub_stand_in import TOKEN, front_matter, serve

from maclasa import MacLaSa
from maclasa.bundled import PACKAGE, bundled
from maclasa.checkpoint.locate import locate
from maclasa.checkpoint.manifest import read_manifest
from maclasa.checkpoint.store import Checkpoint, read_checkpoint
from maclasa.errors import InputError, MacLaSaError
from maclasa.publishing.card import model_card
from maclasa.publishing.space import space_files
from maclasa.publishing.upload import publish

MODEL, SPACE = "team/tiny", "spaces/team/tiny"
EXAMPLES = {label: [f"{label} {n}" for n in range(4)] for label in ("big", "<b>small")}


@pytest.fixture
def hub(tmp_path):
    with serve(tmp_path / "home") as hub, hub.in_process():
        yield hub


@pytest.fixture
def checkpoint(tiny_folder):
    return read_checkpoint(tiny_folder)


@pytest.fixture
def command(hub, cli, tiny_folder):
    return lambda *args: cli("publish", MODEL, "--checkpoint", tiny_folder, *args)


@pytest.fixture
def space_folder(hub, checkpoint, tmp_path):
    publish(checkpoint, MODEL)
    for name, content in hub[SPACE].files.items():
        (tmp_path / "space" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "space" / name).write_bytes(content)
    return tmp_path / "space"


def test_a_published_model_comes_back_with_its_taught_aspect(hub, tiny_model):
    model = tiny_model.copy()
    model.add_aspect("size", EXAMPLES, warn=False)
    pulled = MacLaSa.from_pretrained(f"{MODEL}@{model.push_to_hub(MODEL).revision}")
    assert pulled.taught == {"size": EXAMPLES}
    assert pulled.generate({"size": "big"}, seed=0) == model.generate({"size": "big"}, seed=0)
    card = hub[MODEL].files["README.md"].decode()
    assert r"- size: big, \<b\>small (taught" in card
    assert "no figures were measured" in card


@pytest.mark.parametrize("variable", [None, "team/other"])
def test_the_space_is_pinned_unless_it_sets_the_variable(hub, space_folder, monkeypatch, variable):
    monkeypatch.setattr("maclasa.cli.main", lambda args: (args, os.environ["MACLASA_CHECKPOINT"]))
    os.environ.pop("MACLASA_CHECKPOINT", None)
    os.environ.update({"MACLASA_CHECKPOINT": variable} if variable else {})
    with pytest.raises(SystemExit) as end:
        runpy.run_path(space_folder / "app.py")
    assert end.value.code == (["serve"], variable or f"{MODEL}@{hub[MODEL].refs['main']}")


def test_the_space_holds_the_package_and_no_weights(hub, space_folder):
    code = "import maclasa.cli, maclasa.ui.app as app; print(app.__file__)"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=space_folder, text=True)
    assert found.startswith(str(space_folder))
    static = {f"maclasa/ui/static/{path.name}" for path in (PACKAGE / "ui" / "static").iterdir()}
    assert static <= hub[SPACE].files.keys()
    assert not [name for name in hub[SPACE].files if name.endswith((".safetensors", ".pyc"))]


def test_the_spaces_front_matter_fits_its_files():
    architecture = read_manifest(locate(None) / "maclasa.json").architecture
    files = space_files(f"{MODEL}@v1", architecture)
    settings = front_matter(files["README.md"].decode())
    assert (settings["sdk"], settings["python_version"]) == ("gradio", "3.12")
    assert f"gradio=={settings['sdk_version']}" in files["requirements.txt"].decode().split()
    assert settings["app_file"] in files
    assert len(settings["short_description"]) <= 60
    preloaded = [line.split()[::2] for line in settings["preload_from_hub"]]
    assert preloaded == [[each.name, each.revision] for each in architecture.backbones]


def test_the_shipped_card_has_figures_limits_terms_and_credits():
    manifest = read_manifest(locate(None) / "maclasa.json")
    card = model_card(manifest, MODEL)
    assert front_matter(card)["base_model"] == [b.name for b in manifest.architecture.backbones]
    sections = dict(section.split("\n", 1) for section in card.split("\n## ")[1:])
    manual = bundled("README.md").read_text(encoding="utf-8")
    table = [row for row in sections["How well it works"].splitlines() if row.startswith("|")]
    assert table
    assert all(row in manual for row in table)
    assert all(sections[name].strip() for name in ("Limits", "Terms", "Public corpora"))
    assert f'from_pretrained("{MODEL}")' in card
    assert "](" not in card


def test_a_dry_run_needs_no_token_sends_nothing_and_lists_what_goes(hub, command, monkeypatch):
    with monkeypatch.context() as anonymous:
        anonymous.delenv("HF_TOKEN")
        status, output, _ = command("--dry-run")
        assert "needs a valid token" in command()[2]
    assert (status, hub.requests) == (0, [])
    command()
    sent = [(name, len(data)) for each in (MODEL, SPACE) for name, data in hub[each].files.items()]
    rows = [line.replace(",", "").split() for line in output.splitlines() if line[-1] != ":"]
    listed = [(name, int(size)) for size, name in rows]
    assert sorted(listed) == sorted(file for file in sent if file[0] != ".gitattributes")


def test_the_options_reach_the_hub(hub, command):
    assert command("--no-space", "--private")[0] == 0
    assert list(hub.repositories) == [MODEL]
    _, output, _ = command("--space", "team/app", "--private", "--hardware", "zero-a10g")
    assert [each.private for each in hub.repositories.values()] == [True, True]
    assert hub["spaces/team/app"].settings["hardware"] == "zero-a10g"
    assert f"{MODEL}@{hub[MODEL].refs['main']}" in output
    assert "HF_TOKEN" in output


@pytest.mark.parametrize("settings", [{"repo_id": "tiny"}, {"space": "a/b/c"}, {"hardware": "big"}])
def test_a_bad_argument_is_refused_before_any_request(hub, checkpoint, settings):
    with pytest.raises(InputError):
        publish(checkpoint, **{"repo_id": MODEL} | settings)
    assert not hub.requests


@pytest.mark.parametrize("fault", [500, "drop"])
@pytest.mark.parametrize("step", ["create", "PUT", "models/.*/commit", "spaces/.*/commit"])
def test_a_failed_upload_can_be_repeated(hub, command, checkpoint, step, fault):
    hub.faults[step] = fault
    status, output, errors = command()
    assert (status, output) == (2, "")
    assert errors.splitlines()[-1].endswith("safe to try again.")
    assert TOKEN not in errors
    hub.faults.clear()
    assert command()[0] == command()[0] == 0
    assert [len(hub[each].commits) for each in (MODEL, SPACE)] == [2, 2]
    assert hub[MODEL].refs["main"] in hub[SPACE].files["app.py"].decode()
    assert read_checkpoint(locate(MODEL)) == checkpoint


@pytest.mark.parametrize("step", ["create", "PUT", "commit"])
def test_a_failed_upload_gives_the_hubs_reason(hub, command, step):
    hub.faults[step] = 403
    assert "Out of order" in command()[2]


def test_a_new_upload_removes_only_our_stale_files(hub, checkpoint):
    old = publish(checkpoint, MODEL).revision
    hub[MODEL].commit(hub[MODEL].files | {"notes.safetensors": b"mine"})
    hub[SPACE].commit(hub[SPACE].files | {"notes.txt": b"mine", "maclasa/gone.py": b"old"})
    parts = {name: checkpoint.weights(name) for name in checkpoint.files}
    parts["writer"] = {name: tensor + 1 for name, tensor in parts["writer"].items()}
    new = Checkpoint.of(checkpoint.manifest.architecture, checkpoint.manifest.aspects, parts)
    publish(new, MODEL)
    weights = {name for name in hub[MODEL].files if name.endswith(".safetensors")}
    assert weights == {"notes.safetensors", *new.manifest.file_names}
    assert hub[SPACE].files.keys() & {"notes.txt", "maclasa/gone.py"} == {"notes.txt"}
    assert read_checkpoint(locate(f"{MODEL}@{old}")) == checkpoint


@pytest.mark.parametrize("name", [MODEL, SPACE])
def test_other_work_is_written_over_only_on_request(hub, command, name):
    hub.add(name, {"README.md": b"Theirs", "theirs.py": b"pass"})
    assert "holds other work" in command()[2]
    assert len(hub[name].commits) == 1
    assert command("--overwrite")[0] == 0
    assert hub[name].files["README.md"] != b"Theirs"
    assert "theirs.py" in hub[name].files


def test_a_refused_space_leaves_the_weights_unpublished(hub, command):
    hub.add(SPACE, {"theirs.py": b"pass"})
    assert command()[0] == 2
    assert MODEL not in hub.repositories or "maclasa.json" not in hub[MODEL].files


@pytest.mark.parametrize("name", [MODEL, SPACE])
def test_private_work_never_goes_into_a_public_repository(hub, command, name):
    hub.add(name, {})
    assert "is public" in command("--private", "--overwrite")[2]
    assert len(hub[name].commits) == 1


def test_a_space_on_a_private_model_is_told_of_its_secret(hub, command):
    command("--private", "--no-space")
    assert "HF_TOKEN" in "".join(command()[1:])


def test_the_token_is_never_printed_or_saved(hub, command, caplog):
    caplog.set_level("DEBUG")
    _, *printed = command("--private")
    locate(MODEL)
    saved = [path.read_bytes() for path in hub.home.rglob("*") if path.is_file()]
    sent = [data for each in hub.repositories.values() for data in each.files.values()]
    assert TOKEN not in "".join([*printed, caplog.text])
    assert not any(TOKEN.encode() in data for data in saved + sent)


@pytest.mark.parametrize("token", [TOKEN, f"{TOKEN}\n", f"{TOKEN}\n# for the Space"])
def test_no_traceback_quotes_the_token(hub, tiny_model, token):
    hub.faults["create"] = 403
    with pytest.raises(MacLaSaError) as failure:
        tiny_model.push_to_hub(MODEL, token=token)
    assert TOKEN not in "".join(traceback.format_exception(failure.value))
