"""Retake the README's picture of the app: `python scripts/screenshot.py`. Needs Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from maclasa import MacLaSa
from maclasa.ui.app import launch

PICTURE = Path(__file__).parents[1] / "assets" / "write.png"


def main() -> None:
    app = launch(MacLaSa.from_pretrained(), "127.0.0.1", None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 760})
        page.goto(str(app.local_url))
        for aspect, label in (("Sentiment", "negative"), ("Topic", "sports")):
            page.get_by_label(aspect).click()
            page.get_by_role("option", name=label).click()
        page.get_by_label("Seed").fill("0")
        page.get_by_role("button", name="Write").last.click()
        page.locator(".note").wait_for()
        page.wait_for_timeout(1000)  # The progress overlay fades.
        page.screenshot(path=PICTURE)
    app.close()


if __name__ == "__main__":
    main()
