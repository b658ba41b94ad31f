"""Train topic classifiers on generated texts and on as many real ones, and test both on real ones.

`python scripts/utility.py GENERATED REAL TEST`. Each file has `text` and `topic`.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from maclasa.data.tables import read_table
from maclasa.evaluation.judges import embeddings
from maclasa.models.devices import pick_device
from maclasa.training.cluster import mixed_precision


def read(path: Path) -> list[tuple[str, str]]:
    return [(row.string("text"), row.string("topic")) for row in read_table(path, "text")]


def embed(texts: Sequence[str]) -> torch.Tensor:
    with mixed_precision(device := pick_device()):
        return embeddings(texts, device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=3)
    generated, real, test = map(read, parser.parse_args().files)
    tests, truth = zip(*test, strict=True)
    embedded = embed(tests)
    sets = {"generated": generated, "real": random.Random(0).sample(real, len(generated))}
    for name, rows in sets.items():
        texts, topics = zip(*rows, strict=True)
        words = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts, topics)
        meanings = LogisticRegression().fit(embed(texts), topics)
        print(
            f"{len(rows):,} {name} texts: {meanings.score(embedded, truth):.1%} on embeddings, "
            f"{words.score(tests, truth):.1%} on TF-IDF"
        )


if __name__ == "__main__":
    main()
