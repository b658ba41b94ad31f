"""What the writer's and the editor's sampling loops share."""

import torch
from torch import Tensor

_TOP_K = 40
_TOP_P = 0.9
_STEPS_BETWEEN_LOOKS = 4


def draw_tokens(logits: Tensor, temperature: float, generator: torch.Generator) -> Tensor:
    """(rows, 1) columns by top-k and nucleus sampling; a temperature of 0 takes the likeliest."""
    best, columns = logits.topk(_TOP_K)
    if temperature == 0:
        return columns[:, :1]
    probabilities = ((best - best[:, :1]) / max(temperature, 1e-4)).softmax(-1)
    in_nucleus = probabilities.cumsum(-1) - probabilities < _TOP_P
    # The winner of an exponential race is a draw; `multinomial` would add checks on the device.
    race = torch.empty_like(probabilities).exponential_(generator=generator).clamp_(min=1e-20)
    return columns.gather(1, (probabilities * in_nucleus / race).argmax(-1, keepdim=True))


def is_time_to_look(step: int, device: torch.device) -> bool:
    """Whether to check for finished rows. On a GPU each look makes the host wait."""
    return device.type == "cpu" or (step + 1) % _STEPS_BETWEEN_LOOKS == 0
