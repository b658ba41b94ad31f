"""Training on a table of one's own texts."""

import logging
import shutil

import pytest
import torch

from maclasa import MacLaSa
from maclasa.checkpoint.store import read_checkpoint, write_checkpoint
from maclasa.cli import main
from maclasa.data.rows import to_jsonl
from maclasa.training.corpora import Corpora
from maclasa.training.table_recipe import table_recipe
from maclasa.training.workspace import Workspace

ROWS = [
    *((f"The cat sleeps by the stove, day {n}.", "cat", "") for n in range(4)),
    *((f"Dogs bark; {n} run off", "dog", "") for n in range(4)),
    *((f"We won {n} games!", "", "glad") for n in range(4)),
    *((f"It rained for {n} weeks.", "", "sad") for n in range(4)),
]
CLEAN = "text,pet,mood\n" + "".join(f'"{text}",{pet},{mood}\n' for text, pet, mood in ROWS)
FORMS = {
    "excel.csv": "\ufeffID;PET;Mood ;Text\r\n;;;\r\n"
    + "".join(f'{n};{p.upper()};{m};"{t}"\r\n' for n, (t, p, m) in enumerate(ROWS)),
    "title.csv": f"My texts,,\n\n{CLEAN}",
    "tabs.tsv": "text\tpet\tmood\n" + "".join("\t".join(row) + "\n" for row in ROWS),
    "sparse.jsonl": to_jsonl(
        {"Text": t, "pet": p} if p else {"text": t, "pet": None, "mood": m} for t, p, m in ROWS
    ).decode(),
}
TAUGHT = {"Sky": {"wet": ["a", "b", "c", "d"], "dry": ["e", "f", "g", "h"]}}


@pytest.fixture(scope="module")
def base(tiny_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    write_checkpoint(read_checkpoint(tiny_folder).with_taught(TAUGHT), folder)
    return folder


@pytest.fixture(scope="module")
def finished_run(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "own.csv").write_text(CLEAN)
    assert main([str(arg) for arg in command(folder / "own.csv", base, folder / "work")]) == 0
    return folder / "work"


@pytest.fixture
def train(cli, base, tmp_path):
    def run(content, *args):
        (tmp_path / "own.csv").write_text(content)
        return cli(*command(tmp_path / "own.csv", base, tmp_path / "work"), *args)

    return run


@pytest.fixture
def read(base, tmp_path):
    """A table's recipe, and the examples that it gives."""

    def run(content, name="own.csv", labels=()):
        (tmp_path / name).write_bytes(content.encode())
        shape = read_checkpoint(base).manifest.architecture
        recipe = table_recipe(tmp_path / name, "text", labels, shape, None)
        return recipe, Corpora(recipe, Workspace(tmp_path, 0), torch.device("cpu"))

    return run


def command(table, base, work):
    return "train", table, "--checkpoint", base, "--work", work, "--steps", 2, "--device", "cpu"


def test_a_table_adds_its_aspects_and_keeps_the_rest(finished_run, base):
    old, new = read_checkpoint(base), read_checkpoint(finished_run / "checkpoint")
    kept = {part for part in old.files if new.files[part] == old.files[part]}
    assert kept == {"encoder", "flow", "editor"}
    heads = new.weights("classifiers")
    assert all(heads[name].equal(value) for name, value in old.weights("classifiers").items())
    model = MacLaSa(new)
    assert list(model.aspects) == ["sentiment", "topic", "pet", "mood", "Sky"]
    assert (model.taught, model.has_slider) == (TAUGHT, True)
    wanted = {"pet": "cat", "mood": "sad", "topic": "world", "sky": "wet"}
    assert len(model.generate(wanted, n=2, seed=0, verify=False, level=5)) == 2


def test_a_table_from_the_encoder_on_keeps_only_taught_aspects(train, base, tmp_path):
    assert train(CLEAN, "--from", "encoder", "--label", "Mood", "-o", tmp_path / "out")[0] == 0
    new = read_checkpoint(tmp_path / "out")
    assert new.manifest.labels == {"mood": ["glad", "sad"], "Sky": ["wet", "dry"]}
    assert new.files["encoder"] != read_checkpoint(base).files["encoder"]
    assert not MacLaSa(new).has_slider


def test_a_column_replaces_the_aspect_of_its_name_and_the_slider_still_works(train, tmp_path):
    assert train(CLEAN.replace("mood", "sentiment"))[0] == 0
    model = MacLaSa.from_pretrained(tmp_path / "work" / "checkpoint")
    assert model.aspects["sentiment"] == ["glad", "sad"]
    assert len(model.ladder("The soup was very good.", seed=0).levels) == 20


def test_a_row_may_be_labelled_for_one_aspect_only(read):
    recipe, corpora = read(CLEAN)
    assert [aspect.labels for aspect in recipe.aspects.values()] == [
        ("cat", "dog"),
        ("glad", "sad"),
    ]
    labels = {example.text: example.labels for example in corpora.encoder["own"]}
    assert len(labels) == len(corpora.writer["own"]) == len(ROWS)
    assert (labels[ROWS[0][0]], labels[ROWS[-1][0]]) == ({"pet": [1, 0]}, {"mood": [0, 1]})


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_table_gives_the_same_aspects_and_examples(read, name):
    (clean, expected), (recipe, corpora) = read(CLEAN), read(FORMS[name], name)
    assert (recipe.aspects, corpora.encoder) == (clean.aspects, expected.encoder)


def test_whole_numbers_are_the_same_labels_in_csv_and_json_lines(read):
    rows = [{"text": f"Text {n}.", "stars": float(n % 2)} for n in range(8)]  # As pandas saves.
    table = "text,stars\n" + "".join(f"{row['text']},{row['stars']}\n" for row in rows)
    assert read(table)[0].aspects == read(to_jsonl(rows).decode(), "own.jsonl")[0].aspects


@pytest.mark.parametrize("long", ["The dog ran off again. " * 100, "and the dog ran on " * 100])
def test_a_long_row_is_split_and_loses_no_word(read, long):
    _, corpora = read(f"{CLEAN}{long},dog,\n")
    pieces = corpora.writer["own"][len(ROWS) :]
    assert " ".join(p.text for p in pieces).replace(".", "") == long.replace(".", "").strip()
    assert all(piece.labels == {"pet": [0, 1]} for piece in pieces)
    assert len(corpora.encoder["own"]) == len(ROWS) + len(pieces)


def test_a_row_that_the_writer_skips_is_reported_by_its_number(read, caplog):
    with caplog.at_level(logging.WARNING, "maclasa"):
        _, corpora = read(f"{CLEAN}That fucking dog.,dog,\n")
    assert len(corpora.writer["own"]) == len(ROWS)
    assert "line 18" in caplog.text


def test_a_column_is_named_as_an_aspect_can_be(read):
    recipe, _ = read(CLEAN.replace("mood", "Mood (today)"), labels=[" MOOD (today)"])
    assert list(recipe.aspects) == ["mood_today"]


@pytest.mark.parametrize(
    ("content", "args", "message"),
    [
        (CLEAN, ["--column", "body"], "no column 'body'. Columns found: text, pet, mood"),
        (CLEAN, ["--label", "tone"], "no column 'tone'. Columns found: text, pet, mood"),
        (CLEAN, ["--from", "flow"], "--from classifiers or --from encoder"),
        (CLEAN, ["--steps", "-1"], "--steps must be a whole number"),
        (CLEAN.replace(",dog", ",cat"), ["--label", "pet"], "has only cat"),
        (CLEAN.replace("mood", "sky"), [], "a taught aspect named 'Sky'"),
        (CLEAN.replace("mood", "pet?"), [], "distinct names"),
        (f"{CLEAN}A typo.,dgo,\n", [], "line 18: the pet 'dgo' has too few examples: 1"),
        (f"{CLEAN},dog,\n", [], "line 18: 'text' is empty"),
        ("text,id\nOne.,1\nTwo.,2\n", [], "no column with two or more repeating labels"),
        ("text,pet\n", [], "has no rows"),
    ],
)
def test_a_bad_table_is_refused_before_training(train, tmp_path, content, args, message):
    status, _, error = train(content, *args)
    assert (status, message in error) == (2, True), error
    assert not (tmp_path / "work").exists()


def test_an_output_is_replaced_only_when_asked(train, finished_run, base, tmp_path):
    shutil.copytree(finished_run, tmp_path / "work")
    out = shutil.copytree(base, tmp_path / "out")
    assert "Pass --overwrite" in train(CLEAN, "-o", out)[2]
    assert read_checkpoint(out) == read_checkpoint(base)
    assert train(CLEAN, "-o", out, "--overwrite")[0] == 0
    assert read_checkpoint(out) == read_checkpoint(finished_run / "checkpoint")


def test_another_table_of_the_same_name_does_not_replace_the_result(train, finished_run, tmp_path):
    work = shutil.copytree(finished_run, tmp_path / "work")
    assert "--overwrite" in train(CLEAN.replace("pet", "animal"))[2]
    assert read_checkpoint(work / "checkpoint") == read_checkpoint(finished_run / "checkpoint")
