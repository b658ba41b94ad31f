"""What the networks know about single words, and whether a sentence is English."""

from collections.abc import Iterable

import py3langid

from maclasa.models.editor import Editor
from maclasa.text.words import Word

_FOREIGN_SHARE = 0.3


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
        """A language detector alone misjudges short English, so common words overrule it."""
        keys = [word.key for word in words if word.text[0].isalpha()]
        rare = sum(not self.is_common(key) for key in keys)
        return bool(keys) and (
            rare < _FOREIGN_SHARE * len(keys) or py3langid.classify(" ".join(keys))[0] == "en"
        )

    def _tokens(self, word: str) -> list[int]:
        return self._editor.tokenize([f" {word}"])[0]
