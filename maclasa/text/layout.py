"""Where a text's sentences are. All else, such as bullets, headings and code, is left alone."""

import re
from collections.abc import Iterator

from maclasa.text.sentences import split_sentences
from maclasa.text.words import Word, find_words

Span = tuple[int, int]

_LINE = re.compile(r"[^\r\n\u2028\u2029]*(?:\r\n|.|$)", re.DOTALL)
_MARKER = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•–]|\d{1,3}[.)]|[a-z]\))\s+(?:\[[ xX]\]\s+)?)?")
_HEADING = re.compile(r"#{1,6}\s")
_FENCE = re.compile(r"```|~~~")
_GREETING = re.compile(r"(?:\S+ ){0,3}\S+[,:]$")  # "Dear Sam,", "Best wishes,", "Pros:"
_SIGNATURE = re.compile(r"(?:[A-Z][\w.'-]* ){0,2}[A-Z][\w'-]*$")
_WRAPPED_WIDTH = 40  # A shorter line was broken on purpose.
_MAX_WORDS = 56
_MAX_CHARACTERS = 360
_CONJUNCTIONS = {"and", "but", "because", "so", "although", "while"}


def sentence_spans(text: str) -> list[Span]:
    """In order. A very long sentence comes as several clauses."""
    spans = []
    for start, end in _paragraphs(text):
        paragraph = re.sub(r"\s", " ", text[start:end])
        cursor = 0
        for sentence in split_sentences(paragraph):
            cursor = paragraph.index(sentence, cursor)
            offset = start + cursor
            spans += [(offset + a, offset + b) for a, b in _clauses(find_words(sentence))]
            cursor += len(sentence)
    return spans


def _paragraphs(text: str) -> list[Span]:
    """Lines of prose without their markers. Lines that were only wrapped are joined."""
    spans: list[Span] = []
    in_code, previous = False, ""
    for line in _LINE.finditer(text):
        marker = _MARKER.match(line[0])
        assert marker
        content = line[0][marker.end() :].rstrip()
        start = line.start() + marker.end()
        is_item = bool(marker[0].strip(" \t>"))
        stands_alone = line[0].rstrip() != line[0] and not is_item
        if _FENCE.match(content):
            in_code, content = not in_code, ""
        if (
            in_code
            or _HEADING.match(content)
            or (stands_alone and _GREETING.match(content) and text[line.end() :].strip())
            or (_GREETING.match(previous) and not is_item and _SIGNATURE.match(content))
        ):
            previous = content[-_WRAPPED_WIDTH + 1 :]  # Too short to be continued.
            continue
        if (
            content
            and len(previous) >= _WRAPPED_WIDTH
            and not is_item
            and _runs_on(previous, content)
        ):
            spans[-1] = (spans[-1][0], start + len(content))
        elif content:
            spans.append((start, start + len(content)))
        previous = content
    return spans


def _runs_on(line: str, next_line: str) -> bool:
    return not next_line[0].isupper() and (line[-1].isalnum() or line[-1] == ",")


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
