"""The tab that shows what DE-VAE's flow does to sentiment."""

from dataclasses import asdict

import gradio as gr

from maclasa.model import MacLaSa
from maclasa.ui import controls
from maclasa.ui.assets import PLOTLY_HEAD


def build(model: MacLaSa) -> None:
    gr.Markdown("Sentiment is spread over many dimensions. The flow gathers it on one: the slider.")
    before, after = model.atlas.axis_views()
    data = {"views": [asdict(before), asdict(after)]}
    controls.panel("axis", "plot.js", "axis.js", data=data, head=PLOTLY_HEAD, min_height=400)
