"""The tab with the map, and the things that can be drawn on it."""

import gradio as gr

from maclasa.ui import controls
from maclasa.ui.assets import PLOTLY_HEAD, map_data
from maclasa.ui.controls import Page
from maclasa.ui.map_actions import blend, climb, decode, place, sample
from maclasa.ui.service import Value


def build(page: Page) -> None:
    model = page.model
    gr.Markdown("Each dot is a text that the model wrote. Click anywhere to write from that spot.")
    # Each tool connects itself to the readings, which stand below them all.
    readings = controls.panel("readings", "chart.js", "tracks.js", "readings.js", render=False)
    with gr.Row():
        with gr.Column(scale=4, min_width=300):
            data, scripts = map_data(model.atlas.map()), ("plot.js", "tracks.js", "map.js")
            drawing = controls.panel("map", *scripts, data=data, head=PLOTLY_HEAD, min_height=400)
        with gr.Column(scale=3, min_width=300):
            with gr.Tabs():
                tools = {"Place": _place, "Sample": _sample, "Blend": _blend}
                for name, tool in (
                    tools | ({"Ladder": _ladder} if model.has_slider else {})
                ).items():
                    with gr.Tab(name):
                        tool(page, readings)
            readings.render()

    def clicked(event: gr.EventData) -> Value:
        return page.service.result(
            decode, None, getattr(event, "x", None), getattr(event, "y", None)
        )

    controls.listen([drawing.click], clicked, [], [readings])
    merge = "(readings, lessons) => [{...readings, aspects: lessons?.aspects}]"
    gr.on([readings.change, page.lessons.change], None, [readings, page.lessons], drawing, js=merge)


def _place(page: Page, readings: gr.HTML) -> None:
    text = gr.Textbox(label="Sentence", info="See where it lands, and its neighbours.", max_lines=4)
    button = gr.Button("Place it", variant="primary")
    examples = controls.example_buttons(
        {"Sport": ["Our team won the cup in extra time!"], "Markets": ["Oil prices hurt airlines."]}
    )
    page.connect([button.click, text.submit], place, [text], readings, examples)


def _sample(page: Page, readings: gr.HTML) -> None:
    gr.Markdown("Watch three samplers seek your attributes from one distant start.")
    dropdowns = page.aspect_dropdowns(sentiment="positive", topic="sports")
    button = gr.Button("Watch sampling", variant="primary")
    examples = controls.example_buttons(
        {
            "Good sport": [
                "",
                *page.example_labels(sentiment="positive", topic="sports"),
            ],
            "Bad business": [
                "",
                *page.example_labels(sentiment="negative", topic="business"),
            ],
        }
    )
    with gr.Accordion("Expert settings", open=False):
        seed = controls.seed_box()
    page.connect(
        [button.click, seed.submit], sample, [seed, *dropdowns], readings, examples, steered=True
    )


def _blend(page: Page, readings: gr.HTML) -> None:
    first = gr.Textbox(label="From", info="Walk from one sentence to another.", max_lines=4)
    second = gr.Textbox(label="To", max_lines=4)
    button = gr.Button("Blend them", variant="primary")
    examples = controls.example_buttons(
        {"Defeat to discovery": ["We lost the final badly.", "The new telescope is a triumph."]}
    )
    triggers = [button.click, first.submit, second.submit]
    page.connect(triggers, blend, [first, second], readings, examples)


def _ladder(page: Page, readings: gr.HTML) -> None:
    text = gr.Textbox(label="Text", info="See its 20 levels as a track.", max_lines=4)
    button = gr.Button("Draw the ladder", variant="primary")
    examples = controls.example_buttons({"A match": ["The team played well on Saturday."]})
    page.connect([button.click, text.submit], climb, [text], readings, examples)
