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
from maclasa.training import cluster
from maclasa.training.workspace import load_state, save_state

log = logging.getLogger(__name__)
SAVE_EVERY_SECONDS = 60
_QUICKLY_SAVED = 50e6  # Parameters. A larger model is saved less often, in proportion.
_WARMUP_SHARE = 0.03
_REPORTS = 10

# A step's number -> its "loss", which is minimised, and any other figures to report.
Objective = Callable[[int], dict[str, Tensor]]


def optimise(
    objective: Objective, rates: dict[nn.Module, float], steps: int, progress: Path, seed: int
) -> None:
    """Train each network at its peak learning rate, with AdamW, warm-up and linear decay.

    Each step is seeded by its number, so a resumed run equals an unbroken one. N processes take
    N steps' batches at once, and make one update from their mean gradient.
    """
    groups = [[p for p in network.parameters() if p.requires_grad] for network in rates]
    parameters = [parameter for group in groups for parameter in group]
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], fused=True)
    start = _resume(progress, parameters, optimiser)
    rank, size = cluster.rank_and_size()
    saved_at = time.monotonic()
    interval = SAVE_EVERY_SECONDS * max(1, sum(p.numel() for p in parameters) / _QUICKLY_SAVED)
    figures: dict[str, list[float]] = defaultdict(list)

    firsts = range(start, steps, size)
    bar = {"initial": start // size, "total": -(-steps // size), "disable": rank > 0}
    for first in tqdm(firsts, leave=False, **bar):
        step, done = (first + rank) % steps, min(first + size, steps)
        torch.manual_seed(seed * 1_000_003 + step)
        factor = min(done / max(1, _WARMUP_SHARE * steps), 1 - first / steps)
        for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
            group["lr"] = rate * factor
        terms = objective(step)
        optimiser.zero_grad()
        terms["loss"].backward()
        values = torch.stack([value.detach().float() for value in terms.values()])
        cluster.average([values, *(p.grad for p in parameters if p.grad is not None)])
        if not values.isfinite().all():
            raise DataError(f"The loss diverged at step {step}. Lower the stage's learning_rate.")
        for members in groups:
            nn.utils.clip_grad_norm_(members, 1.0)
        optimiser.step()

        for name, value in zip(terms, values.tolist(), strict=True):
            figures[name].append(value)
        if done % max(1, steps // _REPORTS) < size:
            means = "  ".join(f"{name} {sum(v) / len(v):.3f}" for name, v in figures.items())
            log.info("  step %d/%d  %s", done, steps, means)
            figures.clear()
        if rank == 0 and time.monotonic() - saved_at >= interval:
            weights = [parameter.detach() for parameter in parameters]
            save_state(progress, (done, weights, optimiser.state_dict()))
            saved_at = time.monotonic()


def _resume(
    progress: Path, parameters: list[nn.Parameter], optimiser: torch.optim.Optimizer
) -> int:
    """The first step that is still to do."""
    saved = cluster.from_first(lambda: load_state(progress) if progress.exists() else None)
    if not saved:
        return 0
    step, values, optimiser_state = saved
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
        # Sorting within small pools saves most padding and keeps batches different in each pass.
        pools = torch.randperm(len(lengths), generator=generator).split(16 * batch_size)
        epoch = [batch for pool in pools for batch in pool[sizes[pool].argsort()].split(batch_size)]
        batches += [epoch[i].tolist() for i in torch.randperm(len(epoch), generator=generator)]
    return batches[:steps]
