"""Which words of a sentence must stay."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex

from maclasa.errors import InputError
from maclasa.rewriting.sentence import Sentence, is_opaque
from maclasa.text.layout import Span
from maclasa.text.words import Word, straighten

# "One" is left out: it is more often a pronoun, as in "one of the best".
_NUMBER = regex.compile(
    r"""
      .*\p{N}.*
    | (?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen
       |(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|dozen)(?:-.*)?
    """,
    regex.VERBOSE,
)
_OPENING_MARKS = frozenset(':"-–—')


@dataclass(frozen=True)
class Locks:
    words: frozenset[int]  # Indices of words that stay.
    joints: frozenset[int]  # Indices of words before which nothing may be inserted.


def is_number(word: Word) -> bool:
    return bool(_NUMBER.fullmatch(word.key))


def is_name(word: Word) -> bool:
    """For a word that does not open its sentence."""
    return word.text != word.text.lower() and word.key.partition("'")[0] != "i"


def find_kept(text: str, keep: Sequence[str]) -> list[Span]:
    """Each place of each word or phrase in `keep`, in any letter case."""
    spans = []
    for phrase in keep:
        pattern = r"\s+".join(regex.escape(part) for part in straighten(phrase).split())
        found = list(regex.finditer(rf"(?<!\w){pattern}(?!\w)", straighten(text), regex.IGNORECASE))
        if not found:
            raise InputError(f"Cannot keep {phrase[:40]!r}: it is not in the text.")
        spans += [match.span() for match in found]
    return spans


def find_locks(
    sentence: Sentence, kept: Sequence[Span], is_content: Callable[[str], bool]
) -> Locks:
    """`kept` has places in the sentence; `is_content` knows words that carry no sentiment."""
    words, plain = sentence.words, sentence.plain_words
    long_words = [word.text for word in plain if len(word.text) > 3]
    title_case = len(long_words) > 1 and all(text[0].isupper() for text in long_words)
    # A capital marks a name, except where any word would have one.
    openers = {0} | {index + 1 for index, word in enumerate(plain) if word.text in _OPENING_MARKS}
    names = {
        index
        for index, word in enumerate(plain)
        if is_name(word) and (is_content(word.key) or not (title_case or index in openers))
    }
    locked = names | {
        index
        for index, word in enumerate(words)
        if is_opaque(word)
        or is_number(word)
        or (word.text != "," if word.is_mark else is_content(word.key))
    }
    joints = {index for index in names if index - 1 in names}
    for start, end in kept:
        covered = [i for i, word in enumerate(words) if word.start < end and start < word.end]
        locked.update(covered)
        joints.update(covered[1:])
    return Locks(frozenset(locked), frozenset(joints))
