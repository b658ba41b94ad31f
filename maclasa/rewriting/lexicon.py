"""What the networks know about single words, and whether a sentence is English."""

from collections.abc import Iterable

import py3langid

from maclasa.models.editor import Editor
from maclasa.text.words import OPAQUE, Word

_FOREIGN_MARGIN = 9.0  # The log-odds by which the detector must prefer another language.
# Frequent in English, and rare in the languages that share its alphabet.
_GIVEAWAYS = frozenset({
    "the", "and", "of", "to", "at", "is", "was", "are", "were", "it", "this", "that", "i", "we",
    "you", "they", "she", "my", "our", "not", "very", "with", "for", "have", "but", "good",
    "great", "bad",
})  # fmt: skip


class Lexicon:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._edit_tokens = set(editor.edit_tokens.nonzero()[:, 0].tolist())

    def is_common(self, word: str) -> bool:
        """Whether the lower-case word is frequent enough in English to be one token."""
        return len(self._tokens(word.partition("'")[0].partition("-")[0])) == 1

    def is_edited(self, word: str) -> bool:
        """Whether training saw all of the lower-case word's tokens inside edits."""
        return self._edit_tokens.issuperset(self._tokens(word))

    def is_english(self, words: Iterable[Word]) -> bool:
        """A language detector misjudges short English, so it is asked only in doubt."""
        keys = [w.key for w in words if w.text[0].isalpha() and not OPAQUE.fullmatch(w.text)]
        if not keys:
            return False
        common = [key for key in keys if self.is_common(key)]
        if _GIVEAWAYS.intersection(key.partition("'")[0] for key in keys):
            sure = len(common) >= len(keys) / 2
        else:
            sure = len(common) == len(keys) and (len(keys) < 3 or all(map(self.is_edited, keys)))
        if sure:
            return True
        scores = dict(py3langid.rank(" ".join(keys)))
        return max(scores.values()) - scores["en"] < _FOREIGN_MARGIN

    def _tokens(self, word: str) -> list[int]:
        return self._editor.token_ids([f" {word}"])[0]
