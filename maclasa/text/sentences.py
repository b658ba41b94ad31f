"""Sentence boundaries, and a test for whole, clean sentences."""

import re

import sentencex

_ENDING = re.compile(r"""(?<!\.)[.!?]["'”’)]?$""")
_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|St|Sen|Rep|Gov|Gen|Prof|Lt|Col|No|vs|[B-HJ-Z])\.$")
_DEBRIS = re.compile(
    r"""
      [^\w\ .,!?'"%$&:/-] | _      # markup, brackets, emoji, stray symbols
    | https?: | www\. | \w/\w+/    # links
    | --| \ -\ | \.\. | [!?]{2}    # dateline dashes, ellipses, shouting
    | \b[A-Z]{5,}\b                # datelines and headlines in capitals
    | ^[\w\ ,.]{,30}:              # "Paris: ..."
    | [a-z][.,!?][A-Z] | [a-z],[a-z] | \ [.,!?:] | \ \     # broken spacing
    | \bi\b | \b(?:dont|wont|cant|didnt|doesnt|isnt|wasnt|thats|hes|im|ive|quot)\b
    """,
    re.VERBOSE,
)
MIN_WORDS = 6
MAX_WORDS = 42


def split_sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in sentencex.segment("en", text) if sentence.strip()]


def ends_sentence(text: str) -> bool:
    return bool(_ENDING.search(text)) and not _ABBREVIATION.search(text)


def is_clean_prose(text: str) -> bool:
    """Whether the text is whole, cased, of ordinary length and free of feed or web debris."""
    return (
        text[:1].isupper()
        and ends_sentence(text)
        and MIN_WORDS <= len(text.split()) <= MAX_WORDS
        and text.count('"') % 2 == 0
        and not _DEBRIS.search(text)
    )
