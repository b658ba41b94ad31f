"""The tab with the map, and the things that can be drawn on it."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby

import gradio as gr

from maclasa import options
from maclasa.model import MacLaSa
from maclasa.types import Point, Trace
from maclasa.ui import controls
from maclasa.ui.assets import PLOTLY_HEAD, display_name, map_data
from maclasa.ui.controls import Value

MAX_CHARACTERS = 500
_SAMPLER_NAMES = {"ode": "ODE", "langevin": "Langevin", "random": "Random"}


def build(model: MacLaSa) -> None:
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
                        tool(model, readings)
            readings.render()

    def decode(event: gr.EventData) -> Value:
        point = model.atlas.decode_at(getattr(event, "x", None), getattr(event, "y", None))
        return {"tracks": [_track("Written at that spot", [point])], "clicked": True}

    controls.connect([drawing.click], decode, [], readings)
    readings.change(None, readings, drawing, js="value => [value]")


def _place(model: MacLaSa, readings: gr.HTML) -> None:
    def place(text: str) -> Value:
        (point,) = model.atlas.place([_sentence(text)])
        neighbours = _track("Its nearest neighbours", model.atlas.neighbours(text), "dots")
        return {"tracks": [_track("Your sentence", [point]), neighbours]}

    text = gr.Textbox(label="Sentence", info="See where it lands, and its neighbours.", max_lines=4)
    button = gr.Button("Place it", variant="primary")
    examples = controls.example_buttons(
        {"Sport": ["Our team won the cup in extra time!"], "Markets": ["Oil prices hurt airlines."]}
    )
    controls.connect([button.click, text.submit], place, [text], readings, examples)


def _sample(model: MacLaSa, readings: gr.HTML) -> None:
    def sample(seed: str, *labels: str) -> Value:
        attributes, number = controls.chosen_attributes(model, labels), controls.read_seed(seed)
        traces = model.atlas.trace(attributes, number)
        return {"tracks": [_trace(trace, attributes) for trace in traces], "seed": number}

    gr.Markdown("Watch three samplers seek your attributes from one distant start.")
    dropdowns = controls.aspect_dropdowns(model, sentiment="positive", topic="sports")
    button = gr.Button("Watch sampling", variant="primary")
    examples = controls.example_buttons(
        {
            "Good sport": [
                "",
                *controls.example_labels(model, sentiment="positive", topic="sports"),
            ],
            "Bad business": [
                "",
                *controls.example_labels(model, sentiment="negative", topic="business"),
            ],
        }
    )
    with gr.Accordion("Expert settings", open=False):
        seed = controls.seed_box()
    controls.connect([button.click, seed.submit], sample, [seed, *dropdowns], readings, examples)


def _blend(model: MacLaSa, readings: gr.HTML) -> None:
    def blend(first: str, second: str) -> Value:
        steps = model.atlas.interpolate(_sentence(first), _sentence(second))
        return {"tracks": [_track("From one to the other", steps, "line")]}

    first = gr.Textbox(label="From", info="Walk from one sentence to another.", max_lines=4)
    second = gr.Textbox(label="To", max_lines=4)
    button = gr.Button("Blend them", variant="primary")
    examples = controls.example_buttons(
        {"Defeat to discovery": ["We lost the final badly.", "The new telescope is a triumph."]}
    )
    triggers = [button.click, first.submit, second.submit]
    controls.connect(triggers, blend, [first, second], readings, examples)


def _ladder(model: MacLaSa, readings: gr.HTML) -> None:
    def climb(text: str) -> Value:
        ladder = model.ladder(_sentence(text), seed=0)
        if ladder.note:
            return {"error": ladder.note}
        levels = [next(same) for _, same in groupby(ladder.levels, key=lambda level: level.text)]
        track = _track("The ladder, by level", model.atlas.track(lv.text for lv in levels), "line")
        return {"tracks": [track | {"numbers": [level.level for level in levels]}]}

    text = gr.Textbox(label="Text", info="See its 20 levels as a track.", max_lines=4)
    button = gr.Button("Draw the ladder", variant="primary")
    examples = controls.example_buttons({"A match": ["The team played well on Saturday."]})
    controls.connect([button.click, text.submit], climb, [text], readings, examples)


def _sentence(text: object) -> str:
    return options.passage(text, MAX_CHARACTERS)


def _track(name: str, points: Sequence[Point], style: str = "star") -> Value:
    return {"name": name, "style": style, "points": [asdict(point) for point in points]}


def _trace(trace: Trace, attributes: dict[str, str]) -> Value:
    curves = [
        {"name": display_name(attributes[aspect]), "values": values}
        for aspect, values in trace.probabilities.items()
    ]
    style = "star" if trace.sampler == "random" else "line"
    track = _track(_SAMPLER_NAMES[trace.sampler], trace.stops, style)
    return track | {"path": trace.path, "curves": curves}
