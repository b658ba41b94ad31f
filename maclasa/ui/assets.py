"""Style sheets, scripts and names, shared by the app and the exported map. Free of Gradio."""

from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from maclasa.types import Map

PLOTLY_SCRIPT = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
PLOTLY_HEAD = f'<script src="gradio_api/file={quote(PLOTLY_SCRIPT.as_posix())}"></script>'
_DISPLAY_NAMES = {"scitech": "science & tech"}


def read_static(name: str) -> str:
    return (files("maclasa.ui") / "static" / name).read_text(encoding="utf-8")


def display_name(label: str) -> str:
    return _DISPLAY_NAMES.get(label, label)


def map_data(drawn: Map) -> dict[str, Any]:
    """A map as plot.js takes it."""
    labels = {
        aspect: [label and display_name(label) for label in column]
        for aspect, column in drawn.labels.items()
    }
    return asdict(drawn) | {"labels": labels}
