"""Photograph the real app. Needs Chromium.

`python scripts/screenshot.py` retakes the README's pictures in assets/. With `--review FOLDER` it
takes every view in both themes, at a laptop's width and a phone's.
"""

import argparse
import shutil
from itertools import product
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from maclasa import MacLaSa
from maclasa.ui.app import launch

ASSETS = Path(__file__).parents[1] / "assets"
# Each view's tabs, the button to press, and what then appears.
VIEWS = {
    "rewrite": (["Rewrite"], None, ".ladder mark"),
    "write": (["Write"], "Bad day in sport", ".sample"),
    "place": (["Map", "Place"], "Markets", "text=Its nearest neighbours"),
    "map": (["Map", "Sample"], "Good sport", ".readings .chart"),
    "blend": (["Map", "Blend"], "Defeat to discovery", "text=From one to the other"),
    "track": (["Map", "Ladder"], "A match", "text=The ladder, by level"),
    "teach": (["Teach"], "Cooking or travel", ".aspect"),
    "axis": (["Axis"], None, ".axis .point"),
    "about": (["About"], None, ".diagram"),
}
README_VIEWS = {"rewrite": 580, "map": 1040}  # With the height to keep.


def photograph(page: Page, view: str, path: Path) -> None:
    tabs, button, sign = VIEWS[view]
    for tab in tabs:
        page.get_by_role("tab", name=tab, exact=True).click()
    if button:
        page.get_by_role("button", name=button).click()
    if view == "rewrite":
        page.get_by_role("slider", name="Sentiment level").fill("18")
    page.locator(sign).first.wait_for()
    page.wait_for_timeout(800)  # The progress overlay fades.
    height = README_VIEWS[view] if path.parent == ASSETS else 10_000
    page.screenshot(
        path=path, full_page=True, clip={"x": 0, "y": 0, "width": 1200, "height": height}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--review", type=Path, metavar="FOLDER")
    parser.add_argument("--checkpoint")
    args = parser.parse_args()
    app = launch(MacLaSa.from_pretrained(args.checkpoint), "127.0.0.1", None)
    settings = product(("light", "dark"), (1200, 390)) if args.review else [("light", 1200)]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for theme, width in settings:
            page = browser.new_page(viewport={"width": width, "height": 720})
            page.on("pageerror", print)
            page.goto(f"{app.local_url}?__theme={theme}")
            page.locator(".ladder .text").wait_for(timeout=180_000)
            for view in VIEWS if args.review else README_VIEWS:
                name = f"{view}-{theme}-{width}.png" if args.review else f"{view}.png"
                photograph(page, view, (args.review or ASSETS) / name)
    app.close()


if __name__ == "__main__":
    main()
