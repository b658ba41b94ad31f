"""Which words of a sentence must stay."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex

from maclasa.errors import InputError
from maclasa.rewriting.sentence import Sentence, is_opaque
from maclasa.text.words import LINKING_WORDS, Span, Word, find_phrase

_NUMBER = regex.compile(
    r"""
      .*\p{N}.*
    | (?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen
       |(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|dozen)(?:-.*)?
    """,
    regex.VERBOSE,
)
_DETERMINERS = {"no", "this", "that", "any", "every", "my", "our", "the", "a"}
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


def find_openers(words: Sequence[Word]) -> set[int]:
    """The places at which any word may have a capital."""
    return {0} | {index + 1 for index, word in enumerate(words) if word.text in _OPENING_MARKS}


def find_kept(text: str, keep: Sequence[str]) -> list[Span]:
    """Each place of each word or phrase in `keep`, in any letter case."""
    spans = []
    for phrase in keep:
        if not (found := find_phrase(text, phrase)):
            raise InputError(f"Cannot keep {phrase[:40]!r}: it is not in the text.")
        spans += found
    return spans


def find_locks(
    sentence: Sentence, kept: Sequence[Span], is_content: Callable[[str], bool]
) -> Locks:
    """`kept` has places in the sentence; `is_content` knows words that carry no sentiment."""
    words, plain = sentence.words, sentence.plain_words
    # A capital marks a name, except where any word would have one.
    capitals = {index for index, word in enumerate(plain) if is_name(word)}
    openers = find_openers(plain)
    names = {i for i in capitals if i not in openers or is_content(plain[i].key)}
    # An opener may be the first word of a name, as in "Best Buy".
    names |= {
        i for i in capitals if i + 1 in names and plain[i].key not in LINKING_WORDS | _DETERMINERS
    }
    numbers = {i for i, word in enumerate(words) if is_number(word) or _is_count_of_one(words, i)}
    facts = names | numbers
    locked = facts | {
        index
        for index, word in enumerate(words)
        if is_opaque(word) or (word.text != "," if word.is_mark else is_content(word.key))
    }
    # "Jo Marsh", "3 March" and "5 million" stay in one piece, as do "-5" and "[text](link)".
    joints = {index for index in facts if index - 1 in facts}
    joints |= {
        i for i in locked if i - 1 in locked and not sentence.gap(i) and not words[i].is_mark
    }
    for start, end in kept:
        covered = [i for i, word in enumerate(words) if word.start < end and start < word.end]
        locked.update(covered)
        joints.update(covered[1:])
    return Locks(frozenset(locked), frozenset(joints))


def _is_count_of_one(words: Sequence[Word], index: int) -> bool:
    """As in "one star". There is no number in "one of the best" or "no one came"."""
    if words[index].key != "one" or index + 1 == len(words):
        return False
    return words[index + 1].key != "of" and not (index and words[index - 1].key in _DETERMINERS)
