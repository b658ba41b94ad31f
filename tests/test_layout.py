"""Finding sentences and words in text as people write it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maclasa.text.layout import sentence_spans
from maclasa.text.words import find_words


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Dr. Lee of the U.S. office can't come. So sad!",
            ["Dr. Lee of the U.S. office can't come.", "So sad!"],
        ),
        ("Build 3.10.2 costs $1,299.50 now.", ["Build 3.10.2 costs $1,299.50 now."]),
        (
            "## Notes\r\n\r\n* Loud fan\r\n2) Weak hinge.\r\n> - [x] Nice lid",
            ["Loud fan", "Weak hinge.", "Nice lid"],
        ),
        ("Dear Ana,\n\nIt works.\n\nKind regards,\nBo Lind", ["It works."]),
        ("It fails:\n```\nprint('bad')\n```\nI give up.", ["I give up."]),
        ("great lid\nbad hinge", ["great lid", "bad hinge"]),
        (
            "The parcel that we ordered a month ago has still\nnot come.",
            ["The parcel that we ordered a month ago has still\nnot come."],
        ),
        (
            "It came late and\nI was cross,\nso I left.",
            ["It came late and\nI was cross,\nso I left."],
        ),
        ("Worst hotel ever:\n- Dirty", ["Worst hotel ever:", "Dirty"]),
        ("Pros:\nGreat\nCons:\nTerrible", ["Great", "Terrible"]),
        ("It works.\nThanks\n\nJo Lind\nHead of Sales\n", ["It works."]),
        ("Menu\n====\n| Dish | Note |\n|---|---|\n| Soup | too cold |", ["Soup", "too cold"]),
        ("~~~ Hi ~~~\nIt is cold.", ["Hi", "It is cold."]),
        (
            "ASP.NET is at https://a.io/Docs.Great/x now.",
            ["ASP.NET is at https://a.io/Docs.Great/x now."],
        ),
        (
            "Awful food 😡 The staff were rude :( Never again",
            ["Awful food", "The staff were rude", "Never again"],
        ),
        ("  \n---\n", ["---"]),
    ],
)
def test_sentences_are_found_without_their_markers(text, expected):
    assert sentences(text) == expected


def test_a_run_on_sentence_is_split_at_clauses_and_loses_no_word():
    text = ", and ".join(["the old lift was slow again today"] * 30)
    pieces = sentences(text)
    assert " ".join(pieces) == text
    assert all(len(piece) <= 360 for piece in pieces)
    assert all(piece.startswith("and ") for piece in pieces[1:])


@given(st.text(st.sampled_from("aB1 .,!\n\r\t-#*`é😀\u00a0\u2028'"), max_size=200) | st.text())
def test_spans_are_in_order_and_never_overlap(text):
    edges = [edge for span in sentence_spans(text) for edge in span]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


@pytest.mark.parametrize(
    "word",
    ["https://a.io/x?y=1&z=2", "jo.b@mail.org", "@jo_b", "#win", "`a b`", "{name}", "$4.50", "7:30",
     "12%", "v2.1.0", "e.g.", "won’t", "check-in", "C++", "R&D", "Zoë",
     "ex.org/bad-page", "20°C", "top\u2011notch"],
)  # fmt: skip
def test_a_word_stays_whole(word):
    assert [found.text for found in find_words(f"see 👍🏽 <b>{word}</b>, :) ok")] == [
        "see",
        word,
        ",",
        "ok",
    ]
