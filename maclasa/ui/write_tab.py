"""The tab that writes new text with chosen attributes."""

import secrets
from collections.abc import Mapping
from typing import Any

import gradio as gr

from maclasa import options
from maclasa.errors import MacLaSaError
from maclasa.model import MacLaSa
from maclasa.types import Sample
from maclasa.ui.static import read_static

ANY = "any"
MAX_COUNT = 16
_SEEDS_DRAWN = 100_000  # Short enough to read and retype.
_DISPLAY_NAMES = {"scitech": "science & tech"}


def build(model: MacLaSa) -> None:
    gr.Markdown("Choose what the text should be like. Opening words are optional.")
    with gr.Row():
        with gr.Column(scale=2, min_width=300):
            with gr.Row():
                dropdowns = [_dropdown(name, labels) for name, labels in model.aspects.items()]
            prompt = gr.Textbox(label="Opening words", placeholder="The weekend", max_lines=4)
            with gr.Row():
                count = gr.Number(4, label=f"Count (up to {MAX_COUNT})", min_width=120)
                seed = gr.Textbox(label="Seed", placeholder="random", max_lines=1, min_width=120)
            button = gr.Button("Write", variant="primary")
        with gr.Column(scale=3, min_width=300):
            # The value goes in by textContent, never through a template, so it stays text.
            results = gr.HTML(
                html_template='<div class="results" aria-live="polite"></div>',
                js_on_load=read_static("results.js"),
                min_height=200,
                elem_classes="flush",
            )

    def write(prompt: str, count: int, seed: str | None, *labels: str) -> dict[str, Any]:
        chosen = zip(model.aspects, labels, strict=True)
        attributes = {aspect: label for aspect, label in chosen if label != ANY}
        try:
            number = _seed(seed)
            samples = model.generate(attributes, prompt, options.count(count, MAX_COUNT), number)
        except MacLaSaError as error:
            return {"error": str(error)}
        return {"seed": number, "samples": [_card(sample, attributes) for sample in samples]}

    gr.on(
        [button.click, prompt.submit, seed.submit],
        write,
        [prompt, count, seed, *dropdowns],
        results,
        concurrency_id="model",
        api_visibility="private",
    )


def _dropdown(aspect: str, labels: list[str]) -> gr.Dropdown:
    choices = [(_display(label), label) for label in [ANY, *labels]]
    return gr.Dropdown(
        choices, value=ANY, label=aspect.capitalize(), filterable=False, min_width=120
    )


def _seed(typed: str | None) -> int:
    typed = str(typed or "").strip()
    if not typed:
        return secrets.randbelow(_SEEDS_DRAWN)
    is_number = typed.isdecimal() and len(typed) <= len(str(options.MAX_SEED))
    return options.seed(int(typed) if is_number else typed)


def _card(sample: Sample, attributes: Mapping[str, str]) -> dict[str, Any]:
    """For each aspect, the requested label's probability, or else the likeliest label's."""
    meters = []
    for aspect, shares in sample.scores.items():
        label = attributes.get(aspect) or max(shares, key=shares.__getitem__)
        meters.append({"label": _display(label), "probability": shares[label]})
    return {"text": sample.text, "matches": sample.matches, "meters": meters}


def _display(label: str) -> str:
    return _DISPLAY_NAMES.get(label, label)
