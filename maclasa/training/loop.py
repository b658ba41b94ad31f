"""The one optimisation loop, which resumes where a kill left it."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm.auto import tqdm

from maclasa.errors import DataError
from maclasa.training.workspace import load_state, save_state

log = logging.getLogger(__name__)
SAVE_EVERY_SECONDS = 60
_WARMUP_SHARE = 0.03
_REPORTS = 10

# A step's number -> its "loss", which is minimised, and any other figures to report.
Objective = Callable[[int], dict[str, Tensor]]


def optimise(
    objective: Objective, rates: dict[nn.Module, float], steps: int, progress: Path, seed: int
) -> None:
    """Train each network at its peak learning rate, with AdamW, warm-up and linear decay.

    Each step is seeded by its number, so a resumed run equals an unbroken one.
    """
    groups = [[p for p in network.parameters() if p.requires_grad] for network in rates]
    parameters = [parameter for group in groups for parameter in group]
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], fused=True)
    start = _resume(progress, parameters, optimiser) if progress.exists() else 0
    saved_at = time.monotonic()
    figures: dict[str, list[float]] = defaultdict(list)

    for step in tqdm(range(start, steps), initial=start, total=steps, leave=False):
        torch.manual_seed(seed * 1_000_003 + step)
        factor = min((step + 1) / max(1, _WARMUP_SHARE * steps), 1 - step / steps)
        for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
            group["lr"] = rate * factor
        terms = objective(step)
        if not terms["loss"].isfinite():
            raise DataError(f"The loss diverged at step {step}. Lower the stage's learning_rate.")
        optimiser.zero_grad()
        terms["loss"].backward()
        for members in groups:
            nn.utils.clip_grad_norm_(members, 1.0)
        optimiser.step()

        for name, value in terms.items():
            figures[name].append(value.item())
        if (step + 1) % max(1, steps // _REPORTS) == 0:
            means = "  ".join(f"{name} {sum(v) / len(v):.3f}" for name, v in figures.items())
            log.info("  step %d/%d  %s", step + 1, steps, means)
            figures.clear()
        if time.monotonic() - saved_at >= SAVE_EVERY_SECONDS:
            values = [parameter.detach() for parameter in parameters]
            save_state(progress, (step + 1, values, optimiser.state_dict()))
            saved_at = time.monotonic()


def _resume(
    progress: Path, parameters: list[nn.Parameter], optimiser: torch.optim.Optimizer
) -> int:
    step, values, optimiser_state = load_state(progress)
    for parameter, value in zip(parameters, values, strict=True):
        parameter.data.copy_(value)
    optimiser.load_state_dict(optimiser_state)
    log.info("  resuming at step %d", step)
    return step


def plan_batches(lengths: Sequence[int], batch_size: int, steps: int, seed: int) -> list[list[int]]:
    """Indices for each step: shuffled passes over the data, in batches of similar length."""
    generator = torch.Generator().manual_seed(seed)
    sizes = torch.tensor(lengths)
    batches: list[list[int]] = []
    while len(batches) < steps:
        # Sorting within small pools saves most padding and still mixes the corpora in a batch.
        pools = torch.randperm(len(lengths), generator=generator).split(16 * batch_size)
        epoch = [batch for pool in pools for batch in pool[sizes[pool].argsort()].split(batch_size)]
        batches += [epoch[i].tolist() for i in torch.randperm(len(epoch), generator=generator)]
    return batches[:steps]
