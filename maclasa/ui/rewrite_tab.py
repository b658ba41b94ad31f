"""The tab that moves a visitor's text along the slider."""

from collections.abc import Callable
from itertools import pairwise

import gradio as gr

from maclasa import options
from maclasa.model import MacLaSa
from maclasa.types import Level
from maclasa.ui import controls
from maclasa.ui.controls import Value

MAX_CHARACTERS = 6000
_EXAMPLES = {
    "Hotel": "The room was small and the staff were unhelpful.",
    "Work email": "Hi Maya,\n\nI read your proposal for Q3. The budget section is confusing, "
    "and the 12 slides feel rushed.\n\nBest,\nJon",
    "Plain fact": "The ferry leaves from the old harbour at 7:30.",
    "Product notes": "- The battery is weak.\n- Setup was easy.\n- I like the screen 👍",
}


def build(model: MacLaSa) -> None:
    def climb(
        text: str, keep: str, seed: object, progress: Callable[..., object] | None = None
    ) -> Value:
        number = controls.read_seed(seed)
        kept = options.text(keep or "", "Words to keep", MAX_CHARACTERS).split(",")

        def report(done: int, total: int) -> None:
            if progress is not None:
                progress((done, total), unit="sentences")

        ladder = model.ladder(options.passage(text, MAX_CHARACTERS), kept, number, progress=report)
        levels = [_level(level) for level in ladder.levels]
        return {
            "levels": levels,
            "source": ladder.source_level,
            "note": ladder.note,
            "seed": number,
        }

    def rewrite(text: str, keep: str, seed: str, progress: gr.Progress = gr.Progress()) -> Value:  # noqa: B008
        return climb(text, keep, seed, progress)

    def retake(text: str, keep: str, progress: gr.Progress = gr.Progress()) -> Value:  # noqa: B008
        return climb(text, keep, None, progress)

    opening = next(iter(_EXAMPLES.values()))
    gr.Markdown("Drag the slider from scathing to glowing. Names, numbers and subject stay.")
    with gr.Row():
        with gr.Column(scale=3, min_width=300):
            ready = controls.refusing(climb)(opening, "", "0")
            ladder = controls.panel("ladder", "chart.js", "ladder.js", value=ready, min_height=300)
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
    controls.connect(triggers, rewrite, [text, keep, seed], ladder, examples)
    controls.connect([again.click], retake, [text, keep], ladder)


def _level(level: Level) -> Value:
    """Kept and changed pieces in turn, since JavaScript counts characters differently."""
    cuts = [0, *(place for change in level.changes for place in change), len(level.text)]
    pieces = [level.text[start:end] for start, end in pairwise(cuts)]
    return {"pieces": pieces, "sentiment": level.sentiment, "overlap": level.overlap}
