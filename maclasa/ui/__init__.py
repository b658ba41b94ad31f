"""The Gradio app and the exported map. Nothing outside this package imports Gradio."""
