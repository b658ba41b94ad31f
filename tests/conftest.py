"""Two models: a tiny one, trained here in seconds, for mechanics; the shipped one for meaning."""

import pytest
import tiny
import torch
from hypothesis import settings

from maclasa import MacLaSa
from maclasa.checkpoint.store import write_checkpoint
from maclasa.cli import main
from maclasa.evaluation import judges
from maclasa.models.writer import Writer
from maclasa.specs import Backbone, Pretrained
from maclasa.training.pipeline import Pipeline

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_assets(tmp_path_factory):
    """A folder with random backbones, a corpus and recipe.toml."""
    return tiny.build_assets(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_folder(tiny_assets):
    recipe = tiny.read_recipe(tiny_assets / "recipe.toml", tiny_assets)
    checkpoint = Pipeline(recipe, tiny_assets / "work", torch.device("cpu")).run()
    write_checkpoint(checkpoint, tiny_assets / "checkpoint")
    return tiny_assets / "checkpoint"


@pytest.fixture(scope="session")
def tiny_model(tiny_folder):
    return MacLaSa.from_pretrained(tiny_folder)


@pytest.fixture(scope="session")
def shipped():
    return MacLaSa.from_pretrained()


@pytest.fixture
def cli(capsys):
    """Runs the command; returns its status, output and error output."""

    def run(*args):
        status = main([str(arg) for arg in args])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(params=["llama", "gpt2"])
def writer(request, tiny_assets):
    """A tiny writer with random adapters."""
    torch.manual_seed(0)
    writer = Writer(Backbone(name=str(tiny_assets / request.param), lora_rank=2), latent_size=4)
    for parameter in writer.parameters():
        if parameter.requires_grad:
            torch.nn.init.normal_(parameter, std=0.5)
    return writer


@pytest.fixture(scope="session", autouse=True)
def _own_export_cache(tmp_path_factory):
    """Exports of tiny writers must not pile up in the user's cache."""
    folder = tmp_path_factory.mktemp("assets")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", str(folder))
        patch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(folder))
        yield


@pytest.fixture
def small_fluency_judge(tiny_assets, monkeypatch):
    """Spares the tests a download of 3 GB."""
    monkeypatch.setattr(judges, "FLUENCY_JUDGE", Pretrained(name=str(tiny_assets / "gpt2")))
