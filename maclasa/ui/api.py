"""The HTTP endpoints. Their signatures and docstrings are the API page's documentation."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import gradio as gr

from maclasa import options
from maclasa.errors import InputError
from maclasa.model import MacLaSa
from maclasa.types import MACHINE_WRITTEN
from maclasa.ui import limits
from maclasa.ui.controls import QUEUED, read_seed
from maclasa.ui.service import Action, Service, Update, Value

_ENCODED_AT_ONCE = 16


def build(service: Service) -> None:
    def answer(action: Action, taught: object, *args: object) -> Value:
        result = service.result(action, taught, *args)
        if "error" in result:
            raise gr.Error(result["error"], print_exception=False)
        return result

    def generate(
        attributes: dict[str, str] | None = None,
        prompt: str = "",
        n: int = 1,
        seed: int | None = None,
        level: int | None = None,
        sampler: str = "ode",
        verify: bool = True,
        taught: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Write n texts with attributes such as {"sentiment": "negative", "topic": "sports"}."""
        return answer(_generate, taught, attributes, prompt, n, seed, level, sampler, verify)

    def ladder(text: str, keep: list[str] | None = None, seed: int | None = None) -> dict[str, Any]:
        """A text at all 20 levels of sentiment."""
        return answer(_ladder, None, text, keep, seed)

    def rewrite(
        text: str, level: int, keep: list[str] | None = None, seed: int | None = None
    ) -> dict[str, Any]:
        """A text at one level, from 1, scathing, to 20, glowing."""
        return answer(_rewrite, None, text, level, keep, seed)

    def encode(texts: list[str]) -> dict[str, Any]:
        """The latent of each text."""
        return answer(_encode, None, texts)

    for endpoint in (generate, ladder, rewrite, encode):
        gr.api(endpoint, api_name=endpoint.__name__, **QUEUED)


def _generate(
    model: MacLaSa,
    attributes: Any,
    prompt: Any,
    n: Any,
    seed: Any,
    level: Any,
    sampler: Any,
    verify: Any,
) -> Iterator[Update]:
    count, seed = options.count(n, limits.MAX_COUNT), read_seed(seed)
    samples: list[Value] = []
    for group in model.stream(attributes, prompt, count, seed, sampler, verify, level=level):
        samples += map(asdict, group)
        yield len(samples), count
    yield {"samples": samples, "seed": seed, **MACHINE_WRITTEN}


def _ladder(model: MacLaSa, text: Any, keep: Any, seed: Any) -> Iterator[Update]:
    text, seed = options.passage(text, limits.MAX_PASSAGE_CHARACTERS), read_seed(seed)
    ladder = yield from model.ladder_steps(text, keep, seed)
    yield asdict(ladder) | {"note": ladder.note, "seed": seed, **MACHINE_WRITTEN}


def _rewrite(model: MacLaSa, text: Any, level: Any, keep: Any, seed: Any) -> Iterator[Update]:
    text, seed = options.passage(text, limits.MAX_PASSAGE_CHARACTERS), read_seed(seed)
    rewritten, note = yield from model.rewrite_steps(text, level, keep, seed)
    yield {"text": rewritten, "level": level, "note": note, "seed": seed, **MACHINE_WRITTEN}


def _encode(model: MacLaSa, texts: Any) -> Iterator[Update]:
    checked = options.texts(texts)
    if len(checked) > limits.MAX_ENCODED:
        raise InputError(f"There are {len(checked):,} texts; the limit is {limits.MAX_ENCODED}.")
    latents: list[list[float]] = []
    for start in range(0, len(checked), _ENCODED_AT_ONCE):
        latents += model.encode(checked[start : start + _ENCODED_AT_ONCE]).tolist()
        yield len(latents), len(checked)
    yield {"latents": latents}
