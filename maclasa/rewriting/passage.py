"""A user's text, taken apart into the sentences that can be edited."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from maclasa.checkpoint.networks import Networks
from maclasa.errors import InputError
from maclasa.models.editor import Source
from maclasa.options import MAX_SENTENCES, MIDDLE_LEVEL, nearest_level
from maclasa.rewriting.lexicon import Lexicon
from maclasa.rewriting.locks import Locks, find_kept, find_locks
from maclasa.rewriting.measure import measure
from maclasa.rewriting.sentence import Sentence
from maclasa.text.layout import sentence_spans
from maclasa.text.words import Span, vocabulary

_NEUTRAL_BAND = 3.0  # Levels this close to the middle carry no sentiment.


@dataclass(frozen=True, eq=False)
class Editable:
    sentence: Sentence
    locks: Locks
    source: Source
    level: float

    @property
    def is_neutral(self) -> bool:
        return _is_neutral(self.level)


@dataclass(frozen=True)
class Passage:
    text: str
    parts: list[tuple[Span, Editable]]  # Equal sentences share one Editable.

    @property
    def editables(self) -> list[Editable]:
        return list(dict.fromkeys(editable for _, editable in self.parts))

    @cached_property
    def words(self) -> set[str]:
        return vocabulary(self.text)

    @cached_property
    def level(self) -> int:
        mean = fmean([editable.level for _, editable in self.parts] or [MIDDLE_LEVEL])
        return nearest_level(mean)


def read_passage(networks: Networks, text: str, keep: Sequence[str]) -> Passage:
    kept, spans = find_kept(text, keep), sentence_spans(text)
    if len(spans) > MAX_SENTENCES:
        raise InputError(f"The text has {len(spans):,} sentences; the limit is {MAX_SENTENCES}.")
    lexicon = Lexicon(networks.editor)
    read = {(a, b): Sentence.read(text[a:b], lexicon.is_common) for a, b in spans}
    sentences = {
        span: sentence for span, sentence in read.items() if lexicon.is_english(sentence.words)
    }
    if not sentences:
        return Passage(text, [])

    # A word that the editor never edited, and that alone is neutral, is a name or a subject.
    keys = {word.key for sentence in sentences.values() for word in sentence.plain_words}
    unedited = sorted(key for key in keys if not lexicon.is_edited(key))
    levels = dict(
        zip(unedited, networks.levels(unedited).tolist() if unedited else [], strict=True)
    )
    content = {key for key, level in levels.items() if _is_neutral(level)}

    locks = {}
    for (start, end), sentence in sentences.items():
        inside = [(a - start, b - start) for a, b in kept if a < end and start < b]
        locks[start, end] = find_locks(sentence, inside, content.__contains__)
    distinct = {(sentences[span].text, locks[span]): span for span in sentences}
    sources = [_source(sentences[span], locks[span]) for span in distinct.values()]
    measures = measure(networks, sources, list(enumerate(source.text for source in sources)))
    editables = {
        key: Editable(sentences[span], locks[span], source, measured.level)
        for (key, span), source, measured in zip(distinct.items(), sources, measures, strict=True)
    }
    return Passage(text, [(span, editables[s.text, locks[span]]) for span, s in sentences.items()])


def _source(sentence: Sentence, locks: Locks) -> Source:
    words = [sentence.plain_words[index] for index in locks.words]
    return Source(sentence.plain, [(word.start, word.end) for word in words if not word.is_mark])


def _is_neutral(level: float) -> bool:
    return abs(level - MIDDLE_LEVEL) < _NEUTRAL_BAND
