"""Ladders: whether sentiment rises with the level, and whether the axis is what makes it rise."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from tqdm import tqdm

from maclasa.evaluation import judges
from maclasa.evaluation.figures import Cells, Interval, Share, interval_of_mean, shown
from maclasa.evaluation.outputs import close_gaps
from maclasa.model import MacLaSa
from maclasa.options import LEVELS
from maclasa.text.words import overlap, vocabulary

SENTENCES_FILE = Path(__file__).with_name("ladder_sentences.jsonl")


@dataclass(frozen=True)
class LadderReport:
    ladders: int
    distinct: float
    distinct_interval: Interval
    spearman: float
    spearman_interval: Interval
    overlap: float
    ends: Share
    valence_by_level: list[float]
    content_overlap_by_level: list[float]  # Without stop words, as in the DE-VAE paper.

    def cells(self) -> Cells:
        return {
            "Ladders": f"{self.ladders}",
            "Distinct levels": shown(self.distinct, self.distinct_interval, 1),
            "Spearman": shown(self.spearman, self.spearman_interval, 2),
            "Overlap": f"{self.overlap:.2f}",
            "Ends right": f"{self.ends}",
            "Valence by level": " ".join(f"{v:+.1f}" for v in self.valence_by_level),
            "Content overlap by level": " ".join(f"{v:.2f}" for v in self.content_overlap_by_level),
        }


@dataclass(frozen=True)
class CauseReport:
    """Spearman of level against valence, for the editor's draws before any selection."""

    sentences: int
    spearman: float
    spearman_interval: Interval
    shuffled_spearman: float
    shuffled_interval: Interval

    def cells(self) -> Cells:
        return {
            "Sentences": f"{self.sentences}",
            "Spearman of unselected drafts": shown(self.spearman, self.spearman_interval, 2),
            "With the levels shuffled": shown(self.shuffled_spearman, self.shuffled_interval, 2),
        }


def score_ladders(
    sources: Sequence[str], ladders: Sequence[Sequence[str]], device: torch.device
) -> LadderReport:
    sources = [close_gaps(source) for source in sources]
    ladders = [[close_gaps(text) for text in ladder] for ladder in ladders]
    valences = _valences(ladders, device)
    ends = judges.sentiments([ladder[end] for ladder in ladders for end in (0, -1)], device)

    def overlaps(ignored: frozenset[str]) -> list[list[float]]:
        return [
            [overlap(vocabulary(source) - ignored, vocabulary(text) - ignored) for text in ladder]
            for source, ladder in zip(sources, ladders, strict=True)
        ]

    counts, rises = [len(set(ladder)) for ladder in ladders], [rise(row) for row in valences]
    return LadderReport(
        ladders=len(ladders),
        distinct=fmean(counts),
        distinct_interval=interval_of_mean(counts),
        spearman=fmean(rises),
        spearman_interval=interval_of_mean(rises),
        overlap=fmean(map(fmean, overlaps(frozenset()))),
        ends=Share.of(ends[i : i + 2] == ["negative", "positive"] for i in range(0, len(ends), 2)),
        valence_by_level=_by_level(valences),
        content_overlap_by_level=_by_level(overlaps(ENGLISH_STOP_WORDS)),
    )


def score_cause(model: MacLaSa, sentences: Sequence[str], seed: int) -> CauseReport:
    chance, levels = random.Random(seed), range(1, LEVELS + 1)
    ordered, shuffled = [], []
    for sentence in tqdm(sentences, desc="drafting", leave=False, disable=None):
        ordered.append(model.drafts(sentence, levels, seed))
        shuffled.append(model.drafts(sentence, chance.sample(levels, LEVELS), seed))
    rises = [rise(row) for row in _valences(ordered + shuffled, model.device)]
    real, blind = rises[: len(ordered)], rises[len(ordered) :]
    return CauseReport(
        len(sentences), fmean(real), interval_of_mean(real), fmean(blind), interval_of_mean(blind)
    )


def rise(valences: Sequence[float]) -> float:
    """Spearman against the position. A flat ladder scores 0."""
    flat = len(set(valences)) == 1
    return 0.0 if flat else float(spearmanr(range(len(valences)), valences).statistic)


def _valences(ladders: Sequence[Sequence[str]], device: torch.device) -> list[list[float]]:
    texts = list(dict.fromkeys(text for ladder in ladders for text in ladder))
    judged = dict(zip(texts, judges.topics_and_valences(texts, device), strict=True))
    return [[judged[text][1] for text in ladder] for ladder in ladders]


def _by_level(rows: Sequence[Sequence[float]]) -> list[float]:
    return [fmean(column) for column in zip(*rows, strict=True)]
