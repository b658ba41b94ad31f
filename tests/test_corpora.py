"""Reading, cleaning and labelling."""

import gzip
import json

import pytest
import torch
from tiny import ROOT, WRITER_CORPORA, read_recipe

from maclasa import DataError
from maclasa.data.rows import read_jsonl, to_jsonl
from maclasa.evaluation.outputs import STANDARD_PROMPTS
from maclasa.models.encoder import Posterior
from maclasa.specs import Aspect
from maclasa.text.offensive import is_offensive, names_a_group
from maclasa.text.sentences import is_clean_prose
from maclasa.training.examples import Example, read_examples
from maclasa.training.latents import Encoded
from maclasa.training.recipe import Selection, Source, TrainedAspect, WriterUse
from maclasa.training.stages.clean import writer_examples
from maclasa.training.stages.label import label

ASPECTS = {"mood": TrainedAspect(labels=("sad", "glad"), graded=True)}
CLEAN = b'{"text": "Caf\xc3\xa9.", "mood": "sad"}\n{"text": "Fine."}\n'


def read(path, content, **column):
    path.write_bytes(content)
    return read_examples(
        Source(file=str(path), labels={"mood": {"column": "mood", **column}}), ASPECTS
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.jsonl", CLEAN),
        ("bom.jsonl", b"\xef\xbb\xbf" + CLEAN),
        ("spaced.jsonl", b"\r\n" + CLEAN.replace(b"\n", b"\r\n \r\n")),
        ("cased.jsonl", CLEAN.replace(b"text", b"Text").replace(b"sad", b"SAD")),
        ("packed.jsonl.GZ", gzip.compress(CLEAN, mtime=0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_save_them_read_alike(tmp_path, name, content):
    assert read(tmp_path / name, content) == [Example("Café.", {"mood": [1, 0]}), Example("Fine.")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + b"text,mood\n", "line 3: expected one JSON object"),
        (CLEAN + b'{"body": "x"}\n', "line 3: no text under 'text'. Keys found: body"),
        (CLEAN.decode().encode("utf-16"), "not UTF-8"),
        (b"\n", "no rows"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path / "bad.jsonl", content)


def test_an_empty_text_is_skipped_and_reported(tmp_path, caplog):
    assert len(read(tmp_path / "gap.jsonl", CLEAN + b'{"text": " "}')) == 2
    assert "line 3: skipped" in caplog.text


def test_ratings_become_graded_labels(tmp_path):
    rows = to_jsonl({"text": "x", "mood": stars} for stars in (1, 3, "4"))
    examples = read(tmp_path / "stars.jsonl", rows, range=(1, 5))
    assert [example.labels["mood"] for example in examples] == [[1, 0], [0.5, 0.5], [0.25, 0.75]]
    with pytest.raises(DataError, match="line 3: '4' is not a number from 1 to 3"):
        read(tmp_path / "stars.jsonl", rows, range=(1, 3))


def test_a_data_set_repository_is_read_with_its_numbered_labels(tmp_path):
    (tmp_path / "train.jsonl").write_text(json.dumps({"body": "Fine.", "label": 0}))
    labels = {"mood": {"column": "label", "values": {"0": "sad", "1": "glad"}}}
    source = Source(hub=str(tmp_path), text="body", labels=labels)
    assert read_examples(source, ASPECTS) == [Example("Fine.", {"mood": [1, 0]})]


@pytest.mark.parametrize(
    "text",
    [
        "LISBON (Wire) - The bridge opened to traffic on Monday.",
        "Lisbon: The bridge opened to traffic on Monday.",
        "The bridge opened on Monday, and officials said that",
        "The bridge opened on Monday to the delight of...",
        "The bridge was opened on Monday by Mr.",
        "The bridge #39;s lanes opened to traffic on Monday.",
        "the bridge opened to traffic on monday.",
    ],
)
def test_debris_is_not_clean_prose(text):
    assert not is_clean_prose(text)


def test_the_word_filter_spares_innocent_words():
    assert is_offensive("What a BITCH.")
    assert not is_offensive("Spicy food in Japan, a raccoon, flame retardant and Homo sapiens.")


def test_the_writer_gets_whole_sentences_without_names(monkeypatch):
    monkeypatch.setattr("pathlib.Path.is_file", lambda _: True)
    finder = read_recipe(ROOT / "recipes" / "shipped.toml", ROOT).name_finder
    kept = "The U.S. team paid $4.50 for each ticket."
    review = f"{kept} Angela Merkel watched it from the stands. The film of it is dull to watch. So"
    take = Selection(sentences="each", without_words=("film",))
    examples = [Example(review, {"mood": [1, 0]})] * 2
    assert writer_examples(examples, take, finder, torch.device("cpu"), 0) == [Example(kept)]


def test_balancing_keeps_the_surest_texts_of_each_label():
    def classifiers(latents, _aspect):
        return torch.cat([-latents, latents], 1).log_softmax(-1)

    classifiers.aspects = {"mood": Aspect(labels=("sad", "glad"))}
    values = torch.tensor([[0.1], [3.0], [1.0], [-0.5], [2.0]])
    data = Encoded([Example(text) for text in "abcde"], Posterior(values, values))
    balanced = label(classifiers, data, WriterUse(balanced_rows=2))
    assert [example.text for example in balanced.examples] == ["b", "d"]
    assert balanced.posterior.mean.tolist() == [[3.0], [-0.5]]


@pytest.mark.parametrize("name", WRITER_CORPORA)
def test_no_training_text_opens_with_an_evaluation_prompt(name):
    openings = tuple(f"{prompt} " for prompt in STANDARD_PROMPTS)
    texts = [row.string("text") for row in read_jsonl(ROOT / "corpora" / f"{name}.jsonl.gz")]
    assert texts
    assert not [text for text in texts if text.startswith(openings)]


def test_the_rule_on_groups_spares_other_senses():
    assert names_a_group("They blame all blacks.")
    assert names_a_group("Whites voted.")
    assert not names_a_group("The All Blacks ate rubbery egg whites.")
