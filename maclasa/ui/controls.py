"""What every tab is built from."""

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from typing import Any

import gradio as gr

from maclasa import options
from maclasa.errors import MacLaSaError
from maclasa.model import MacLaSa
from maclasa.ui.assets import display_name, read_static

ANY = "any"
Value = dict[str, Any]
Examples = Sequence[tuple[gr.Button, Sequence[Any]]]
_SEEDS_DRAWN = 100_000  # Short enough to read and retype.
_USES_MODEL: dict[str, Any] = {"concurrency_id": "model", "api_visibility": "private"}


def panel(name: str, *scripts: str, data: object = None, **settings: Any) -> gr.HTML:
    """A part of the page that scripts draw from its value.

    Values go in by textContent, never through a template, so a visitor's text stays text.
    """
    code = [f"const data = {json.dumps(data)};", *map(read_static, ("dom.js", *scripts))]
    return gr.HTML(
        html_template=f'<div class="panel {name}"></div>',
        js_on_load="\n".join(code),
        elem_classes="flush",
        **settings,
    )


def refusing(action: Callable[..., Value]) -> Callable[..., Value]:
    """Turn a refusal into a value that a panel shows."""

    @wraps(action)
    def guarded(*args: Any, **kwargs: Any) -> Value:
        try:
            return action(*args, **kwargs)
        except MacLaSaError as error:
            return {"error": str(error)}

    return guarded


def connect(
    triggers: Sequence[Any],
    action: Callable[..., Value],
    inputs: Sequence[Any],
    output: gr.HTML,
    examples: Examples = (),
) -> None:
    """Run `action` on each trigger. An example's button first fills in the inputs."""
    guarded = refusing(action)
    gr.on(list(triggers), guarded, list(inputs), output, **_USES_MODEL)
    for button, values in examples:
        run = partial(lambda given: [*given, guarded(*given)], values)
        button.click(run, None, [*inputs, output], show_progress_on=output, **_USES_MODEL)


def example_buttons(cases: Mapping[str, Sequence[Any]]) -> Examples:
    with gr.Row(elem_classes="examples"):
        return [(gr.Button(name, size="sm", min_width=0), values) for name, values in cases.items()]


def aspect_dropdowns(
    model: MacLaSa, extra: Mapping[str, Sequence[tuple[str, str]]] | None = None, **wanted: str
) -> list[gr.Dropdown]:
    starts = dict(zip(model.aspects, example_labels(model, **wanted), strict=True))
    with gr.Row():
        return [
            gr.Dropdown(
                [*((display_name(c), c) for c in [ANY, *labels]), *(extra or {}).get(aspect, ())],
                value=starts[aspect],
                label=aspect.capitalize(),
                filterable=False,
                min_width=120,
            )
            for aspect, labels in model.aspects.items()
        ]


def chosen_attributes(model: MacLaSa, labels: Sequence[str]) -> dict[str, str]:
    return {a: label for a, label in zip(model.aspects, labels, strict=True) if label != ANY}


def example_labels(model: MacLaSa, **wanted: str) -> list[str]:
    """Values for the dropdowns. A label that this checkpoint lacks is left open."""
    return [wanted[a] if wanted.get(a) in labels else ANY for a, labels in model.aspects.items()]


def seed_box() -> gr.Textbox:
    return gr.Textbox(label="Seed", placeholder="random", max_lines=1, min_width=120)


def read_seed(typed: object) -> int:
    typed = str(typed or "").strip()
    if not typed:
        return secrets.randbelow(_SEEDS_DRAWN)
    is_number = typed.isdecimal() and len(typed) <= len(str(options.MAX_SEED))
    return options.seed(int(typed) if is_number else typed)
