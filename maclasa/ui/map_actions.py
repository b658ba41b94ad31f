"""What the map's tools compute: tracks to draw, with their texts."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby

from maclasa import options
from maclasa.model import MacLaSa
from maclasa.types import Point, Trace
from maclasa.ui import controls
from maclasa.ui.assets import display_name
from maclasa.ui.limits import MAX_SENTENCE_CHARACTERS
from maclasa.ui.service import Update, Value

_SAMPLER_NAMES = {"ode": "ODE", "langevin": "Langevin", "random": "Random"}


def decode(model: MacLaSa, x: object, y: object) -> Iterator[Update]:
    point = model.atlas.decode_at(x, y)
    yield {"tracks": [_track("Written at that spot", [point])], "clicked": True}


def place(model: MacLaSa, text: str) -> Iterator[Update]:
    (point,) = model.atlas.place([_sentence(text)])
    neighbours = _track("Its nearest neighbours", model.atlas.neighbours(text), "dots")
    yield {"tracks": [_track("Your sentence", [point]), neighbours]}


def sample(model: MacLaSa, seed: str, *labels: str) -> Iterator[Update]:
    attributes, number = controls.chosen_attributes(model, labels), controls.read_seed(seed)
    traces = model.atlas.trace(attributes, number)
    yield {"tracks": [_trace(trace, attributes) for trace in traces], "seed": number}


def blend(model: MacLaSa, first: str, second: str) -> Iterator[Update]:
    steps = model.atlas.interpolate(_sentence(first), _sentence(second))
    yield {"tracks": [_track("From one to the other", steps, "line")]}


def climb(model: MacLaSa, text: str) -> Iterator[Update]:
    ladder = yield from model.ladder_steps(_sentence(text), seed=0)
    if ladder.note:
        yield {"error": ladder.note}
        return
    levels = [next(same) for _, same in groupby(ladder.levels, key=lambda level: level.text)]
    track = _track("The ladder, by level", model.atlas.track(lv.text for lv in levels), "line")
    yield {"tracks": [track | {"numbers": [level.level for level in levels]}]}


def _sentence(text: object) -> str:
    return options.passage(text, MAX_SENTENCE_CHARACTERS)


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
