"""Words and punctuation marks with their places, and how two texts differ in them."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

Span = tuple[int, int]

# Words with which no sentence ends, and which a title leaves in lower case.
LINKING_WORDS = frozenset(
    {
        "a",
        "an",
        "the",
        "and",
        "but",
        "or",
        "of",
        "to",
        "in",
        "on",
        "at",
        "for",
        "from",
        "with",
        "by",
    }
)

# Links, addresses, handles, code and placeholders: copied whole, never read.
OPAQUE = regex.compile(
    r"""
      (?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?'"”’)\]*]
    | (?<![\w.+-])[\w.+-]+@\w[\w.-]*\w
    | (?<!\w)[@\#]\w+
    | (?<![\w.-])(?:[\w-]++\.)+\w{2,}/[^\s<>]*[\w/]
    | (?<=\])\([^()\s]+\)
    | (?<!\w)`[^`\n]+` | \$?(?<!\{)\{++[^{}\n]*+\}+
    """,
    regex.VERBOSE,
)
# Emoji, emoticons, tags and emphasis marks belong to the gaps between words, like spaces.
_DECORATION = r"""</?[a-zA-Z][^<>\n]*> | &\#?\w+; | (?<!\S)(?:[:;]-?[()DP/]|<3)(?![\w/])"""
_WORD = regex.compile(
    rf"""
      (?:{_DECORATION})(*SKIP)(*FAIL)
    | {OPAQUE.pattern}
    | (?:\p{{L}}\.){{2,}}
    | \p{{Sc}}?(?&part)(?:(?:['’´`&_.°\u00ad\u2010\u2011-]|(?<=\d)[,:/](?=\d))(?&part))*[%+\#]*
    | [.!?…]+ | -+ | [,;:()\[\]"“”'‘’–—/&|+=%\p{{Sc}}]
    (?(DEFINE)(?<part>[\p{{L}}\p{{N}}][\p{{L}}\p{{N}}\p{{M}}]*))
    """,
    regex.VERBOSE,
)
_STRAIGHT = str.maketrans("‘’´`“”\u2010\u2011", "''''\"\"--")


class Word(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def key(self) -> str:
        """Equal for words that differ only in case or in the style of their quotes."""
        return straighten(self.text).lower()

    @property
    def is_mark(self) -> bool:
        return not any(character.isalnum() for character in self.text)


class Block(NamedTuple):
    """A run of old words, and the new words that stand in its place."""

    same: bool
    old: range
    new: range


def straighten(text: str) -> str:
    return text.translate(_STRAIGHT)


def find_words(text: str) -> list[Word]:
    return [Word(match[0], *match.span()) for match in _WORD.finditer(text)]


def align(old: Sequence[Word], new: Sequence[Word]) -> list[Block]:
    matcher = SequenceMatcher(None, [w.key for w in old], [w.key for w in new], autojunk=False)
    return [
        Block(tag == "equal", range(a, b), range(c, d)) for tag, a, b, c, d in matcher.get_opcodes()
    ]


def vocabulary(text: str) -> set[str]:
    return {word.key for word in find_words(text) if not word.is_mark}


def overlap(a: set[str], b: set[str]) -> float:
    """The Jaccard index; 1 for two empty sets."""
    return len(a & b) / len(a | b) if a or b else 1.0


def find_phrase(text: str, phrase: str) -> list[Span]:
    """Each place of a word or phrase, in any letter case."""
    pattern = r"\s+".join(regex.escape(part) for part in straighten(phrase).split())
    found = regex.finditer(rf"(?<!\w){pattern}(?!\w)", straighten(text), regex.IGNORECASE)
    return [match.span() for match in found]
