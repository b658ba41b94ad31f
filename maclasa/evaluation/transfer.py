"""Sentiment transfer: rewrite each text to the other side, and compare with people's rewrites."""

from collections.abc import Sequence
from dataclasses import dataclass

import sacrebleu
import torch

from maclasa.data.rows import Row
from maclasa.evaluation import judges
from maclasa.evaluation.figures import Cells, Interval, Share, perplexity, shown
from maclasa.evaluation.outputs import checked_sentiment, checked_text, close_gaps

TARGET_LEVELS = {"negative": 17, "positive": 4}  # By the sentiment of the source.


@dataclass(frozen=True)
class Case:
    text: str
    sentiment: str
    reference: str | None

    @classmethod
    def of(cls, row: Row) -> "Case":
        references = row.strings("references", fewest=0)
        return cls(checked_text(row), checked_sentiment(row), next(iter(references), None))


@dataclass(frozen=True)
class TransferReport:
    texts: int
    accuracy: Share
    ref_bleu: float | None
    self_bleu: float
    perplexity: float
    perplexity_interval: Interval

    def cells(self) -> Cells:
        return {
            "Texts": f"{self.texts}",
            "Accuracy": f"{self.accuracy}",
            "Ref-BLEU": "no references" if self.ref_bleu is None else f"{self.ref_bleu:.1f}",
            "Self-BLEU": f"{self.self_bleu:.1f}",
            "Perplexity": shown(self.perplexity, self.perplexity_interval, 1),
        }


def score_transfer(
    cases: Sequence[Case], rewrites: Sequence[str], device: torch.device
) -> TransferReport:
    rewrites = [close_gaps(text) for text in rewrites]
    judged = judges.sentiments(rewrites, device)
    references = [case.reference for case in cases if case.reference]
    fluency, interval = perplexity(
        judges.surprises([text.capitalize() for text in rewrites], device)
    )
    return TransferReport(
        texts=len(cases),
        accuracy=Share.of(case.sentiment != got for case, got in zip(cases, judged, strict=True)),
        ref_bleu=bleu(rewrites, references) if len(references) == len(cases) else None,
        self_bleu=bleu(rewrites, [case.text for case in cases]),
        perplexity=fluency,
        perplexity_interval=interval,
    )


def bleu(texts: Sequence[str], references: Sequence[str]) -> float:
    ours, theirs = ([close_gaps(text) for text in side] for side in (texts, references))
    return sacrebleu.corpus_bleu(ours, [theirs], lowercase=True, force=True).score
