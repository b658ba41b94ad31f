"""Time four verified texts against plain generation by the paper's decoder, in one run.

Run it as `python scripts/benchmark.py`, on Linux, with nothing else busy.
"""

import resource
import time
from collections.abc import Callable
from statistics import median

from transformers import AutoModelForCausalLM

from maclasa import MacLaSa
from maclasa.models.backbones import load_pretrained
from maclasa.specs import Pretrained

PROMPT = "The weekend"
TEXTS = 4


def measure(name: str, write: Callable[[int], list[str]], runs: int) -> float:
    """Print the median warm time, and return words a second."""
    write(0)
    seconds, words = [], 0
    for seed in range(1, runs + 1):
        start = time.perf_counter()
        words += sum(len(text.split()) for text in write(seed))
        seconds.append(time.perf_counter() - start)
    print(f"{name}: {median(seconds):.2f} s, {words / sum(seconds):.0f} words a second")
    return words / sum(seconds)


def main() -> None:
    model = MacLaSa.from_pretrained(device="cpu")
    wanted = {"sentiment": "negative", "topic": "sports"}

    def ours(verify: bool) -> Callable[[int], list[str]]:
        return lambda seed: [
            s.text for s in model.generate(wanted, PROMPT, TEXTS, seed, verify=verify)
        ]

    verified, unverified = (
        measure("default", ours(True), 7),
        measure("verify=False", ours(False), 7),
    )
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")

    peer, tokenizer = load_pretrained(
        AutoModelForCausalLM, Pretrained(name="openai-community/gpt2-medium")
    )
    batch = tokenizer([PROMPT] * TEXTS, return_tensors="pt")

    def plain(_seed: int) -> list[str]:
        return tokenizer.batch_decode(peer.generate(**batch, do_sample=True, max_new_tokens=30))

    baseline = measure("gpt2-medium", plain, 2)
    print(f"ratios: default {verified / baseline:.1f}, verify=False {unverified / baseline:.1f}")


if __name__ == "__main__":
    main()
