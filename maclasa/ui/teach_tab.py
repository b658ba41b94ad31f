"""The tab in which a visitor teaches aspects. Files are read and saved by the browser."""

import base64
import tempfile
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import gradio as gr

from maclasa import options
from maclasa.errors import DataError, InputError
from maclasa.model import MacLaSa
from maclasa.teaching.files import aspect_file, read_aspect
from maclasa.types import Teaching
from maclasa.ui import controls, limits
from maclasa.ui.assets import map_data
from maclasa.ui.controls import Page
from maclasa.ui.service import Action, Update, Value, with_taught

_LABEL_BOXES = 4
_SHOWN_LABELS = 4
_EXAMPLE = {
    "cooking": """Simmer the sauce until it thickens.
The bread came out of the oven burnt.
I add garlic and lemon to almost every dish.
This curry needs more salt.
Her apple pie has a perfect, flaky crust.
We grilled fish and vegetables for dinner.
The recipe calls for three eggs and some butter.
My rice always turns out sticky.""",
    "travel": """Our flight to Lisbon was delayed for hours.
The hotel had a lovely view of the harbour.
Pack light when you go backpacking.
We took the night train across the Alps.
I lost my passport at the airport.
The island is crowded with tourists in summer.
Their road trip followed the coast for a week.
A local guide showed us around the old town.""",
}


def build(page: Page) -> None:
    gr.Markdown("Teach an aspect of your own from about 8 examples a label. Only you get it.")
    with gr.Row():
        with gr.Column(scale=3, min_width=300):
            name = gr.Textbox(label="Aspect's name", placeholder="such as subject", max_lines=1)
            with gr.Row():
                boxes = [*_label_boxes(1), *_label_boxes(2)]
            with gr.Accordion("More labels", open=False), gr.Row():
                boxes += [box for n in range(3, _LABEL_BOXES + 1) for box in _label_boxes(n)]
            button = gr.Button("Teach", variant="primary")
            filled = ["subject", *(part for pair in _EXAMPLE.items() for part in pair)]
            filled += [""] * (1 + len(boxes) - len(filled))
            examples = controls.example_buttons({"Cooking or travel": filled})
        with gr.Column(scale=2, min_width=300):
            page.lessons.render()

    outputs = [page.lessons, page.taught, *(d for own in page.own_dropdowns for d in own)]

    def respond(action: Action, taught: object, *args: object) -> list[Any]:
        value = page.service.result(action, None, taught, *args)
        if "error" in value:
            return [value, *[gr.skip()] * (len(outputs) - 1)]
        taught = value.pop("taught")
        return [value, taught, *(u for _ in page.own_dropdowns for u in _dropdown_updates(taught))]

    def typed(taught: object, *fields: str) -> list[Any]:
        return respond(teach_typed, taught, *fields)

    def uploaded(taught: object, name: str, event: gr.EventData) -> list[Any]:
        file = getattr(event, "file", None), getattr(event, "content", None)
        return respond(teach_uploaded, taught, name, *file)

    def forgotten(taught: object, event: gr.EventData) -> list[Any]:
        return respond(forget, taught, getattr(event, "name", None))

    fields = [name, *boxes]
    controls.listen([button.click], typed, [page.taught, *fields], outputs, fields, examples)
    controls.listen([page.lessons.upload], uploaded, [page.taught, name], outputs)
    controls.listen([page.lessons.delete], forgotten, [page.taught], outputs)


def panel() -> gr.HTML:
    data = {"limit": limits.MAX_FILE_BYTES}
    return controls.panel("lessons", "teach.js", data=data, min_height=200, render=False)


def teach_typed(model: MacLaSa, taught: Any, name: str, *fields: str) -> Iterator[Update]:
    examples: dict[str, list[str]] = {}
    for label, lines in zip(fields[::2], fields[1::2], strict=True):
        texts = [line for line in (lines or "").splitlines() if line.strip()]
        if label or texts:
            examples.setdefault(options.label(label or "", "A label"), []).extend(texts)
    yield from _teach(model, taught, name, examples)


def teach_uploaded(
    model: MacLaSa, taught: Any, name: str, file: Any, content: Any
) -> Iterator[Update]:
    """`content` is in base64. A label column with a name of its own names the aspect."""
    shown = options.text(file, "The file's name", 255)
    encoded = options.text(content, "The file", 2 * limits.MAX_FILE_BYTES)
    try:
        data = base64.b64decode(encoded, validate=True)
    except ValueError as error:
        raise InputError("The file did not arrive whole.") from error
    if len(data) > limits.MAX_FILE_BYTES:
        raise InputError(
            f"The file has {len(data):,} bytes; the limit is {limits.MAX_FILE_BYTES:,}."
        )
    kind = Path(shown).suffix.lower()
    if kind not in (".csv", ".tsv", ".jsonl"):
        raise InputError(f"Cannot read {shown}: its name must end in .csv, .tsv or .jsonl.")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / f"upload{kind}").write_bytes(data)
        try:
            column, examples = read_aspect(path, name)
        except DataError as error:
            raise DataError(str(error).replace(str(path), shown)) from None
    unfit = column == "label" or column in map(str.lower, model.aspects)
    yield from _teach(model, taught, name if name and unfit else column, examples)


def forget(model: MacLaSa, taught: Any, name: object) -> Iterator[Update]:
    yield _summary(*with_taught(model, {n: e for n, e in dict(taught or {}).items() if n != name}))


def _teach(
    model: MacLaSa, taught: Any, name: str, examples: Mapping[str, list[str]]
) -> Iterator[Update]:
    """Teaching a name again replaces the visitor's own aspect of that name."""
    name = options.new_aspect(name or "", model.aspects)
    others = {n: e for n, e in dict(taught or {}).items() if n.lower() != name.lower()}
    own, reports = with_taught(model, others | {name: examples})
    samples = []
    for label in own.aspects[name][:_SHOWN_LABELS]:
        samples.append({"label": label, "text": own.generate({name: label}, seed=0)[0].text})
        yield len(samples), _SHOWN_LABELS
    yield _summary(own, reports) | {"samples": samples}


def _summary(model: MacLaSa, reports: list[Teaching]) -> Value:
    examples = model.taught
    taught = {report.name: examples[report.name] for report in reports}
    colours = map_data(model.atlas.map())["labels"] if model.has_atlas else {}
    aspects = [
        {
            "name": report.name,
            "report": str(report),
            "separates": report.separates,
            "file": aspect_file(report.name, taught[report.name]).decode(),
            "colours": colours.get(report.name),
        }
        for report in reports
    ]
    return {"taught": taught, "aspects": aspects}


def _label_boxes(number: int) -> list[gr.Textbox]:
    with gr.Column(min_width=220), gr.Group():
        return [
            gr.Textbox(label=f"Label {number}", max_lines=1),
            gr.Textbox(label=f"Examples {number}", placeholder="one a line", lines=8, max_lines=12),
        ]


def _dropdown_updates(taught: Any) -> list[Any]:
    return [
        gr.update(
            label=name and name.capitalize(),
            choices=controls.choices(list(taught.get(name, ()))),
            value=controls.ANY,
            visible=name is not None,
        )
        for _, name in zip_longest(range(limits.MAX_TAUGHT), taught)
    ]
