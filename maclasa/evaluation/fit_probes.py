"""Refit the two shipped probes: `python -m maclasa.evaluation.fit_probes TOPIC_FILE VALENCE_FILE`.

The files are JSON Lines with `text` and `topic`, and with `text` and `valence`. Their rows must be
kept out of all training.
"""

import argparse
from pathlib import Path

import safetensors.torch
import torch
from sklearn.linear_model import LogisticRegression, Ridge

from maclasa.data.atomic import write_atomically
from maclasa.data.rows import read_jsonl
from maclasa.evaluation.judges import PROBES_FILE, embeddings
from maclasa.evaluation.outputs import TOPICS
from maclasa.models.devices import pick_device


def fit_probes(topic_file: Path, valence_file: Path) -> dict[str, torch.Tensor]:
    news, rated = list(read_jsonl(topic_file)), list(read_jsonl(valence_file))
    probes = {
        "topic": (LogisticRegression(), news, [TOPICS.index(row.string("topic")) for row in news]),
        "valence": (Ridge(), rated, [row.get("valence") for row in rated]),
    }
    tensors = {}
    for name, (probe, rows, targets) in probes.items():
        probe.fit(embeddings([row.string("text") for row in rows], pick_device()).numpy(), targets)
        tensors[f"{name}.weight"] = torch.atleast_2d(torch.tensor(probe.coef_))
        tensors[f"{name}.bias"] = torch.atleast_1d(torch.tensor(probe.intercept_))
    return {name: tensor.float().contiguous() for name, tensor in tensors.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topic_file", type=Path)
    parser.add_argument("valence_file", type=Path)
    write_atomically(PROBES_FILE, safetensors.torch.save(fit_probes(**vars(parser.parse_args()))))
