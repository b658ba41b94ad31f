"""The Gradio app; the same as `maclasa serve`."""

import sys

from maclasa.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["serve", *sys.argv[1:]]))
