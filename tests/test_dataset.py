"""maclasa dataset, mostly with a writer that repeats itself and misses its labels."""

import json
import os
import random
from collections import Counter
from dataclasses import replace

import datasets
import pandas as pd
import pytest
from filelock import FileLock
from kills import kills_during, visible

from maclasa import MacLaSa, Sample

BOTH = ("--set", "sentiment", "--set", "topic=sports,world")
GENERATE = MacLaSa.generate


def fake_generate(self, attributes, prompt, n, seed, **sampling):
    draw, labels = random.Random(seed), " ".join(attributes.values())
    scores = {aspect: {label: 0.87654} for aspect, label in attributes.items()}
    forms = ['=Café {} {}, "so"\nfine', "café {} {} SO fine!", "missed {} {}"]
    texts = [prompt + draw.choice(forms).format(draw.randrange(12), labels) for _ in range(n)]
    return [Sample(text, scores, "missed" not in text) for text in texts]


def read(path):
    return pd.read_json(path, lines=True) if path.suffix == ".jsonl" else pd.read_csv(path)


def shares(table):
    return sorted(Counter(zip(table.sentiment, table.topic, strict=True)).values())


def numbers(table):
    return table.text.str.extract(r"(\d+ \w+ \w+)")[0]


@pytest.fixture
def dataset(cli, tiny_folder, tiny_model, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(MacLaSa, "from_pretrained", lambda *_, **__: tiny_model)
    monkeypatch.setattr(MacLaSa, "generate", fake_generate)
    return lambda *args: cli("dataset", "--checkpoint", tiny_folder, *args)


@pytest.fixture
def killed(dataset, tmp_path):
    copies = kills_during(lambda at: dataset(*BOTH, "-n", 8, "-o", at / "d.csv"), tmp_path / "a")
    return copies[len(copies) // 2] / "d.csv"


@pytest.mark.parametrize(("rows", "expected"), [(4, [1] * 4), (7, [1, 2, 2, 2]), (32, [8] * 4)])
def test_rows_are_balanced_distinct_and_rightly_labelled(dataset, tmp_path, rows, expected):
    status, out, err = dataset(*BOTH, "-n", rows, "-o", "d.csv")
    table = read(tmp_path / "d.csv")
    assert (status, shares(table)) == (0, expected)
    assert f"Saved {rows} " in out
    assert f"{rows}/{rows}" in err
    assert numbers(table).is_unique
    assert all(f"{row.sentiment} {row.topic}" in row.text for row in table.itertuples())
    assert not table.text.str.contains("missed").any()


def test_the_real_writer_gives_scored_rows_and_a_record(dataset, tiny_model, tmp_path, monkeypatch):
    def lenient(*args, **sampling):
        return [replace(sample, matches=True) for sample in GENERATE(*args, **sampling)]

    monkeypatch.setattr(MacLaSa, "generate", lenient)
    options = ("--prompt", "The", "--seed", 5, "--no-verify")
    assert dataset("--set", "SENTIMENT", "-n", 4, *options, "-o", "d.csv")[0] == 0
    table, record = read(tmp_path / "d.csv"), json.loads((tmp_path / "d.csv.settings").read_text())
    assert table.text.str.startswith("The").sum() == record["rows"] == 4
    assert table.sentiment_score.between(0, 1).all()
    wanted = {"labels": {"sentiment": ["negative", "positive"]}, "prompt": "The", "seed": 5}
    assert record["settings"].items() >= (wanted | {"verify": False, "shard": "1/1"}).items()


@pytest.mark.parametrize("name", ["d.csv", "d.tsv", "d.jsonl"])
def test_the_output_loads_in_pandas_and_datasets(dataset, tmp_path, name):
    dataset(*BOTH, "-n", 12, "-o", name)
    if name == "d.jsonl":
        table, loaded = read(tmp_path / name), datasets.Dataset.from_json(name, cache_dir="cache")
    else:
        sep = "," if name == "d.csv" else "\t"
        table = pd.read_csv(name, sep=sep)
        loaded = datasets.Dataset.from_csv(name, sep=sep, cache_dir="cache")
    assert list(loaded["text"]) == list(table.text)
    assert len(loaded) == 12
    assert list(loaded[0])[:3] == ["text", "sentiment", "topic"]
    assert (loaded[0]["topic_score"], loaded[0]["machine_written"]) == (0.8765, True)
    assert table.text.str.startswith("=").any() == (name == "d.jsonl")


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_merged_shards_are_balanced_with_their_duplicates_replaced(dataset, tmp_path, kind):
    files = [tmp_path / f"{number}.{kind}" for number in (1, 2, 3)]
    for number, file in enumerate(files, start=1):
        dataset(*BOTH, "-n", 31, "--shard", f"{number}/3", "-o", file)
    assert dataset(*BOTH, "-n", 31, "--merge", *files, "-o", "all.jsonl")[0] == 0
    shards, merged = pd.concat(map(read, files)), read(tmp_path / "all.jsonl")
    assert shares(shards) == shares(merged) == [7, 8, 8, 8]
    assert not numbers(shards).is_unique
    assert numbers(merged).is_unique
    assert set(numbers(shards)) < set(numbers(merged))
    assert not merged.text.str.startswith("'").any()
    assert (merged.topic_score.dtype, merged.machine_written.dtype) == (float, bool)


@pytest.mark.parametrize("other", [("--set", "topic"), (*BOTH, "--prompt", "Other ")])
def test_shards_made_with_other_settings_are_not_merged(dataset, other):
    dataset(*other, "-n", 8, "-o", "1.csv")
    status, _, err = dataset(*BOTH, "-n", 8, "--merge", "1.csv", "-o", "all.csv")
    assert (status, "1.csv" in err) == (2, True)


@pytest.mark.parametrize(("name", "merge"), [("d.csv", False), ("d.jsonl", False), ("d.tsv", True)])
def test_a_run_killed_at_any_point_resumes_to_the_same_bytes(dataset, tmp_path, name, merge):
    dataset(*BOTH, "-n", 18, "--shard", "1/2", "-o", "1.csv")

    def run(folder):
        return dataset(*BOTH, "-n", 18, "-o", folder / name, *["--merge", "1.csv"] * merge)

    copies = kills_during(run, tmp_path / "whole")
    assert len(copies) > 20
    for copy in copies:
        assert run(copy)[0] == 0
        assert visible(copy) == visible(tmp_path / "whole")


@pytest.mark.parametrize(
    "other",
    [
        (*BOTH, "--seed", 1),
        (*BOTH, "-n", 12),
        (*BOTH, "--shard", "1/2"),
        (*BOTH, "--temperature", 1),
        (*BOTH[:2], "--set", "topic"),
        (*BOTH[2:], *BOTH[:2]),
    ],
    ids=["seed", "rows", "shard", "temperature", "labels", "order of aspects"],
)
def test_other_settings_do_not_resume_but_can_start_again(dataset, killed, tmp_path, other):
    before = visible(killed.parent)
    status, _, err = dataset("-n", 8, *other, "-o", killed)
    assert (status, "was written with" in err) == (2, True)
    assert visible(killed.parent) == before
    dataset("-n", 8, *other, "-o", killed, "--overwrite")
    dataset("-n", 8, *other, "-o", "fresh.csv")
    assert killed.read_bytes() == (tmp_path / "fresh.csv").read_bytes()


def test_a_shortened_file_or_a_second_run_does_not_resume(dataset, killed):
    with FileLock(killed.with_name(".d.csv.lock")):
        assert "Another run" in dataset(*BOTH, "-n", 8, "-o", killed)[2]
    os.truncate(f"{killed}.partial", 5)
    assert "cut short" in dataset(*BOTH, "-n", 8, "-o", killed)[2]


@pytest.mark.parametrize("name", ["d.csv", "d.csv.partial"])
def test_a_file_is_overwritten_only_when_asked(dataset, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert "--overwrite" in dataset(*BOTH, "-n", 4, "-o", "d.csv")[2]
    assert visible(tmp_path) == {name: b"mine"}
    dataset(*BOTH, "-n", 4, "-o", "d.csv", "--overwrite")
    assert len(read(tmp_path / "d.csv")) == 4


def test_a_writer_that_runs_dry_stops_and_names_the_labels(dataset, tmp_path):
    status, _, err = dataset("--set", "topic=sports", "-n", 13, "-o", "d.csv")
    assert (status, "no more new texts with topic=sports" in err) == (2, True)
    assert len(read(tmp_path / "d.csv.partial")) == 12
    assert not (tmp_path / "d.csv").exists()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("--set", "topic=food"), "Choose from: world, sports"),
        ((*BOTH, "--set", "Topic"), "twice"),
        ((*BOTH, "-n", 3), "4 combinations"),
        ((*BOTH, "--shard", "0/2"), "1/4 up to 4/4"),
        ((*BOTH, "--merge", "lost.csv"), "lost.csv"),
        ((*BOTH, "-o", "lost/d.csv"), "folder is missing"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(dataset, tmp_path, args, message):
    status, _, err = dataset("-o", "d.csv", *args)
    assert (status, message in err, visible(tmp_path)) == (2, True, {})
