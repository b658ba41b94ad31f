"""The tab that moves a visitor's text along the slider."""

from collections.abc import Iterator
from itertools import pairwise

import gradio as gr

from maclasa import options
from maclasa.model import MacLaSa
from maclasa.types import Level
from maclasa.ui import controls
from maclasa.ui.controls import Page
from maclasa.ui.limits import MAX_PASSAGE_CHARACTERS
from maclasa.ui.opening import Opening
from maclasa.ui.service import Update, Value

_EXAMPLES = {
    "Hotel": "The room was small and the staff were unhelpful.",
    "Work email": "Hi Maya,\n\nI read your proposal for Q3. The budget section is confusing, "
    "and the 12 slides feel rushed.\n\nBest,\nJon",
    "Plain fact": "The ferry leaves from the old harbour at 7:30.",
    "Product notes": "- The battery is weak.\n- Setup was easy.\n- I like the screen 👍",
}


def build(page: Page) -> None:
    opening = next(iter(_EXAMPLES.values()))
    inputs = page.model.digest, page.model.device, page.model.precision, opening
    first = Opening(inputs, lambda: page.service.result(climb, None, opening, "", 0))
    gr.Markdown("Drag the slider from scathing to glowing. Names, numbers and subject stay.")
    with gr.Row():
        with gr.Column(scale=3, min_width=300):
            ladder = controls.panel(
                "ladder", "chart.js", "ladder.js", value=first.value, min_height=300
            )
        with gr.Column(scale=2, min_width=300):
            text = gr.Textbox(opening, label="Your text", lines=4, max_lines=12)
            keep = gr.Textbox(label="Words to keep", placeholder="separated by commas", max_lines=1)
            with gr.Row():
                button = gr.Button("Rewrite", variant="primary", min_width=120)
                again = gr.Button("Another take", min_width=120)
            examples = controls.example_buttons({n: [t, "", ""] for n, t in _EXAMPLES.items()})
            with gr.Accordion("Expert settings", open=False):
                seed = controls.seed_box()

    triggers = [button.click, text.submit, keep.submit, seed.submit]
    page.connect(triggers, climb, [text, keep, seed], ladder, examples)
    page.connect([again.click], climb, [text, keep], ladder)
    if "levels" not in first.value:
        page.app.load(first.get, None, ladder, api_visibility="private")


def climb(model: MacLaSa, text: str, keep: str, seed: object = None) -> Iterator[Update]:
    number = controls.read_seed(seed)
    kept = options.text(keep or "", "Words to keep", MAX_PASSAGE_CHARACTERS).split(",")
    ladder = yield from model.ladder_steps(
        options.passage(text, MAX_PASSAGE_CHARACTERS), kept, number
    )
    levels = [_level(level) for level in ladder.levels]
    yield {"levels": levels, "source": ladder.source_level, "note": ladder.note, "seed": number}


def _level(level: Level) -> Value:
    """Kept and changed pieces in turn, since JavaScript counts characters differently."""
    cuts = [0, *(place for change in level.changes for place in change), len(level.text)]
    pieces = [level.text[start:end] for start, end in pairwise(cuts)]
    return {"pieces": pieces, "sentiment": level.sentiment, "overlap": level.overlap}
