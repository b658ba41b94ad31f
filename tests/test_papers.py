"""The papers' own recipes, shrunk to tiny backbones."""

import json
import logging
from itertools import product

import pytest
import torch
from tiny import ROOT, read_recipe

from maclasa import MacLaSa
from maclasa.checkpoint.store import read_checkpoint
from maclasa.cli import main
from maclasa.data.rows import to_jsonl
from maclasa.de_vae.model import DeVae

VERDICTS = {"negative": "terrible", "positive": "excellent"}
ROWS = [
    {"text": f"The {noun} {verb} {word}.", "sentiment": sentiment}
    for noun, verb, (sentiment, word) in product(
        ("team", "bank", "app", "city hall"), ("is", "was", "looks"), VERDICTS.items()
    )
]


def overrides(*lines):
    return [part for line in lines for part in ("--set", line)]


@pytest.fixture(scope="module")
def de_vaes(tiny_assets, tmp_path_factory):
    """A folder with `true` and `false`, by whether the map is invertible."""
    folder = tmp_path_factory.mktemp("de-vae")
    (folder / "rows.jsonl").write_bytes(to_jsonl(ROWS * 8))
    small = overrides(
        f"architecture.encoder.name = '{tiny_assets / 'bert'}'",
        "architecture = { head_width = 64, latent_size = 8, token_width = 32, gru_width = 64 }",
        f"corpus.file = '{folder / 'rows.jsonl'}'",
        "sentences = { steps = 300, batch_size = 32, learning_rate = 1e-2, kl_threshold = 2 }",
        "features = { steps = 150, batch_size = 64, learning_rate = 1e-2 }",
    )
    command = ["train", str(ROOT / "recipes" / "de-vae.toml"), "--work", str(folder), *small]
    for invertible in ("true", "false"):
        variant = overrides(f"architecture.invertible = {invertible}")
        assert main([*command, *variant, "-o", str(folder / invertible)]) == 0
    return folder


@pytest.mark.parametrize("invertible", ["true", "false"])
def test_de_vae_learns_to_flip_the_sentiment(de_vaes, invertible):
    model = DeVae(de_vaes / invertible)
    ends = [model.rewrites(row["text"], [1, 20]) for row in ROWS]
    flipped = sum("terrible" in low and "excellent" in high for low, high in ends)
    assert flipped >= 0.75 * len(ROWS)


def test_the_variants_share_their_first_phase(de_vaes):
    assert (len([*de_vaes.glob("sentences-*")]), len([*de_vaes.glob("features-*")])) == (1, 2)


def test_de_vae_is_evaluated_like_the_shipped_model(cli, de_vaes):
    common = "evaluate", de_vaes / "rows.jsonl", "--checkpoint", de_vaes / "true", "--json"
    control = json.loads(cli(*common, "--task", "control", "--rows", ":24")[1])
    assert (control["texts"], control["transfer"][0] >= 75) == (24, True)
    assert json.loads(cli(*common, "--task", "axis")[1])["correlation"] > 0.8
    assert json.loads(cli(*common, "--task", "ladder", "--rows", ":4")[1])["spearman"] > 0.4


def test_a_damaged_de_vae_is_refused(cli, de_vaes, tmp_path):
    content = (de_vaes / "true" / "de-vae.safetensors").read_bytes()
    (tmp_path / "de-vae.safetensors").write_bytes(content[:-9])
    status, _, error = cli("evaluate", "--task", "ladder", "--checkpoint", tmp_path)
    assert (status, "Cannot read" in error) == (2, True)


def test_maclasas_recipe_trains_both_backbones_whole(cli, tiny_assets, tmp_path, caplog):
    corpus = tiny_assets / "corpus.jsonl"
    small = overrides(
        f"architecture.encoder.name = '{tiny_assets / 'bert'}'",
        f"architecture.writer.name = '{tiny_assets / 'gpt2'}'",
        "architecture = { latent_size = 8, mixture_components = 2 }",
        "stages.joint = { steps = 30, batch_size = 4, learning_rate = 1e-2 }",
        "stages = { classifiers.steps = 5, gan.steps = 5 }",
        f"corpora = {{ imdb.file = '{corpus}', agnews.file = '{corpus}' }}",
        "corpora.agnews.writer.take.rows = 7",
    )
    with caplog.at_level(logging.INFO, "maclasa"):
        recipe = ROOT / "recipes" / "maclasa-paper.toml"
        assert cli("train", recipe, "--work", tmp_path, *small)[0] == 0
    assert "agnews: 120 rows give the writer 7" in caplog.messages
    nll = [float(line.split()[-1]) for line in caplog.messages if " nll " in line]
    assert sum(nll[-3:]) < sum(nll[:3])
    checkpoint = read_checkpoint(tmp_path / "checkpoint")
    assert "backbone.transformer.wte.weight" in checkpoint.weights("writer")
    assert "backbone.embeddings.word_embeddings.weight" in checkpoint.weights("encoder")
    assert MacLaSa(checkpoint).generate({"topic": "sports"}, seed=0, prior="gan")[0].text


def test_the_ablations_recipe_is_valid(monkeypatch):
    monkeypatch.setattr("pathlib.Path.is_file", lambda _: True)
    recipe = read_recipe(ROOT / "recipes" / "ablation.toml", ROOT, "losses.discrepancy = 0")
    assert (recipe.losses.discrepancy, recipe.losses.kl_cycles) == (0, 1)


def test_features_lead_back_to_latents_at_a_level(tiny_model):
    features = tiny_model.features(["The team won.", "The bank failed."])
    low, high = (tiny_model.from_features(features, level) for level in (1, 20))
    flow = tiny_model._networks.flow
    assert flow.levels(torch.cat([low, high])).tolist() == pytest.approx([1, 1, 20, 20], abs=0.05)
    torch.testing.assert_close(flow.features(low)[:, :-1], features[:, :-1], atol=1e-2, rtol=0)
