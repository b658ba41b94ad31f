"""Pulling a checkpoint: the real Hub client against a stand-in on loopback."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from hub_stand_in import TOKEN, serve

from maclasa import MacLaSa
from maclasa.checkpoint.locate import locate
from maclasa.checkpoint.store import read_checkpoint
from maclasa.errors import CheckpointError

TAUGHT = {"size": {label: [f"{label} {n}" for n in range(4)] for label in ("big", "small")}}


@pytest.fixture
def first(tiny_folder):
    return read_checkpoint(tiny_folder)


@pytest.fixture
def latest(first):
    return first.with_taught(TAUGHT)


@pytest.fixture
def hub(first, latest, tmp_path):
    """team/tiny has `first` at the tag v1, and `latest` on main."""
    with serve(tmp_path / "home") as hub, hub.in_process():
        repository = hub.add("team/tiny", first.named_files)
        repository.refs["v1"] = repository.refs["main"]
        repository.commit(latest.named_files)
        yield hub


@pytest.fixture
def loaded(cli, monkeypatch):
    """The checkpoint that a command would load."""

    class Reached(BaseException):
        pass

    def stop(folder, **settings):
        raise Reached(read_checkpoint(folder))

    def run(*args):
        with pytest.raises(Reached) as reached:
            cli(*args)
        return reached.value.args[0]

    monkeypatch.setattr(MacLaSa, "from_pretrained", stop)
    return run


@pytest.fixture
def refusal(cli):
    def run(*args):
        status, output, errors = cli(*args)
        (line,) = errors.splitlines()
        assert (status, output) == (2, "")
        assert TOKEN not in line
        return line

    return run


def pull(source, revision=None):
    return read_checkpoint(locate(source, revision))


def test_a_hub_id_loads_like_its_folder(hub, cli, tiny_model):
    _, output, _ = cli("generate", "-n1", "--seed=0", "--checkpoint=team/tiny", "--revision=v1")
    assert output.strip() == tiny_model.generate(seed=0)[0].text


@pytest.mark.parametrize("command", ["generate", "serve"])
@pytest.mark.parametrize("source", ["{folder}", "team/tiny", "team/tiny@v1", "team/tiny@{commit}"])
def test_the_variable_names_the_checkpoint(
    hub, loaded, monkeypatch, tiny_folder, first, latest, command, source
):
    named = source.format(folder=tiny_folder, commit=hub["team/tiny"].refs["v1"])
    monkeypatch.setenv("MACLASA_CHECKPOINT", named)
    assert loaded(command) == (latest if source == "team/tiny" else first)
    assert bool(hub.requests) == source.startswith("team")


def test_the_option_comes_before_the_variable(hub, loaded, monkeypatch, first):
    monkeypatch.setenv("MACLASA_CHECKPOINT", "team/tiny")
    assert loaded("generate", "--checkpoint", "team/tiny@v1") == first


def test_a_second_start_downloads_nothing_and_sees_a_new_commit(hub, first, latest):
    assert pull("team/tiny") == latest
    hub.requests.clear()
    assert pull("team/tiny") == latest
    assert not [request for request in hub.requests if request.startswith("GET")]
    hub["team/tiny"].commit(first.named_files)
    assert pull("team/tiny") == first


@pytest.mark.parametrize("fault", ["drop", 503])
@pytest.mark.parametrize("source", ["team/tiny", "team/tiny@v1", "team/tiny@{commit}"])
def test_a_second_start_works_with_the_hub_down(hub, source, fault):
    source = source.format(commit=hub["team/tiny"].refs["v1"])
    online = pull(source)
    hub.faults["."] = fault
    assert pull(source) == online


def test_a_cached_revision_does_not_replace_one_that_is_out_of_reach(hub, refusal):
    pull("team/tiny@v1")
    hub.faults["."] = "drop"
    assert "cannot be reached" in refusal("generate", "--checkpoint", "team/tiny")


@pytest.mark.parametrize("command", ["generate", "serve"])
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("team/absent", "missing or private"),
        ("team/tiny@v2", "no revision v2"),
        ("team/empty", "no maclasa.json"),
        ("team/tiny@", "exactly one revision"),
        ("no/such/folder", "no checkpoint folder"),
    ],
)
def test_what_cannot_be_had_is_named_in_one_line(hub, refusal, monkeypatch, command, source, cause):
    hub.add("team/empty", {})
    pull("team/tiny")
    monkeypatch.setenv("MACLASA_CHECKPOINT", source)
    monkeypatch.setattr(MacLaSa, "from_pretrained", lambda *args, **_: pytest.fail("substituted"))
    line = refusal(command)
    assert cause in line
    assert source.partition("@")[0] in line


def test_two_revisions_are_refused(hub):
    with pytest.raises(CheckpointError, match="exactly one revision"):
        pull("team/tiny@v1", "main")


def test_a_private_repository_needs_the_token(hub, refusal, monkeypatch, latest):
    hub["team/tiny"].private = True
    with monkeypatch.context() as anonymous:
        anonymous.delenv("HF_TOKEN")
        assert "set HF_TOKEN" in refusal("generate", "--checkpoint", "team/tiny")
    assert pull("team/tiny") == latest


@pytest.mark.parametrize("fault", ["truncate", "corrupt", "drop", 403, 500])
@pytest.mark.parametrize("file", ["maclasa.json", "writer-"])
def test_a_broken_download_is_one_line_and_is_not_kept(hub, refusal, latest, file, fault):
    hub.faults[f"GET .*/{file}"] = fault
    assert file in refusal("generate", "--checkpoint", "team/tiny")
    hub.faults.clear()
    assert pull("team/tiny") == latest


@pytest.mark.parametrize("file", ["maclasa.json", "writer-*"])
def test_a_damaged_file_in_the_cache_is_fetched_again(hub, latest, file):
    (path,) = locate("team/tiny").glob(file)
    path.write_bytes(path.read_bytes()[::-1])
    assert pull("team/tiny") == latest


@pytest.mark.parametrize("file", ["maclasa.json", "writer-*"])
def test_a_damaged_cache_is_named_when_the_hub_is_down(hub, refusal, file):
    (path,) = locate("team/tiny").glob(file)
    path.write_bytes(path.read_bytes()[::-1])
    hub.faults["."] = "drop"
    line = refusal("generate", "--checkpoint", "team/tiny")
    assert path.name in line
    assert "damaged" in line


def errors_of_a_new_process(hub, checkpoint):
    """The libraries' own logging is set at import, so only a new process shows all of it."""
    command = [sys.executable, "-m", "maclasa", "generate", "--checkpoint", checkpoint]
    environment = os.environ | hub.environment
    for name in ("HF_HUB_VERBOSITY", "TRANSFORMERS_VERBOSITY"):
        environment.pop(name, None)
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert result.returncode == 2, result.stderr
    return result.stderr.splitlines()


def test_the_clients_retries_are_not_logged(hub):
    hub.faults["GET .*/maclasa.json"] = "truncate"
    (line,) = errors_of_a_new_process(hub, "team/tiny")
    assert "team/tiny" in line


def test_a_backbone_that_cannot_be_downloaded_is_named_in_one_line(hub, tiny_folder, tmp_path):
    path = shutil.copytree(tiny_folder, tmp_path / "copy") / "maclasa.json"
    manifest = json.loads(path.read_text())
    manifest["architecture"]["writer"]["name"] = "team/backbone"
    path.write_text(json.dumps(manifest))
    (line,) = errors_of_a_new_process(hub, path.parent)
    assert "Cannot download or read the pretrained model team/backbone" in line


def test_cached_backbones_load_without_asking_the_hub(shipped, monkeypatch):
    shipped.preload()
    monkeypatch.setattr("httpx2.Client.send", lambda *_, **__: pytest.fail("It asked the Hub."))
    MacLaSa.from_pretrained().preload()
