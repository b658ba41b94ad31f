"""The page around the tabs, and the server's settings."""

import gradio as gr

from maclasa.errors import MacLaSaError, one_line
from maclasa.model import MacLaSa
from maclasa.options import SENTIMENT
from maclasa.ui import api, axis_tab, limits, map_tab, rewrite_tab, teach_tab, write_tab
from maclasa.ui.assets import PLOTLY_SCRIPT, read_static
from maclasa.ui.controls import Page
from maclasa.ui.service import Service

_STYLE_SHEETS = ("page.css", "ladder.css", "plot.css", "map.css", "about.css")
_UPLOAD_SECONDS = 30  # The page sends no files, but Gradio's upload route always exists.


def build(model: MacLaSa) -> gr.Blocks:
    """Tabs that need a part which the checkpoint lacks are left out."""
    service = Service(model)
    gr.set_static_paths([PLOTLY_SCRIPT])
    deleting = _UPLOAD_SECONDS, _UPLOAD_SECONDS
    with gr.Blocks(title="MacLaSa", analytics_enabled=False, delete_cache=deleting) as app:
        page = Page(service, app, gr.JSON({}, visible=False), teach_tab.panel())
        gr.HTML(
            "<h1>MacLaSa</h1><p>Steer text through a latent space</p>", elem_classes="flush title"
        )
        if model.has_slider:
            with gr.Tab("Rewrite"):
                rewrite_tab.build(page)
        with gr.Tab("Write"):
            write_tab.build(page)
        if model.has_atlas:
            with gr.Tab("Map"):
                map_tab.build(page)
        with gr.Tab("Teach"):  # After the tabs whose dropdowns it fills.
            teach_tab.build(page)
        if model.has_atlas and model.has_slider and SENTIMENT in model.aspects:
            with gr.Tab("Axis"):
                axis_tab.build(model)
        with gr.Tab("About"):
            gr.HTML(read_static("about.html"), elem_classes="flush")
        api.build(service)
    service.warm_up()
    return app.queue(max_size=limits.WAITING, api_open=False)


def launch(model: MacLaSa, host: str | None, port: int | None) -> gr.Blocks:
    """Start serving in the background."""
    app = build(model)
    font = [gr.themes.LocalFont("IBM Plex Sans", weights=(400, 700)), gr.themes.Font("sans-serif")]
    theme = gr.themes.Default(primary_hue="indigo", neutral_hue="slate", font=font).set(
        button_primary_background_fill="*primary_600",
        button_primary_background_fill_hover="*primary_700",
        block_info_text_color="*neutral_600",
        body_text_color_subdued="*neutral_600",
    )
    try:
        app.launch(
            server_name=host,
            server_port=port,
            prevent_thread_lock=True,
            theme=theme,
            css="\n".join(map(read_static, _STYLE_SHEETS)),
            footer_links=["api", "gradio", "settings"],
            run_history=False,
            max_file_size=limits.MAX_FILE_BYTES,
            state_session_capacity=limits.SESSIONS,
            ssr_mode=False,
        )
    except (OSError, OverflowError) as error:
        raise MacLaSaError(f"Cannot start the server: {one_line(error)}") from error
    return app
