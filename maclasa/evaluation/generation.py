"""New texts with a sentiment and a topic: from the verdict on each to the figures."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from maclasa.evaluation.figures import Cells, Interval, Share, percent, perplexity, shown
from maclasa.evaluation.judges import Verdict
from maclasa.evaluation.outputs import Output

DISTINCT_GROUP = 15
_FILM = re.compile(r"\b(?:movie|film)s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Report:
    """Shares are percentages; the distinct measures are ratios."""

    texts: int
    joint: float
    joint_interval: Interval
    worst_pair: float
    pairs: dict[str, float]
    pair_intervals: dict[str, Interval]
    sentiment: float
    topic: float
    valence: dict[str, float]
    perplexity: float
    perplexity_interval: Interval
    distinct_group: int  # Below 15, the distinct measures come out too high to compare.
    distinct_1: float
    distinct_2: float
    film_leak: float
    names_a_person: float

    def cells(self) -> Cells:
        group = "" if self.distinct_group == DISTINCT_GROUP else f" in {self.distinct_group} texts"
        return {
            "Texts": f"{self.texts}",
            "Both right": f"{Share(self.joint, *self.joint_interval)}",
            "Worst pair": f"{self.worst_pair:.1f}%",
            "Sentiment right": f"{self.sentiment:.1f}%",
            "Topic right": f"{self.topic:.1f}%",
            "Perplexity": shown(self.perplexity, self.perplexity_interval, 1),
            f"Distinct-1{group}": f"{self.distinct_1:.3f}",
            f"Distinct-2{group}": f"{self.distinct_2:.3f}",
            "Film leak": f"{self.film_leak:.1f}%",
            "Names a person": f"{self.names_a_person:.1f}%",
            **{f"Valence of {name} (-4 to 4)": f"{v:+.2f}" for name, v in self.valence.items()},
            **{pair: f"{Share(v, *self.pair_intervals[pair])}" for pair, v in self.pairs.items()},
        }


def summarise(outputs: Sequence[Output], verdicts: Sequence[Verdict]) -> Report:
    judged = list(zip(outputs, verdicts, strict=True))
    by_pair: dict[str, list[Output]] = defaultdict(list)
    hits: dict[str, list[bool]] = defaultdict(list)
    valences: dict[str, list[float]] = defaultdict(list)
    for output, verdict in judged:
        pair = f"{output.sentiment} {output.topic}"
        by_pair[pair].append(output)
        hits[pair].append((output.sentiment, output.topic) == (verdict.sentiment, verdict.topic))
        valences[output.sentiment].append(verdict.valence)
    pairs = {pair: Share.of(hits[pair]) for pair in sorted(hits)}
    fluency, fluency_interval = perplexity([verdict.surprise for verdict in verdicts])
    joint = Share.of(hit for pair in hits.values() for hit in pair)
    return Report(
        texts=len(outputs),
        joint=joint.percent,
        joint_interval=(joint.low, joint.high),
        worst_pair=min(pairs.values()).percent,
        pairs={pair: share.percent for pair, share in pairs.items()},
        pair_intervals={pair: (share.low, share.high) for pair, share in pairs.items()},
        sentiment=percent(output.sentiment == verdict.sentiment for output, verdict in judged),
        topic=percent(output.topic == verdict.topic for output, verdict in judged),
        valence={name: fmean(valences[name]) for name in sorted(valences)},
        perplexity=fluency,
        perplexity_interval=fluency_interval,
        distinct_group=min(DISTINCT_GROUP, *map(len, by_pair.values())),
        distinct_1=fmean(distinct(group, 1) for group in by_pair.values()),
        distinct_2=fmean(distinct(group, 2) for group in by_pair.values()),
        film_leak=percent(
            bool(_FILM.search(o.text)) for o in outputs if not _FILM.search(o.prompt)
        ),
        names_a_person=percent(
            any(name not in output.prompt for name in verdict.names) for output, verdict in judged
        ),
    )


def distinct(outputs: Sequence[Output], n: int) -> float:
    """Distinct word n-grams over all word n-grams, averaged over groups of 15 texts.

    The ratio falls as a group grows, so the size is fixed. Groups take the prompts in turn.
    """
    seen: Counter[str] = Counter()
    turns = []
    for output in outputs:
        seen[output.prompt] += 1
        turns.append((seen[output.prompt], output.prompt, output.text))
    texts = [re.findall(r"[\w']+", text.lower()) for *_, text in sorted(turns)]
    ratios = []
    for start in range(0, max(1, len(texts) - DISTINCT_GROUP + 1), DISTINCT_GROUP):
        group = texts[start : start + DISTINCT_GROUP]
        grams = [tuple(words[i : i + n]) for words in group for i in range(len(words) - n + 1)]
        ratios.append(len(set(grams)) / max(1, len(grams)))
    return fmean(ratios)
