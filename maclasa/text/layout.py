"""Where a text's sentences are."""

from collections.abc import Iterator

import regex

from maclasa.text.paragraphs import paragraph_spans
from maclasa.text.sentences import split_sentences
from maclasa.text.words import Span, Word, find_words

_EMOJI_BREAK = regex.compile(r"(?:\p{Extended_Pictographic}\S*|[:;]-?[()DP])\s+$")
_MAX_WORDS = 56
_MAX_CHARACTERS = 360
_CONJUNCTIONS = {"and", "but", "because", "so", "although", "while"}


def sentence_spans(text: str) -> list[Span]:
    """In order. A very long sentence comes as several clauses."""
    return [
        (start + first, start + last)
        for start, end in paragraph_spans(text)
        for words in _sentences(regex.sub(r"\s", " ", text[start:end]))
        for first, last in _clauses(words)
    ]


def _sentences(paragraph: str) -> Iterator[list[Word]]:
    starts, cursor = set(), 0
    for sentence in split_sentences(paragraph):
        cursor = paragraph.index(sentence, cursor)
        starts.add(cursor)
        cursor += len(sentence)
    # A break counts only between words, so none falls inside a link or a name like "ASP.NET".
    words: list[Word] = []
    for word in find_words(paragraph):
        gap = range(words[-1].end if words else 0, word.start + 1)
        after_emoji = _EMOJI_BREAK.search(paragraph, gap.start, word.start) and word.text.istitle()
        if not starts.isdisjoint(gap) or (after_emoji and len(words) > 1):
            yield words
            words = []
        words.append(word)
    yield words


def _clauses(words: list[Word]) -> Iterator[Span]:
    """Halve at the best break near the middle until each piece is short enough to edit."""
    if not words:
        return
    start, end = words[0].start, words[-1].end
    if len(words) == 1 or (len(words) <= _MAX_WORDS and end - start <= _MAX_CHARACTERS):
        yield start, end
        return

    def merit(index: int) -> float:
        after_mark = words[index - 1].text in ",;:—–"
        balance = min(index, len(words) - index) / len(words)
        return balance * (1 + 2 * after_mark + (words[index].key in _CONJUNCTIONS))

    cut = max(range(1, len(words)), key=merit)
    yield from _clauses(words[:cut])
    yield from _clauses(words[cut:])
