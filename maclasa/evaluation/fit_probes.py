"""Refit the shipped probes: `python -m maclasa.evaluation.fit_probes NAME=FILE ...`.

A file is JSON Lines with `text` and the probe's name as keys. Its rows must be kept out of all
training. Probes that are not named stay as they are.
"""

import argparse
from pathlib import Path

import safetensors.torch
import torch
from sklearn.linear_model import LogisticRegression, Ridge

from maclasa.data.atomic import write_atomically
from maclasa.data.rows import read_rows
from maclasa.evaluation.judges import PROBE_LABELS, PROBES_FILE, embeddings
from maclasa.models.devices import pick_device


def fit_probe(name: str, path: Path) -> dict[str, torch.Tensor]:
    rows = read_rows(path)
    targets = [row.get(name) for row in rows]
    probe = Ridge()
    if isinstance(targets[0], str):
        targets = [PROBE_LABELS[name].index(label) for label in targets]
        probe = LogisticRegression(class_weight="balanced" if name == "emotion" else None)
    probe.fit(embeddings([row.string("text") for row in rows], pick_device()).numpy(), targets)
    return {
        f"{name}.weight": torch.atleast_2d(torch.tensor(probe.coef_)).float().contiguous(),
        f"{name}.bias": torch.atleast_1d(torch.tensor(probe.intercept_)).float(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("probes", nargs="+", metavar="NAME=FILE")
    tensors = safetensors.torch.load_file(PROBES_FILE)
    for name, _, file in (probe.partition("=") for probe in parser.parse_args().probes):
        tensors |= fit_probe(name, Path(file))
    write_atomically(PROBES_FILE, safetensors.torch.save(tensors))
