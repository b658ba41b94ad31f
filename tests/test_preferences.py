import pytest
import torch
from tiny import read_recipe

from maclasa import DataError
from maclasa.checkpoint.store import read_checkpoint
from maclasa.data.rows import to_jsonl
from maclasa.models.weights import export_weights, import_weights
from maclasa.models.writer import Writer
from maclasa.specs import Aspect
from maclasa.training.pipeline import Pipeline
from maclasa.training.preferences import read_preferences
from maclasa.training.reuse import inherit
from maclasa.training.stages.preference import ranking_loss, relax_adapters

GOOD, BAD = "The team won the final.", "The team sold the shares."
ROW = {
    "prompt": "The team",
    "attributes": {"Topic": "Sports"},
    "text": "The team played well.",
    "drafts": {GOOD: 3, BAD: 0},
}


def test_ranking_pulls_only_within_a_group_and_only_between_unequal_marks():
    surprises = torch.ones(5, requires_grad=True)
    marks, groups = torch.tensor([3.0, 0, 1, 1, 2]), torch.tensor([0, 0, 1, 1, 2])
    ranking_loss(surprises, marks, groups).backward()
    assert surprises.grad.sign().tolist() == [1, -1, 0, 0, 0]


def test_fully_relaxed_adapters_leave_the_backbone_and_the_latent(writer):
    arguments = [GOOD], torch.ones(1, 4), [""]
    trained = writer(*arguments).item()
    import_weights(writer, relax_adapters(export_weights(writer), 0))
    relaxed = writer(*arguments).item()
    assert writer([GOOD], torch.zeros(1, 4), [""]).item() != pytest.approx(relaxed)
    writer.backbone.disable_adapter_layers()
    assert writer(*arguments).item() == pytest.approx(relaxed) != trained


@pytest.mark.parametrize(("liked", "disliked"), [(GOOD, BAD), (BAD, GOOD)])
def test_the_writer_comes_to_prefer_the_better_mark(
    tiny_assets, tiny_folder, tiny_model, tmp_path, liked, disliked
):
    file = tmp_path / "marked.jsonl"
    file.write_bytes(to_jsonl([ROW | {"drafts": {liked: 1, disliked: 0}}]))
    changes = f"preferences.file = '{file}'", "preferences.steps = 30", "stages.writer.steps = 0"
    recipe = read_recipe(tiny_assets / "recipe.toml", tiny_assets, *changes)
    base = read_checkpoint(tiny_folder)
    trained = Pipeline(recipe, tmp_path, torch.device("cpu"), inherit(base, "writer", recipe)).run()

    def lead(checkpoint):
        writer = checkpoint.restore("writer", Writer(recipe.architecture.writer, 8))
        nats = writer([disliked, liked], tiny_model.encode([GOOD] * 2), ["The team"] * 2)
        return (nats[0] - nats[1]).item()

    assert lead(trained) > lead(base)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prompt": "A team"}, "must start with the prompt"),
        ({"attributes": {"topic": "art"}}, "Unknown topic 'art'"),
        ({"drafts": {GOOD: 4}}, "less than or equal to 3"),
    ],
)
def test_a_bad_row_is_named(tmp_path, change, message):
    (tmp_path / "marked.jsonl").write_bytes(to_jsonl([ROW, ROW | change]))
    with pytest.raises(DataError, match=f"line 2: .*{message}"):
        read_preferences(tmp_path / "marked.jsonl", {"topic": Aspect(labels=("sports", "world"))})
