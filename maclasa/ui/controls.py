"""What every tab is built from."""

import json
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import gradio as gr

from maclasa import options
from maclasa.model import MacLaSa
from maclasa.ui import limits
from maclasa.ui.assets import display_name, read_static
from maclasa.ui.service import Action, Service, Value

ANY = ""  # No label is empty.
QUEUED: dict[str, Any] = {"concurrency_id": "model", "concurrency_limit": limits.RUNNING}
HIDDEN: dict[str, Any] = QUEUED | {"api_visibility": "private"}
Examples = Sequence[tuple[gr.Button, Sequence[Any]]]
_SEEDS_DRAWN = 100_000  # Short enough to read and retype.


@dataclass(frozen=True)
class Page:
    """What the tabs share."""

    service: Service
    app: gr.Blocks
    taught: gr.JSON  # The visitor's aspects. It lives in their browser.
    lessons: gr.HTML  # The Teach tab's panel, whose value also has the map's new colours.
    own_dropdowns: list[list[gr.Dropdown]] = field(default_factory=list)

    @property
    def model(self) -> MacLaSa:
        return self.service.model

    def values(
        self, action: Action, taught: object, args: Sequence[Any], progress: Callable[..., object]
    ) -> Iterator[Value]:
        for update in self.service.run(action, taught, *args):
            if isinstance(update, dict):
                yield update
            elif update[1] > 1:
                progress(update, unit="done")

    def connect(
        self,
        triggers: Sequence[Any],
        action: Action,
        inputs: Sequence[Any],
        output: gr.HTML,
        examples: Examples = (),
        steered: bool = False,
    ) -> None:
        """Run `action` on each trigger. An example's button first fills in the inputs.

        Only a `steered` action gets a model with the visitor's aspects.
        """

        def run(progress: gr.Progress = gr.Progress(), *args: Any) -> Iterator[Value]:  # noqa: B008
            taught, given = (args[0], args[1:]) if steered else (None, args)
            yield from self.values(action, taught, given, progress)

        sent = [self.taught, *inputs] if steered else list(inputs)
        listen(triggers, run, sent, [output], inputs, examples)

    def aspect_dropdowns(
        self, extra: Mapping[str, Sequence[tuple[str, str]]] | None = None, **wanted: str
    ) -> list[gr.Dropdown]:
        """One for each of the model's aspects, then hidden ones for the visitor's own."""
        with gr.Row():
            fixed = [
                gr.Dropdown(
                    [*choices(labels), *(extra or {}).get(aspect, ())],
                    value=start,
                    label=aspect.capitalize(),
                    filterable=False,
                    min_width=160,
                )
                for (aspect, labels), start in zip(
                    self.model.aspects.items(), self.example_labels(**wanted), strict=False
                )
            ]
            own = [
                gr.Dropdown(
                    choices([]), value=ANY, visible=False, allow_custom_value=True, min_width=160
                )
                for _ in range(limits.MAX_TAUGHT)
            ]
        self.own_dropdowns.append(own)
        return fixed + own

    def example_labels(self, **wanted: str) -> list[str]:
        """Values for the dropdowns. A label that this checkpoint lacks is left open."""
        aspects = self.model.aspects.items()
        fixed = [wanted[a] if wanted.get(a) in labels else ANY for a, labels in aspects]
        return fixed + [ANY] * limits.MAX_TAUGHT


def choices(labels: Sequence[str]) -> list[tuple[str, str]]:
    return [("any", ANY), *((display_name(label), label) for label in labels)]


def chosen_attributes(model: MacLaSa, labels: Sequence[str]) -> dict[str, str]:
    return {a: label for a, label in zip(model.aspects, labels, strict=False) if label}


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


def example_buttons(cases: Mapping[str, Sequence[Any]]) -> Examples:
    with gr.Row(elem_classes="examples"):
        return [(gr.Button(name, size="sm", min_width=0), values) for name, values in cases.items()]


def listen(
    triggers: Sequence[Any],
    run: Callable[..., Any],
    sent: Sequence[Any],
    outputs: Sequence[Any],
    fields: Sequence[Any] = (),
    examples: Examples = (),
) -> None:
    """An example's button first fills in `fields`. The first output shows progress."""
    settings = HIDDEN | {"show_progress_on": outputs[0]}
    gr.on(list(triggers), run, list(sent), list(outputs), **settings)
    for button, values in examples:
        filled = button.click(None, None, list(fields), js=f"() => {json.dumps(list(values))}")
        filled.then(run, list(sent), list(outputs), **settings)


def seed_box() -> gr.Textbox:
    return gr.Textbox(label="Seed", placeholder="random", max_lines=1, min_width=120)


def read_seed(given: object) -> int:
    """A number, as typed or sent. Nothing draws one."""
    typed = given.strip() if isinstance(given, str) else None
    if given is None or typed == "":
        return secrets.randbelow(_SEEDS_DRAWN)
    is_number = typed and typed.isdecimal() and len(typed) <= len(str(options.MAX_SEED))
    return options.seed(int(str(typed)) if is_number else given)
