"""The prose in a text: no bullets, headings, code blocks, table rules, greetings or signatures."""

import re
from collections.abc import Iterator

from maclasa.text.words import LINKING_WORDS, Span

_NOT_PROSE = re.compile(
    r"""
      ^[ \t]*(?P<fence>```|~~~)[\w+#-]*[ \t]*\n(?:.*\n)*?[ \t]*(?P=fence)  # a code block
    | ^[ \t]*\#{1,6}[ \t].*                                   # a heading
    | ^.*\n(?:={3,}|\|[ :|]*+-[ :|-]*+)[ \t]*$               # an underlined one; a table's head
    | ^[ \t]*\w+(?:[ ]\w+)?:[ \t]*(?=\n)                      # a label, such as "Pros:"
    | ^[ \t]*(?i:hi|hello|hey|dear|good[ ](?:morning|afternoon|evening))
        (?:[ ]\S+){0,3}(?<![.?])[ \t]*(?=\n)                  # a greeting
    | (?<=\n)[ \t]*(?i:(?:all[ ]the|many|kind|best|warm|yours)[ ])?
        (?i:best|regards|wishes|thanks|thank[ ]you|cheers|sincerely|faithfully)[,!]?
        (?:[ \t]*\n(?:.{0,50}[^.!?\s])?){1,6}\s*\Z            # a closing and its signature
    """,
    re.VERBOSE | re.MULTILINE,
)
_BREAK = re.compile(r"\r\n|[\r\u2028\u2029]")
_MARKER = re.compile(r"\s*(?:>\s*)*(?P<item>(?:[-*+•–]|\d{1,3}[.)]|[a-z]\))\s+(?:\[[ xX]\]\s+)?)?")
_FINISHED = re.compile(r"""[.!?:…]["'”’)*]*$""")
_WRAPPED_WIDTH = 40  # A shorter line was broken on purpose, unless it stops mid-phrase.


def paragraph_spans(text: str) -> Iterator[Span]:
    """In order. Lines that were only wrapped are joined, and each cell of a table stands alone."""
    # Both steps keep the length, so places in `prose` are places in `text`.
    prose = _BREAK.sub(lambda found: "\n".rjust(len(found[0])), text)
    prose = _NOT_PROSE.sub(lambda found: "\n" * len(found[0]), prose)
    start, end, previous = 0, 0, ""
    for line in re.finditer(r"^.*", prose, re.MULTILINE):
        marker = _MARKER.match(line[0])
        assert marker
        content, first = line[0][marker.end() :].rstrip(), line.start() + marker.end()
        if marker["item"] or not _runs_on(previous, content):
            if previous:
                yield start, end
            start = first
        end, previous = first + len(content), content
        if content.startswith("|"):
            yield from ((first + c.start(), first + c.end()) for c in re.finditer("[^|]+", content))
            previous = ""
    if previous:
        yield start, end


def _runs_on(line: str, following: str) -> bool:
    if not line or not following or following[0] == "|" or _FINISHED.search(line):
        return False
    if line[-1] == "," or line.split()[-1] in LINKING_WORDS:
        return True
    opens_sentence = following[0].isupper() and not re.match(r"I\b", following)
    return len(line) >= _WRAPPED_WIDTH and not opens_sentence
