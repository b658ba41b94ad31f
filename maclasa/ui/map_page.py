"""A map as one HTML file that needs no server and no network."""

import html
import json
from string import Template

from maclasa.types import Map
from maclasa.ui.assets import PLOTLY_SCRIPT, map_data, read_static


def map_page(drawn: Map, title: str) -> str:
    # Without "<", no text can close the script that holds it.
    data = json.dumps(map_data(drawn)).replace("<", "\\u003c")
    return Template(read_static("map_page.html")).substitute(
        title=html.escape(title),
        count=f"{len(drawn.texts):,}",
        style=read_static("plot.css"),
        plotly=PLOTLY_SCRIPT.read_text(encoding="utf-8"),
        script=f"const data = {data};\n{read_static('dom.js')}\n{read_static('plot.js')}",
    )
