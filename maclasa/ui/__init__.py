"""The Gradio app. Nothing outside this package imports Gradio."""
