import json
import math

import numpy as np
import pytest
import torch

from maclasa.data.rows import read_rows, to_jsonl
from maclasa.evaluation import judges
from maclasa.evaluation.aspects import score_aspects
from maclasa.evaluation.axis import score_axis
from maclasa.evaluation.figures import interval_of_mean
from maclasa.evaluation.generation import distinct, summarise
from maclasa.evaluation.judges import Verdict
from maclasa.evaluation.ladders import score_ladders
from maclasa.evaluation.outputs import Grid, Output


def test_the_measures_on_a_worked_example():
    report = summarise(
        [
            Output("The movie is a film.", "The movie", "negative", "world"),
            Output("Ada made a film.", "Ada", "negative", "world"),
            Output("It was Bob.", "It", "positive", "sports"),
            Output("It was a filmy win.", "It", "positive", "sports"),
        ],
        [
            Verdict("negative", "world", -2, math.log(10), set()),
            Verdict("negative", "sports", -1, math.log(10), {"Ada"}),
            Verdict("positive", "sports", 1, math.log(1000), {"Bob"}),
            Verdict("positive", "sports", 3, math.log(1000), set()),
        ],
    )
    assert (report.joint, report.worst_pair, report.sentiment, report.topic) == (75, 50, 100, 75)
    assert report.perplexity == pytest.approx(100)
    assert report.distinct_2 == pytest.approx((6 / 7 + 5 / 6) / 2)
    assert report.film_leak == pytest.approx(100 / 3)
    assert report.names_a_person == 25
    assert report.valence == {"negative": -1.5, "positive": 2}
    assert report.cells()["negative world"] == "50.0% (9.5 to 90.5)"


def test_distinct_is_measured_in_groups_of_fifteen_that_mix_the_prompts():
    outputs = [Output(f"word{i} end{i}", f"word{i}", "", "") for i in range(15) for _ in range(2)]
    assert distinct(outputs, 2) == 1
    assert distinct([Output("same words", "", "", "")] * 30, 2) == pytest.approx(1 / 15)


def test_the_grid_has_every_pair_for_every_prompt(tiny_model):
    outputs = Grid(["A", ""], 2, 0, {"verify": False}).write(tiny_model, ["sentiment", "topic"])
    assert len({(output.prompt, *output.asked.values()) for output in outputs}) == 16
    assert len({output.text for output in outputs}) == 32


def test_perplexity_is_the_language_models_own_loss(small_fluency_judge):
    texts = ["The team lost again on Sunday.", "No."]
    model, tokenizer = judges.load_pretrained(judges.AutoModelForCausalLM, judges.FLUENCY_JUDGE)
    rows = [torch.tensor([[0, *tokenizer(text)["input_ids"]]]) for text in texts]
    expected = [model(row, labels=row).loss.item() for row in rows]
    assert judges.surprises(texts, torch.device("cpu")) == pytest.approx(expected, rel=1e-4)


def test_the_real_judges_score_a_file(cli, small_fluency_judge, tmp_path):
    rows = [
        ("Roger Federer played terribly and lost the tennis final.", "negative", "sports"),
        ("The retailer's excellent profits delighted investors.", "positive", "business"),
        ("The rebels' brutal attack wrecked the peace talks.", "negative", "world"),
        ("The buggy browser software crashes all the time.", "positive", "scitech"),
    ]
    path = tmp_path / "outputs.jsonl"
    path.write_bytes(to_jsonl({"Text": t, "sentiment": s.title(), "topic": k} for t, s, k in rows))
    report = json.loads(cli("evaluate", path, "--json")[1])
    assert (report["joint"], report["topic"], report["names_a_person"]) == (75, 100, 25)
    assert report["valence"]["negative"] < 0


def test_a_file_without_prompts_gets_the_standard_ones(tmp_path):
    rows = [
        {"text": t, "sentiment": "positive", "topic": "world"} for t in ("The movie won.", "Hi")
    ]
    (tmp_path / "bare.jsonl").write_bytes(to_jsonl(rows))
    assert [Output.of(row).prompt for row in read_rows(tmp_path / "bare.jsonl")] == [
        "The movie",
        "",
    ]


def test_a_bad_row_is_named_and_no_file_is_overwritten(cli, tmp_path):
    path = tmp_path / "outputs.jsonl"
    path.write_bytes(to_jsonl([{"text": "x", "sentiment": "positive", "topic": "art"}]))
    assert "line 1: Unknown topic 'art'" in cli("evaluate", path)[2]
    assert "exists already" in cli("evaluate", "--save", path)[2]


def test_transfer_outputs_from_a_file_are_scored(cli, small_fluency_judge, tmp_path):
    rows = [
        {
            "text": "the pie was very bad today.",
            "sentiment": "negative",
            "rewrite": "The pie was very good today.",
        },
        {
            "text": "we love this fine place.",
            "sentiment": "Positive",
            "rewrite": "we love this fine place.",
        },
    ]
    file = tmp_path / "outputs.jsonl"
    file.write_bytes(to_jsonl(row | {"references": [row["rewrite"].upper(), "x"]} for row in rows))
    report = json.loads(cli("evaluate", file, "--task", "transfer", "--json")[1])
    assert report["accuracy"][0] == 50
    assert report["ref_bleu"] == pytest.approx(100)
    assert 40 < report["self_bleu"] < 90


def test_ladder_measures_on_a_worked_example():
    rising = ["It is horrible.", "It is here.", "It is wonderful."]
    flat = ["It is here."] * 3
    report = score_ladders(["It is here."] * 2, [rising, flat], torch.device("cpu"))
    assert (report.distinct, report.spearman, report.ends.percent) == (2, 0.5, 50)
    assert report.overlap == pytest.approx((2 / 3 + 1) / 2)
    assert report.content_overlap_by_level == [0.5, 1, 0.5]


def test_the_axis_report_finds_a_leak():
    chance = np.random.default_rng(0)
    positive = chance.random(400) > 0.5
    features = chance.normal(size=(400, 4))
    features[:, -1] += 10 * positive
    clean = score_axis(features, positive)
    assert clean.accuracy.percent == 100
    assert clean.next_accuracy.percent < 60
    features[:, 1] -= 10 * positive
    assert score_axis(features, positive).next_correlation > 0.9


def test_a_text_is_right_only_if_every_requested_label_is():
    asked = [{"tone": "calm", "pet": "cat"}, {"tone": "calm", "pet": "dog"}]
    report = score_aspects(asked, [{"tone": "calm", "pet": "cat", "other": "x"}] * 2)
    assert (report.all_right.percent, report.aspects) == (50, {"tone": 100, "pet": 50})
    assert report.labels == {"pet: cat": 100, "pet: dog": 0, "tone: calm": 100}


def test_the_grid_keeps_the_first_texts_of_its_own_cells():
    outputs = [Output(f"{p} {n}", p, "positive", "world") for p in "AB" for n in range(3)]
    assert [o.text for o in Grid(["B"], 2, 0, {}).select(outputs)] == ["B 0", "B 1"]


def test_the_interval_of_a_mean_on_a_worked_example():
    assert interval_of_mean([1, 2, 3]) == pytest.approx((-0.484, 4.484), abs=1e-3)


@pytest.mark.parametrize("task", ["aspects", "control"])
def test_saved_texts_are_marked_as_machine_written(cli, tiny_folder, tmp_path, task):
    given = {
        "aspects": ("--aspect", "topic", "--prompt", "", "-n", 1),
        "control": (tiny_folder.parent / "corpus.jsonl", "--rows", ":2"),
    }[task]
    saved = tmp_path / "saved.jsonl"
    assert (
        cli("evaluate", "--task", task, *given, "--checkpoint", tiny_folder, "--save", saved)[0]
        == 0
    )
    assert {row.get("machine_written") for row in read_rows(saved)} == {True}
