"""A checkpoint's reconstruction loss on fixed texts, beside its untrained backbone's.

`python scripts/reconstruction.py CHECKPOINT FILE` uses the first 48 texts of the file.
"""

import argparse
from itertools import islice
from pathlib import Path

import torch

from maclasa import MacLaSa
from maclasa.checkpoint.store import read_checkpoint
from maclasa.data.tables import read_table
from maclasa.models.writer import Writer


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs=2)
    folder, file = parser.parse_args().paths
    texts = [row.string("text") for row in islice(read_table(file, "text"), 48)]
    checkpoint = read_checkpoint(folder)
    shape, latents = checkpoint.manifest.architecture, MacLaSa(checkpoint).encode(texts)
    writer = Writer(shape.writer, shape.latent_size)
    tokens = sum(len(ids) + 1 for ids in writer.token_ids(texts))

    def loss() -> float:
        return float(writer(texts, latents, [""] * len(texts)).sum()) / tokens

    before = loss()
    checkpoint.restore("writer", writer)
    print(f"Nats per token: {before:.2f} before training, {loss():.2f} after")


if __name__ == "__main__":
    main()
