"""Aspects taught from a few examples."""

import json
import shutil

import pytest
import torch

from maclasa import CheckpointError, InputError, MacLaSa, Teaching, WeakAspectWarning
from maclasa.checkpoint.networks import Networks
from maclasa.checkpoint.store import read_checkpoint
from maclasa.teaching import fit
from maclasa.teaching.files import aspect_file, read_aspect

CATS = [f"The cat sleeps by the stove, day {n}." for n in range(4)]
DOGS = [f"Dogs bark; {n} run off!" for n in range(5)]
PETS = {"cat": CATS, "dog": DOGS}
ROWS = [(text, label) for label in PETS for text in PETS[label]]
CLEAN = "text,pet\n" + "".join(f'"{text}",{label}\n' for text, label in ROWS)
FORMS = {
    "clean.csv": CLEAN,
    "excel.csv": "\ufeffPET;Text\r\n;\r\n" + "".join(f'{k.title()};"{t}"\r\n' for t, k in ROWS),
    "title.csv": f"My pets,\n\n{CLEAN}",
    "tabs.tsv": "text\tpet\n" + "".join(f"{text}\t{label}\n" for text, label in ROWS),
    "download.jsonl": aspect_file("pet", PETS).decode(),
}


@pytest.fixture(scope="module")
def taught(tiny_model):
    model = tiny_model.copy()
    model.add_aspect("pet", PETS, warn=False)
    return model


@pytest.fixture
def teach(cli, tiny_folder, tmp_path):
    def run(content, *args):
        (tmp_path / "pets.csv").write_text(content)
        folders = "--checkpoint", tiny_folder, "-o", tmp_path / "out"
        return cli("teach", tmp_path / "pets.csv", *folders, *args)

    return run


def pets(model):
    return model.generate({"pet": "dog", "topic": "sports"}, n=2, seed=0, verify=False)


def groups_of(*sizes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(n, 8, generator=generator) + 0.5 * i for i, n in enumerate(sizes)]


def logit(point, members):
    products = [a @ b for i, a in enumerate(members) for b in members[:i]]
    return point @ torch.stack(members).mean(0) - torch.stack(products).mean() / 2


@pytest.mark.parametrize("sizes", [(4, 4), (4, 9, 6)])
def test_held_out_margins_equal_those_of_a_plain_loop(sizes):
    groups = groups_of(*sizes)
    for own, margins in zip(groups, fit._held_out_margins(groups), strict=True):
        for row, point in enumerate(own):
            rival = max(logit(point, list(group)) for group in groups if group is not own)
            expected = logit(point, [*own[:row], *own[row + 1 :]]) - rival
            assert margins[row].item() == pytest.approx(expected.item(), abs=1e-4)


def test_the_head_picks_the_nearest_centre_in_white_coordinates(tiny_folder, monkeypatch):
    networks = Networks(read_checkpoint(tiny_folder), torch.device("cpu"))
    white = [group + 3 * i for i, group in enumerate(groups_of(4, 5))]
    latents = networks.whitening.restore(torch.cat(white))
    posterior = networks.encoder.posteriors(CATS + DOGS)._replace(mean=latents)
    monkeypatch.setattr(networks.encoder, "posteriors", lambda _: posterior)
    extended, report = fit.teach(networks, "pet", PETS)
    assert report.right == report.examples == {"cat": 4, "dog": 5}
    odds = extended.classifiers(latents, "pet").diff()[:, 0]
    plain = torch.stack([logit(z, [*white[1]]) - logit(z, [*white[0]]) for z in torch.cat(white)])
    scale = 4 / torch.cat(fit._held_out_margins(white)).median()
    torch.testing.assert_close(odds, scale * plain, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(
    ("count", "right", "separates"),
    [(8, (8, 7), True), (8, (8, 2), False), (4, (4, 3), False), (40, (35, 28), True)],
)
def test_the_report_says_plainly_whether_labels_separate(count, right, separates):
    report = Teaching("pet", dict.fromkeys(PETS, count), dict(zip(PETS, right, strict=True)))
    assert report.separates == separates
    assert ("cannot be told apart" in str(report)) != separates
    assert f"dog {right[1]} of {count}" in str(report)


def test_labels_that_mean_nothing_are_taught_with_a_warning(tiny_model):
    model = tiny_model.copy()
    with pytest.warns(WeakAspectWarning, match="cannot be told apart"):
        model.add_aspect("coin", {"heads": CATS[:2] + DOGS[:2], "tails": CATS[2:] + DOGS[2:4]})
    assert model.aspects["coin"] == ["heads", "tails"]


def test_a_taught_aspect_joins_the_others_in_texts_and_on_the_map(taught):
    assert [list(sample.scores) for sample in pets(taught)] == [["sentiment", "topic", "pet"]] * 2
    assert len(taught.atlas.map().labels["pet"]) == 12
    assert len(taught.map(CATS + DOGS).labels["pet"]) == 9


def test_teaching_a_copy_changes_nothing_else(taught, tiny_model):
    second = taught.copy()
    second.add_aspect("Other pet", {"a": iter(CATS), "b": [*DOGS, f" {DOGS[0]} "]}, warn=False)
    second.taught["pet"]["cat"].clear()
    assert second.taught == {"pet": PETS, "Other pet": {"a": CATS, "b": DOGS}}
    assert (list(taught.aspects), taught.taught) == (["sentiment", "topic", "pet"], {"pet": PETS})
    assert (list(tiny_model.aspects), tiny_model.taught) == (["sentiment", "topic"], {})
    old, new = (m.generate({"topic": "world"}, seed=0, verify=False) for m in (tiny_model, second))
    assert old[0].text == new[0].text


@pytest.mark.parametrize("sampler", ["ode", "langevin"])
def test_a_head_taught_in_inference_mode_steers(tiny_folder, sampler):
    with torch.inference_mode():
        networks = Networks(read_checkpoint(tiny_folder), torch.device("cpu"))
        networks, _ = fit.teach(networks, "pet", PETS)
        start, end = (
            networks.steering.draw({"pet": "cat"}, 32, torch.manual_seed(0), name, "mixture")
            for name in ("random", sampler)
        )
        before, after = (networks.classifiers(z, "pet")[:, 0].mean() for z in (start, end))
    assert after > before


@pytest.mark.parametrize(
    ("name", "examples", "message"),
    [
        ("Topic", PETS, "already taken"),
        (" PET ", PETS, "already taken"),
        ("", PETS, "visible text"),
        ("a=b", PETS, "cannot be 'text' or hold '='"),
        ("new", CATS, "must be a dict"),
        ("new", {"cat": CATS}, "from 2 to 50 labels, not 1"),
        ("new", {"cat": CATS[:3] * 2, "dog": DOGS}, "'cat' has too few examples: 3"),
        ("new", {"cat": CATS[0], "dog": DOGS}, "'cat' has too few examples: 1"),
        ("new", {"cat": CATS, "Cat": DOGS}, "given twice"),
        ("new", {"cat": CATS, "dog": [*DOGS, CATS[0]]}, "an example of 'cat' and 'dog'"),
        ("new", {"cat": CATS, "dog": [*DOGS, " "]}, "'dog': Text 6 is empty"),
        ("new", {"cat": CATS, "dog": [*DOGS, None]}, "'dog': Text 6 must be a string"),
        ("new", {"cat": CATS, "dog": [*DOGS, "a" * 1501]}, "the limit is 1,500"),
    ],
)
def test_a_refusal_leaves_the_model_as_it_was(taught, name, examples, message):
    model = taught.copy()
    with pytest.raises(InputError, match=message):
        model.add_aspect(name, examples)
    assert (model.aspects, model.taught) == (taught.aspects, {"pet": PETS})


def test_a_taught_aspect_is_saved_and_loaded_with_its_examples(taught, tmp_path):
    taught.save_pretrained(tmp_path)
    loaded = MacLaSa.from_pretrained(tmp_path)
    assert loaded.taught == {"pet": PETS}
    assert pets(loaded) == pets(taught)
    manifest = json.loads((tmp_path / "maclasa.json").read_text())
    del manifest["taught"]["pet"]["cat"][1:]
    (tmp_path / "maclasa.json").write_text(json.dumps(manifest))
    with pytest.raises(CheckpointError, match="'cat' has too few examples"):
        MacLaSa.from_pretrained(tmp_path)


def test_a_taught_aspect_outlives_a_retrained_encoder(cli, taught, tiny_assets, tmp_path):
    taught.save_pretrained(tmp_path / "old")
    start = "--from", "encoder", "--checkpoint", tmp_path / "old", "--device", "cpu"
    folders = "--data", tiny_assets, "--work", tmp_path
    assert cli("train", tiny_assets / "recipe.toml", *folders, *start)[0] == 0
    model = MacLaSa.from_pretrained(tmp_path / "checkpoint")
    assert not torch.allclose(model.encode(CATS), taught.encode(CATS), atol=1e-3)
    assert model.taught == {"pet": PETS}
    assert list(pets(model)[0].scores["pet"]) == ["cat", "dog"]


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_file_gives_the_same_aspect(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name].encode())
    assert read_aspect(tmp_path / name) == ("pet", PETS)


def test_the_command_overwrites_a_checkpoint_only_when_asked(teach, tiny_folder, tmp_path):
    old, out = read_checkpoint(tiny_folder), shutil.copytree(tiny_folder, tmp_path / "out")
    assert "Pass --overwrite" in teach(CLEAN)[2]
    assert read_checkpoint(out) == old
    status, printed, _ = teach(CLEAN, "--overwrite", "--name", "Animal")
    assert (status, "held-out examples" in printed) == (0, True)
    assert read_checkpoint(out) == old.with_taught({"Animal": PETS})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("text,", "body,"), "no column 'text'. Columns found: body, pet"),
        (CLEAN.replace("pet", "pet,age"), "a column of labels, named 'label'"),
        (CLEAN.replace("pet", "topic"), "already taken"),
        (CLEAN.replace(",dog", ",cat"), "labels, not 1"),
        (f"{CLEAN}A goldfish.,fish\n", "'fish' has too few examples"),
        (f"{CLEAN}A goldfish.,\n", "line 11: 'pet' is empty"),
        (f"{CLEAN},cat\n", "line 11: 'text' is empty"),
        ("text,pet\n", "has no rows"),
    ],
)
def test_the_command_refuses_a_bad_file_and_saves_nothing(teach, tmp_path, content, message):
    status, _, error = teach(content)
    assert (status, message in error) == (2, True), error
    assert not (tmp_path / "out").exists()
