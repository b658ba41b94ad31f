"""Carry the editor's changes over to the user's own sentence, whose form they leave intact."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from maclasa.rewriting.locks import Locks, find_openers, is_name, is_number
from maclasa.rewriting.sentence import Sentence, is_opaque, words_before_ending
from maclasa.text.offensive import is_offensive
from maclasa.text.words import LINKING_WORDS, Block, Span, Word, align

_EMPTY_MARKUP = re.compile(r"(?<!\S)[*_~]{2,}(?![\w*_~])|></")


class Spliced(NamedTuple):
    text: str
    changes: tuple[Span, ...] = ()  # Where the new words are.


def splice(sentence: Sentence, locks: Locks, rewrite: str) -> Spliced | None:
    """None if the rewrite touches what must stay, or brings a name, a number or a slur."""
    new = words_before_ending(rewrite)
    blocks = align(sentence.plain_words, new)
    if not new or not all(block.same or _is_allowed(block, new, locks) for block in blocks):
        return None

    text, changes = sentence.gap(0), []
    placed = 1  # The user's gaps before this index are in `text` already.
    for block in blocks:
        for step, index in enumerate(block.new):
            old = block.old.start + step
            paired = len(block.old) == len(block.new) or (step == 0 and block.old)
            reached = old + 1 if paired else placed
            if block.same and step:
                text += sentence.gap(old)
            else:
                spacing = rewrite[new[index - 1].end : new[index].start] if index else ""
                text += _decoration(sentence, range(placed, reached)) or spacing
            placed = max(placed, reached)
            if step == 0:
                start = len(text)
            if block.same:
                text += _kept_word(sentence, old, new[index], index == 0)
            else:
                text += _new_word(sentence, block, new[index], index == 0)
        if not block.same and block.new:
            changes.append((start, len(text)))
    text += _decoration(sentence, range(placed, len(sentence.words))).rstrip(" ")
    text += sentence.gap(len(sentence.words))
    emptied = len(_EMPTY_MARKUP.findall(text)) > len(_EMPTY_MARKUP.findall(sentence.text))
    return None if emptied else Spliced(text, tuple(changes))


def _decoration(sentence: Sentence, gaps: range) -> str:
    """Those of the gaps that hold more than spaces, such as an emoji or a line break."""
    return "".join(gap for gap in map(sentence.gap, gaps) if gap.strip(" "))


def _is_allowed(block: Block, new: Sequence[Word], locks: Locks) -> bool:
    if locks.words.intersection(block.old) or block.old.start in locks.joints:
        return False
    added = [new[index] for index in block.new]
    return not (
        any(is_name(new[index]) for index in set(block.new) - find_openers(new))
        or any(is_number(word) or (word.is_mark and word.text != ",") for word in added)
        or is_offensive(" ".join(word.text for word in added))
    )


def _kept_word(sentence: Sentence, old: int, written: Word, first: bool) -> str:
    """The user's spelling. Only a word that enters or leaves first place changes its capital."""
    text = sentence.words[old].text
    if first == (old == 0) or sentence.words[0].text.islower() or (text.isupper() and text != "A"):
        return text
    if first:
        return text.capitalize() if text.islower() and not is_opaque(sentence.words[old]) else text
    is_ordinary = written.text.islower() and text == text.capitalize() and not sentence.opens_rarely
    return text.lower() if is_ordinary and not sentence.titled else text


def _new_word(sentence: Sentence, block: Block, written: Word, first: bool) -> str:
    replaced = "".join(sentence.words[index].text for index in block.old)
    if sentence.text.isupper() or (replaced.isupper() and len(replaced) > 2):
        return written.text.upper()
    if sentence.text.islower() or (first and sentence.words[0].text.islower()):
        return written.text.lower()
    text = written.text
    if sentence.titled and text not in LINKING_WORDS:
        text = text.capitalize()
    return text.replace("'", "’") if "’" in sentence.text else text
