"""Whether texts have the labels that were asked for, for any mix of aspects, taught ones too."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from maclasa import options
from maclasa.data.rows import Row
from maclasa.evaluation.figures import Cells, Share, percent
from maclasa.evaluation.outputs import Attributes

TAUGHT_FILE = Path(__file__).with_name("taught_aspects.jsonl")


@dataclass(frozen=True)
class Lesson:
    """An aspect to teach, and for each label the sentence that the judge tests."""

    examples: dict[str, list[str]]
    hypotheses: dict[str, str]


@dataclass(frozen=True)
class AspectsReport:
    texts: int
    all_right: Share
    aspects: dict[str, float]
    labels: dict[str, float]

    def cells(self) -> Cells:
        def listed(shares: dict[str, float]) -> str:
            return ", ".join(f"{name} {share:.0f}%" for name, share in shares.items())

        return {
            "Texts": f"{self.texts}",
            "All right": f"{self.all_right}",
            "By aspect": listed(self.aspects),
            "By label": listed(self.labels),
        }


def read_lessons(rows: Sequence[Row]) -> dict[str, Lesson]:
    lessons: dict[str, Lesson] = defaultdict(lambda: Lesson({}, {}))
    for row in rows:
        lesson, label = lessons[row.string("aspect")], row.string("label")
        lesson.examples[label] = row.strings("examples", options.MIN_EXAMPLES)
        lesson.hypotheses[label] = row.string("hypothesis")
    return lessons


def score_aspects(asked: Sequence[Attributes], found: Sequence[Attributes]) -> AspectsReport:
    by_aspect: dict[str, list[bool]] = defaultdict(list)
    by_label: dict[str, list[bool]] = defaultdict(list)
    for wanted, verdict in zip(asked, found, strict=True):
        for aspect, label in wanted.items():
            by_aspect[aspect].append(verdict[aspect] == label)
            by_label[f"{aspect}: {label}"].append(verdict[aspect] == label)
    right = (
        wanted.items() <= verdict.items() for wanted, verdict in zip(asked, found, strict=True)
    )
    return AspectsReport(
        len(asked),
        Share.of(right),
        {name: percent(hits) for name, hits in by_aspect.items()},
        {name: percent(by_label[name]) for name in sorted(by_label)},
    )
