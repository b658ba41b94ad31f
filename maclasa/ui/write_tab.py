"""The tab that writes new text with chosen attributes."""

from collections.abc import Iterator, Mapping

import gradio as gr

from maclasa import options
from maclasa.model import MacLaSa
from maclasa.options import LEVELS, SENTIMENT, nearest_level
from maclasa.types import Sample
from maclasa.ui import controls
from maclasa.ui.assets import display_name
from maclasa.ui.controls import Page
from maclasa.ui.limits import MAX_COUNT
from maclasa.ui.service import Update, Value

_BY_LEVEL = " by level"  # No label starts with a space.
_COUNT, _LEVEL = 4, 17


def build(page: Page) -> None:
    model = page.model
    gr.Markdown("Choose what the text should be like, and the model writes it.")
    sliding = model.has_slider and SENTIMENT in model.aspects
    with gr.Row():
        with gr.Column(scale=2, min_width=300):
            extra = {SENTIMENT: [("by level", _BY_LEVEL)]} if sliding else {}
            dropdowns = page.aspect_dropdowns(extra)
            level = gr.Slider(
                1, LEVELS, _LEVEL, step=1, precision=0, label="Or set a level", visible=sliding,
                info="1 is scathing, 20 is glowing.",
            )  # fmt: skip
            prompt = gr.Textbox(label="Opening words", placeholder="optional", max_lines=4)
            button = gr.Button("Write", variant="primary")
            examples = controls.example_buttons(_examples(page))
            with gr.Accordion("Expert settings", open=False):
                with gr.Row():
                    count = gr.Number(_COUNT, label=f"Count (up to {MAX_COUNT})", min_width=120)
                    seed = controls.seed_box()
                sampler = gr.Radio(list(options.SAMPLERS), value="ode", label="Sampler")
        with gr.Column(scale=3, min_width=300):
            results = controls.panel("results", "write.js", min_height=200)

    inputs = [prompt, level, count, seed, sampler, *dropdowns]
    triggers = [button.click, prompt.submit, seed.submit]
    page.connect(triggers, write, inputs, results, examples, steered=True)
    if sliding:
        sentiment = dropdowns[list(model.aspects).index(SENTIMENT)]
        gr.on([level.input, level.release], None, None, sentiment, js=f"() => '{_BY_LEVEL}'")


def write(
    model: MacLaSa, prompt: str, level: int, count: int, seed: str, sampler: str, *labels: str
) -> Iterator[Update]:
    attributes = controls.chosen_attributes(model, labels)
    by_level = attributes.get(SENTIMENT) == _BY_LEVEL
    if by_level:
        del attributes[SENTIMENT]
    number, count = controls.read_seed(seed), options.count(count, MAX_COUNT)
    wanted = options.level(level) if by_level else None
    cards: list[Value] = []
    for samples in model.stream(attributes, prompt, count, number, sampler, level=wanted):
        cards = cards + [_card(sample, attributes, by_level) for sample in samples]
        yield {"seed": number, "samples": cards} if samples else (len(cards), count)


def _examples(page: Page) -> dict[str, list[object]]:
    cases = {
        "Bad day in sport": ("The weekend", {"sentiment": "negative", "topic": "sports"}),
        "Good science news": ("", {"sentiment": "positive", "topic": "scitech"}),
        "Angry chat about business": (
            "",
            {"topic": "business", "formality": "informal", "emotion": "anger"},
        ),
    }
    return {
        name: [prompt, _LEVEL, _COUNT, "", "ode", *page.example_labels(**wanted)]
        for name, (prompt, wanted) in cases.items()
    }


def _card(sample: Sample, attributes: Mapping[str, str], by_level: bool) -> Value:
    """The requested labels' probabilities, or with no request the likeliest labels'."""
    asked = {*attributes, SENTIMENT} if by_level else set(attributes)
    meters = []
    for aspect, shares in sample.scores.items():
        if asked and aspect not in asked:
            continue
        label = attributes.get(aspect) or max(shares, key=shares.__getitem__)
        meter = {"label": f"{display_name(label)} {shares[label]:.0%}", "share": shares[label]}
        if by_level and aspect == SENTIMENT and sample.level is not None:
            level = nearest_level(sample.level)
            meter = {"label": f"reads as level {level}", "share": level / LEVELS}
        meters.append(meter)
    return {"text": sample.text, "matches": sample.matches, "meters": meters}
