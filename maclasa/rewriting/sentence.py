"""One of the user's sentences, and the plain form in which the networks read it."""

from collections.abc import Callable
from dataclasses import dataclass

import regex

from maclasa.text.words import LINKING_WORDS, OPAQUE, Word, find_words, straighten

_LEGIBLE = regex.compile(r"[\p{Latin}\p{Common}\p{M}]{1,24}")
_FINAL_MARK = regex.compile(r"[.!?…,;:]+")
# Other short words in capitals, such as "US" and "WHO", are taken for acronyms.
_SHORT_SHOUTS = {"so", "no", "not", "too", "bad", "wow", "fun", "big", "top", "meh"}
_CLOSERS = "\"'”’)]"


@dataclass(frozen=True)
class Sentence:
    text: str
    words: list[Word]  # Places in `text`. The final punctuation is not among them.
    plain: str  # With a capital and a final mark; without emoji, markup, links or shouting.
    plain_words: list[Word]  # Places in `plain`, one for each of `words`.
    opens_rarely: bool  # The first word is no common one, so its capital may be a name's.
    titled: bool  # In Title Case.

    @classmethod
    def read(cls, text: str, is_common: Callable[[str], bool]) -> "Sentence":
        every, words = find_words(text), words_before_ending(text)
        mark = every[len(words)].text[0] if len(words) < len(every) else "."
        ending = "" if _is_finished(words) else mark if mark in "!?" else "."
        titled = _is_titled(words) and not text.isupper()
        plain, plain_words = "", []
        for index, word in enumerate(words):
            shown = _plain(word, text.isupper(), is_common)
            if titled and shown.istitle() and len(shown) > 1 and is_common(word.key):
                shown = shown.lower()
            if index == 0:
                shown = shown[:1].upper() + shown[1:] if shown.islower() else shown
            elif word.start > words[index - 1].end:
                plain += " "
            plain_words.append(Word(shown, len(plain), len(plain) + len(shown)))
            plain += shown
        opens_rarely = bool(words) and not is_common(words[0].key)
        return cls(text, words, plain + ending, plain_words, opens_rarely, titled)

    def gap(self, index: int) -> str:
        """What stands before a word; past the last word, the rest of the sentence."""
        start = self.words[index - 1].end if index else 0
        return self.text[start : self.words[index].start if index < len(self.words) else None]


def words_before_ending(text: str) -> list[Word]:
    words = find_words(text)
    while words and _FINAL_MARK.fullmatch(words[-1].text):
        words.pop()
    return words


def is_opaque(word: Word) -> bool:
    return bool(OPAQUE.fullmatch(word.text)) or not _LEGIBLE.fullmatch(word.text)


def _is_finished(words: list[Word]) -> bool:
    """Whether the full stop is inside closing quotes, or is an abbreviation's."""
    return "".join(word.text for word in words[-2:]).rstrip(_CLOSERS).endswith((".", "!", "?"))


def _is_titled(words: list[Word]) -> bool:
    major = [w.text for w in words if w.text[0].isalpha() and w.text not in LINKING_WORDS]
    return len(major) > 1 and all(text[0].isupper() for text in major)


def _plain(word: Word, shouted: bool, is_common: Callable[[str], bool]) -> str:
    if is_opaque(word):
        return "example.com" if "." in word.text else "Sam"
    if word.key == "ok":
        return "okay"
    if word.key == "i" or word.key.startswith("i'"):
        return word.key.capitalize()
    stressed = (
        word.key in _SHORT_SHOUTS
        or len(word.key) > 6
        or (len(word.key) > 3 and is_common(word.key))
    )
    if word.text.isupper() and (shouted or stressed):
        return word.key
    return straighten(word.text)
