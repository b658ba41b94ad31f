"""The shipped slider on the kinds of text that people bring."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from maclasa import InputError, UnchangedWarning
from maclasa.evaluation import judges
from maclasa.evaluation.ladders import score_cause, score_ladders

CPU = torch.device("cpu")
NEGATION = re.compile(r"\b(?:not|no|never)\b|n't", re.IGNORECASE)
SENTENCES = [
    "The new chair is uncomfortable.",
    "Your summary was clear and helpful.",
    "The tram stops near our office.",
    "The firm reported poor results.",
]


def texts_of(model, text, **settings):
    """Every level, after checking what holds for any ladder."""
    ladder = model.ladder(text, seed=0, **settings)
    texts = [level.text for level in ladder.levels]
    assert [level.level for level in ladder.levels] == list(range(1, 21))
    assert texts[ladder.source_level - 1] == text
    assert ladder.levels[ladder.source_level - 1].changes == []
    assert texts[0] != texts[-1]
    assert ladder.note is None
    return texts


def test_outside_judges_see_sentiment_rise_with_the_level(shipped):
    report = score_ladders(SENTENCES, [texts_of(shipped, text) for text in SENTENCES], CPU)
    assert report.spearman > 0.85
    assert report.distinct >= 12
    assert report.overlap > 0.6
    assert report.ends.percent >= 75  # The judge takes some praise, such as "a godsend", for blame.


def test_the_axis_is_the_cause(shipped):
    report = score_cause(shipped, SENTENCES, seed=0)
    assert report.spearman > 0.7
    assert abs(report.shuffled_spearman) < 0.3


@pytest.mark.parametrize(
    ("text", "staying"),
    [
        ("Ngozi sent Bill a rude note.", ["Ngozi", "Bill"]),
        ("Release 4.10.3 costs €12.50 and is buggy.", ["4.10.3", "€12.50"]),
        ("The E.U. helpline wasn't useful.", ["The ", "E.U. helpline"]),
        (
            "Great guide at https://ex.org/a_b?c=1 👍🏽, thanks @lu!",
            ["https://ex.org/a_b?c=1", "👍🏽", "@lu"],
        ),
        ("have a nice trip", ["trip"]),
        ("The <b>fan</b> is **loud** ${x}", ["<b>", "</b>", "${x}"]),
    ],
)
def test_names_numbers_links_and_subjects_are_in_every_level(shipped, text, staying):
    assert all(word in level for level in texts_of(shipped, text) for word in staying)


@pytest.mark.parametrize(
    "fact",
    [
        "Neon is an element with 10 protons.",
        "The bakery is opposite the library.",
        "We sell tools made to cut tiles.",
    ],
)
def test_a_fact_gains_words_and_is_never_negated(shipped, fact):
    words = [word for word in re.findall(r"\w+", fact.lower()) if word not in ("a", "an")]
    for level in texts_of(shipped, fact):
        rest = iter(re.findall(r"\w+", level.lower()))
        assert all(word in rest for word in words), level
        assert not NEGATION.search(level)


def test_one_neutral_word_never_becomes_something_else(shipped):
    assert all("when" in level.text.lower() for level in shipped.ladder("when", seed=0).levels)


def test_both_clauses_move(shipped):
    top = texts_of(shipped, "The cabin was dirty and the crew ignored us.")[-1]
    assert judges.sentiments(top.split(" and "), CPU) == ["positive", "positive"]


def test_layout_stays_and_every_sentence_moves(shipped):
    text = "## Trip\r\n\r\n  * Noisy room.\r\n  * Rude staff.  The lift was slow!\r\n"
    form = r"## Trip\r\n\r\n  \* (.+)\.\r\n  \* (.+)\.  (.+)!\r\n"
    found = [re.fullmatch(form, level).groups() for level in texts_of(shipped, text)]
    assert judges.sentiments(found[-1], CPU) == ["positive"] * 3


@pytest.mark.parametrize("style", [str.upper, str.lower])
def test_letter_case_stays(shipped, style):
    assert all(level == style(level) for level in texts_of(shipped, style("I think it is boring")))


def test_a_locked_word_stays_even_if_it_carries_the_sentiment(shipped):
    text = "The lake was cold."
    assert not all("cold" in level for level in texts_of(shipped, text))
    assert all("cold" in level for level in texts_of(shipped, text, keep="Cold"))


def test_a_long_text_comes_back_whole(shipped):
    reports = []
    ladder = shipped.ladder(
        "The bus was late. " * 350, seed=0, progress=lambda *r: reports.append(r)
    )
    assert all(level.text.count("bus") == 350 for level in ladder.levels)
    assert "late" not in ladder.levels[-1].text
    assert reports == [(1, 1)]


def test_changes_mark_exactly_the_new_words(shipped):
    for level in shipped.ladder("🙂 The pen is fine. The ink is awful.", seed=0).levels:
        kept = level.text
        for start, end in reversed(level.changes):
            kept = kept[:start] + kept[end:]
        assert set(re.findall(r"\w+", kept.lower())) <= {"the", "pen", "is", "fine", "ink", "awful"}
        assert "pen" in kept


@pytest.mark.parametrize(
    "text",
    [
        "1234",
        "👍",
        "https://ex.org",
        "Das Zimmer war schmutzig.",
        "No me gusta la pizza",
        "Le service est horrible",
        "房间很脏。",
    ],
)
def test_what_cannot_be_rewritten_comes_back_unharmed_with_a_note(shipped, text):
    ladder = shipped.ladder(text, seed=0)
    assert {level.text for level in ladder.levels} == {text}
    assert "unchanged" in ladder.note
    with pytest.warns(UnchangedWarning):
        assert shipped.rewrite(text, 20) == text


def test_rewrite_reaches_the_other_side_and_gives_the_original_at_its_own_level(shipped):
    bad, good = "The mattress is awful.", "I love this camera."
    flipped = [shipped.rewrite(bad, 17, seed=0), shipped.rewrite(good, 4, seed=0)]
    assert judges.sentiments(flipped, CPU) == ["positive", "negative"]
    assert shipped.rewrite(bad, shipped.ladder(bad).source_level) == bad


def test_a_seed_repeats_even_beside_other_requests(shipped):
    alone = [shipped.ladder(SENTENCES[0], seed=seed) for seed in (1, 2)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda seed: shipped.ladder(SENTENCES[0], seed=seed), (1, 2))) == alone
    assert alone[0] != alone[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": None}, "must be a string"),
        ({"text": "a" * 20_001}, "the limit is 20,000"),
        ({"text": "Bad.\n" * 401}, "401 sentences; the limit is 400"),
        ({"level": 0}, "from 1 to 20"),
        ({"level": 21}, "from 1 to 20"),
        ({"level": 2.5}, "whole number"),
        ({"keep": ["absent"]}, "not in the text"),
        ({"keep": 3}, "list of words"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_refused(shipped, arguments, message):
    with pytest.raises(InputError, match=message):
        shipped.rewrite(**{"text": "It is slow.", "level": 17} | arguments)


def test_generation_follows_the_level_and_keeps_the_topic(shipped):
    texts = [
        sample.text
        for level in (2, 10, 19)
        for sample in shipped.generate({"topic": "sports"}, n=6, seed=0, level=level, verify=False)
    ]
    topics, valences = zip(*judges.topics_and_valences(texts, CPU), strict=True)
    low, middle, high = torch.tensor(valences).view(3, 6).mean(1)
    assert low < middle < high
    assert high - low > 1.5
    assert topics.count("sports") >= 14
    with pytest.raises(InputError, match="not both"):
        shipped.generate({"sentiment": "negative"}, level=17)


def test_the_command_prints_a_level_or_the_ladder(cli, shipped, monkeypatch):
    monkeypatch.setattr("maclasa.cli.shared.load_model", lambda _: shipped)
    text = SENTENCES[0]
    expected = shipped.rewrite(text, 17, ["chair"], 3)
    assert cli("rewrite", text, "--level", 17, "--keep", "chair", "--seed", 3)[1] == f"{expected}\n"
    lines = cli("rewrite", text)[1].splitlines()
    assert len(lines) == 20
    assert [line[4:] for line in lines if line[2] == "*"] == [text]
    assert len(json.loads(cli("rewrite", text, "--json")[1])["levels"]) == 20
    status, out, err = cli("rewrite", "42", "--level", 3)
    assert (status, out) == (0, "42\n")
    assert "unchanged" in err
    assert cli("rewrite", text, "--level", 21)[0] == 2
