"""The page around the tabs, and the server's settings."""

import gradio as gr

from maclasa.errors import MacLaSaError, one_line
from maclasa.model import MacLaSa
from maclasa.ui import write_tab
from maclasa.ui.static import read_static

_QUEUE_SIZE = 32


def build(model: MacLaSa) -> gr.Blocks:
    with gr.Blocks(title="MacLaSa", analytics_enabled=False) as app:
        gr.Markdown("# MacLaSa\nSteer text through a latent space.")
        with gr.Tab("Write"):
            write_tab.build(model)
    return app.queue(max_size=_QUEUE_SIZE)


def launch(model: MacLaSa, host: str | None, port: int | None) -> gr.Blocks:
    """Start serving in the background."""
    app = build(model)
    try:
        app.launch(
            server_name=host,
            server_port=port,
            prevent_thread_lock=True,
            theme=gr.themes.Default(primary_hue="indigo", neutral_hue="slate"),
            css=read_static("page.css"),
            footer_links=["gradio", "settings"],
            run_history=False,
            max_file_size="1mb",
            ssr_mode=False,
        )
    except (OSError, OverflowError) as error:
        raise MacLaSaError(f"Cannot start the server: {one_line(error)}") from error
    return app
