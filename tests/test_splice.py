"""The editor's changes, carried over to the user's sentence. No network is involved."""

import pytest

from maclasa import InputError
from maclasa.rewriting.locks import find_kept, find_locks
from maclasa.rewriting.sentence import Sentence
from maclasa.rewriting.splice import splice


def apply(text, rewrite, keep=()):
    sentence = Sentence.read(text, is_common={"slow", "very", "a", "buses"}.__contains__)
    locks = find_locks(sentence, find_kept(text, keep), is_content={"ravi", "zinc"}.__contains__)
    return splice(sentence, locks, rewrite)


@pytest.mark.parametrize(
    ("text", "rewrite", "expected"),
    [
        ("the bus was slow", "The bus was very fast.", "the bus was very fast"),
        ("THE BUS WAS SLOW!!!", "The bus was fast!", "THE BUS WAS FAST!!!"),
        ("The bus was SLOW…", "The bus was fast.", "The bus was FAST…"),
        ("The  bus\twas slow.", "The bus was fast.", "The  bus\twas fast."),
        (
            "The bus 🚌 was **very slow** today.",
            "The bus was fast today.",
            "The bus 🚌 was **fast** today.",
        ),
        (
            "The bus was very 🐌 slow today.",
            "The bus was fast today.",
            "The bus was fast 🐌 today.",
        ),
        ("The bus was very\nslow.", "The bus was slow.", "The bus was\nslow."),
        (
            "See https://a.io/b, it’s slow.",
            "See example.com, it's fast.",
            "See https://a.io/b, it’s fast.",
        ),
        ("Very Slow Buses", "Very fast buses.", "Very Fast Buses"),
        ("It was OK.", "It was great.", "It was great."),
        ("Cons: Slow", "Cons: Fast.", "Cons: Fast"),
        ("Bus\tslow\tlate", "Bus fast early.", "Bus\tfast\tearly"),
        ("Buses run.", "Sadly, buses run.", "Sadly, buses run."),
        ("A bus runs.", "Sadly, a bus runs.", "Sadly, a bus runs."),
        ("Ravi runs.", "Sadly, ravi runs.", "Sadly, Ravi runs."),
        ("Sadly, buses run.", "Buses run.", "Buses run."),
        ("The bus runs.", "The bus runs, thankfully.", "The bus runs, thankfully."),
        ("He said “it is slow.”", 'He said "it is fast."', "He said “it is fast.”"),
        ("The 東京 bus is slow.", "The Sam bus is fast.", "The 東京 bus is fast."),
    ],
)
def test_the_form_of_the_sentence_survives(text, rewrite, expected):
    assert apply(text, rewrite).text == expected


def test_changes_are_slices_of_the_new_text():
    spliced = apply("😀 The bus was slow and dirty.", "The bus was very fast and clean.")
    assert [spliced.text[a:b] for a, b in spliced.changes] == ["very fast", "clean"]


@pytest.mark.parametrize(
    ("text", "rewrite"),
    [
        ("Ravi was slow.", "He was fast."),
        ("We met Jo Marsh.", "We met Jo lovely Marsh."),
        ("We met Jo.", "We met a friend."),
        ("We met Jo.", "We met Jo and Bob."),
        ("It took 40 days.", "It took few days."),
        ("It took nine days.", "It took few days."),
        ("It took days.", "It took 2 days."),
        ("The zinc is dull.", "The gold is bright."),
        ("It is slow (very).", "It is fast."),
        ("See www.a.io now.", "See nothing now."),
        ("The driver was slow.", "The driver was a bastard."),
        ("Best Buy is slow.", "Worst Buy is slow."),
        ("The WHO is slow.", "The great is slow."),
        ("It cost 5 million.", "It cost 5 measly million."),
        ("I give it one star.", "I give it many stars."),
        ("It is *not* slow.", "It is slow."),
        ("Slow.", "."),
    ],
)
def test_a_rewrite_that_harms_what_must_stay_is_dropped(text, rewrite):
    assert apply(text, rewrite) is None


def test_a_kept_phrase_stays_whole_in_any_letter_case():
    text, keep = "The night bus was slow.", ["NIGHT  bus"]
    assert apply(text, "The lovely night bus was fast.", keep)
    assert apply(text, "The night express bus was slow.", keep) is None
    assert apply(text, "The day bus was slow.", keep) is None
    with pytest.raises(InputError, match="'nigh': it is not in the text"):
        apply(text, text, ["nigh"])
