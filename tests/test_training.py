import json
import logging
import os
import shutil
import socket
import subprocess
import sys

import pytest
import torch
from tiny import ROOT, read_recipe

from maclasa import DataError, MacLaSa
from maclasa.checkpoint.store import read_checkpoint
from maclasa.training import loop
from maclasa.training.pipeline import Pipeline
from maclasa.training.workspace import load_state, save_state

CPU = torch.device("cpu")
# `maclasa train`, which first takes one update whose two steps have known gradients.
WATCHED_COMMAND = """
import json, os, sys, pathlib, torch
from torch.optim.optimizer import register_optimizer_step_post_hook
from maclasa.cli import main
from maclasa.training import loop, pipeline

rank, run, seen = os.environ["RANK"], pipeline.Pipeline.run, {"weights": []}

def note(optimiser, *_):
    seen["weights"].append([p.sum().item() for g in optimiser.param_groups for p in g["params"]])

def probe_then_run(self):
    line, slopes = torch.nn.Linear(2, 1, bias=False), torch.tensor([[0.1, 0.0], [0.3, -0.2]])
    loop.optimise(lambda i: {"loss": line(slopes[i]).sum()}, {line: 0.1}, 2, pathlib.Path("p"), 0)
    seen["gradient"] = line.weight.grad[0].tolist()
    register_optimizer_step_post_hook(note)
    return run(self)

pipeline.Pipeline.run = probe_then_run
status = main([*sys.argv[1:], "--work", f"work{rank}"])
pathlib.Path(f"seen{rank}.json").write_text(json.dumps(seen))
sys.exit(status)
"""


@pytest.fixture
def recipe_with(tiny_assets, tmp_path):
    def edit(old="", new=""):
        original = (tiny_assets / "recipe.toml").read_text()
        assert old in original
        (tmp_path / "recipe.toml").write_text(original.replace(old, new, 1))
        return read_recipe(tmp_path / "recipe.toml", tiny_assets)

    return edit


def test_the_command_rebuilds_the_same_checkpoint(cli, tiny_assets, tiny_folder, tmp_path):
    recipe = tiny_assets / "recipe.toml"
    status, _, _ = cli(
        "train", recipe, "--data", tiny_assets, "--work", tmp_path, "--device", "cpu"
    )
    assert status == 0
    assert read_checkpoint(tmp_path / "checkpoint") == read_checkpoint(tiny_folder)


def test_a_run_from_the_flow_on_keeps_the_earlier_parts(cli, tiny_assets, tiny_folder, tmp_path):
    def train(recipe):
        start = "--from", "flow", "--checkpoint", tiny_folder, "--device", "cpu"
        return cli("train", recipe, "--data", tiny_assets, "--work", tmp_path, *start)

    assert train(tiny_assets / "recipe.toml")[0] == 0
    assert read_checkpoint(tmp_path / "checkpoint") == read_checkpoint(tiny_folder)
    assert not [*tmp_path.glob("encoder-*"), *tmp_path.glob("writer-*")]
    other = tmp_path / "other.toml"
    other.write_text((tiny_assets / "recipe.toml").read_text().replace("size = 8", "size = 6"))
    assert "differ in latent_size" in train(other)[2]


def test_a_run_from_the_editor_goes_on_from_its_weights(cli, tiny_assets, tiny_folder, tmp_path):
    idle = "--set", "slider.editor.steps = 0", "--set", "slider.critic.steps=0"
    start = "--from", "editor", "--checkpoint", tiny_folder, "--device", "cpu"
    recipe = tiny_assets / "recipe.toml"
    assert cli("train", recipe, "--data", tiny_assets, "--work", tmp_path, *start, *idle)[0] == 0
    assert read_checkpoint(tmp_path / "checkpoint") == read_checkpoint(tiny_folder)


@pytest.mark.parametrize(
    ("line", "message"),
    [("losses.elbow=0", "losses.elbow"), ("seed", "not KEY=VALUE"), ("seed=-1", "seed")],
)
def test_a_bad_override_is_refused(cli, tiny_assets, line, message):
    status, _, error = cli(
        "train", tiny_assets / "recipe.toml", "--data", tiny_assets, "--set", line
    )
    assert (status, message in error) == (2, True)


def test_a_run_killed_every_few_steps_equals_an_unbroken_one(
    recipe_with, tiny_folder, tmp_path, monkeypatch
):
    saves = []

    def save_then_die(path, state):
        save_state(path, state)
        saves.append(path)
        if len(saves) % 6 == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    monkeypatch.setattr(loop, "save_state", save_then_die)
    checkpoint = None
    for _ in range(16):
        try:
            checkpoint = Pipeline(recipe_with(), tmp_path, CPU).run()
            break
        except KeyboardInterrupt:
            continue
    assert len(saves) == 8 + 6 + 20 + 10 + 10 + 4 + 4 + 4 + 3  # No step was done twice.
    assert checkpoint == read_checkpoint(tiny_folder)


def test_only_a_changed_stage_and_its_readers_rerun(recipe_with, tiny_folder, tmp_path, caplog):
    work = shutil.copytree(tiny_folder.parent / "work", tmp_path / "work")
    with caplog.at_level(logging.INFO, "maclasa"):
        Pipeline(recipe_with("writer = { steps = 10", "writer = { steps = 3"), work, CPU).run()
    assert [line for line in caplog.messages if line.endswith("running")] == [
        "writer: running",
        "preference: running",
        "atlas: running",
    ]


def test_a_retrained_encoder_outdates_every_later_stage(recipe_with, tiny_folder, tmp_path):
    work = shutil.copytree(tiny_folder.parent / "work", tmp_path / "work")
    (path,) = work.glob("joint-*")
    joint = load_state(path)
    joint["encoder"]["head.bias"] += 1
    save_state(path, joint)
    old, new = read_checkpoint(tiny_folder), Pipeline(recipe_with(), work, CPU).run()
    assert all(new.files[part] != old.files[part] for part in old.files)


@pytest.mark.parametrize("loss", ["elbo", "classification", "discrepancy", "closeness"])
def test_each_loss_can_be_switched_off(recipe_with, tiny_folder, tmp_path, loss):
    recipe = recipe_with("[stages]", f"[losses]\n{loss} = 0\n[stages]")
    checkpoint = Pipeline(recipe, tmp_path, CPU).run()
    assert checkpoint.files["encoder"] != read_checkpoint(tiny_folder).files["encoder"]
    assert len(MacLaSa(checkpoint).generate(n=2, seed=0, verify=False)) == 2


def test_training_lowers_the_writers_loss(recipe_with, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "maclasa"):
        Pipeline(
            recipe_with("writer = { steps = 10", "writer = { steps = 100"), tmp_path, CPU
        ).run()
    losses = [float(line.split()[-1]) for line in caplog.messages if "/100" in line]
    assert losses[-1] < losses[0] - 0.02


def test_two_processes_share_each_update_and_save_one_checkpoint(tiny_assets, tmp_path):
    (tmp_path / "watched.py").write_text(WATCHED_COMMAND)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    launch = "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"
    address = "--main_process_ip", "127.0.0.1", "--main_process_port", port
    train = "train", tiny_assets / "recipe.toml", "--data", tiny_assets, "--device", "cpu"
    command = sys.executable, "-m", *launch, *address, "watched.py", *train
    env = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "PYTHONPATH": str(ROOT)}
    subprocess.run(command, cwd=tmp_path, env=env, check=True, timeout=300)
    first, second = (json.loads((tmp_path / f"seen{rank}.json").read_text()) for rank in "01")
    assert first["gradient"] == pytest.approx([0.2, -0.1])
    assert (
        len(first["weights"]) == 4 + 3 + 10 + 5 + 5 + 2 + 2 + 2 + 2
    )  # Half of each stage's steps.
    assert first == second
    assert not (tmp_path / "work1").exists()
    assert len(MacLaSa.from_pretrained(tmp_path / "work0" / "checkpoint").generate(seed=0)) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("latent_size", "latnet_size", "latnet_size"),
        ("[stages]", "[stages", "Cannot use the recipe"),
        ("corpus.jsonl", "absent.jsonl", "no file .*absent.jsonl"),
        ("labels.topic", "labels.mood", "'mood', which is not under"),
        ('column = "topic"', 'column = "subject"', "no row has 'subject'.*text, prompt"),
        ('"world", ', '"earth", ', "line \\d+: unknown topic 'world'"),
        (", graded = true", "", "a slider needs a graded aspect"),
        ("slider = {", "# {", "give both"),
        ("ladders.jsonl", "corpus.jsonl", "line 1: 'levels' needs 2 texts"),
        ("reviews.jsonl", "corpus.jsonl", "line 1: 'drafts'"),
        ("preferences.jsonl", "corpus.jsonl", "line 1: attributes"),
        ("bert', lora_rank = 4", "bert'", "needs losses.closeness = 0"),
        ("encoder = { rows = 40 }", "encoder = { max_characters = 3 }", "nothing of .* opinions"),
    ],
)
def test_a_bad_recipe_or_corpus_is_refused_before_training(
    recipe_with, tmp_path, old, new, message
):
    with pytest.raises(DataError, match=message):
        Pipeline(recipe_with(old, new), tmp_path, CPU)


def test_half_precision_is_refused(cli, tiny_assets, tmp_path, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "fp16")
    _, _, error = cli(
        "train", tiny_assets / "recipe.toml", "--data", tiny_assets, "--work", tmp_path
    )
    assert "must be bf16 or no, not fp16" in error


def test_the_shipped_recipe_describes_the_shipped_checkpoint(monkeypatch):
    monkeypatch.setattr("pathlib.Path.is_file", lambda _: True)
    recipe = read_recipe(ROOT / "recipes" / "shipped.toml", ROOT)
    manifest = read_checkpoint(ROOT / "checkpoints").manifest
    assert (recipe.architecture, recipe.steerable) == (manifest.architecture, manifest.aspects)
