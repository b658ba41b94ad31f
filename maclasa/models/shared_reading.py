"""Lets all of a decoder's rows attend to one copy of their sources.

The sources stand in one sequence, and the rows' tokens in another, with a mask that shows each
row its own source. So keys and values are computed once for each source, not for each row.
"""

from typing import Any

from torch import Tensor, nn


def share_reading(cross_attention: nn.Module) -> None:
    """It then takes states of (1, places, width), and a mask of (rows, 1, 1, places)."""
    cross_attention.register_forward_pre_hook(_fold, with_kwargs=True)
    cross_attention.register_forward_hook(_unfold, with_kwargs=True)


def _fold(_: nn.Module, args: tuple[Tensor], kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    (states,), mask = args, kwargs["attention_mask"]
    folded = mask.expand(-1, -1, states.shape[1], -1).flatten(0, 2)[None, None]
    return (states.flatten(0, 1)[None],), kwargs | {"attention_mask": folded, "rows": len(states)}


def _unfold(_: nn.Module, _args: Any, kwargs: dict[str, Any], output: Any) -> tuple[Tensor, None]:
    return output[0][0].unflatten(0, (kwargs["rows"], -1)), None
