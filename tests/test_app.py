"""The real app with the shipped model, in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from maclasa.ui.app import launch

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.getenv("CI"), reason="needs Chromium")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def url(shipped):
    app = launch(shipped, "127.0.0.1", None)
    yield app.local_url
    app.close()


@pytest.fixture
def page(url):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
    assert not errors


def write(page, **fields):
    for label, value in fields.items():
        page.get_by_label(label.replace("_", " ")).fill(value)
    page.get_by_role("button", name="Write").last.click()


def test_a_visitor_gets_negative_sports_texts_with_probabilities(page, shipped):
    for aspect, label in (("Sentiment", "negative"), ("Topic", "sports")):
        page.get_by_label(aspect).click()
        page.get_by_role("option", name=label).click()
    write(page, Seed="7")
    expect(page.locator(".sample")).to_have_count(4)
    samples = shipped.generate({"sentiment": "negative", "topic": "sports"}, n=4, seed=7)
    assert page.locator(".sample .text").all_inner_texts() == [sample.text for sample in samples]
    percent = round(100 * samples[0].scores["topic"]["sports"])
    expect(page.locator(".sample").first).to_contain_text(f"sports {percent}%")


def test_markup_in_the_opening_words_stays_text(page):
    prompt = "<b>bold</b> ${6*7} {{value}} **x**"
    write(page, Opening_words=prompt)
    expect(page.locator(".sample .text").first).to_contain_text(prompt)
    assert page.locator(".results b").count() == 0


def test_bad_input_is_explained_and_the_app_goes_on(page):
    write(page, Opening_words="word " * 500)
    expect(page.locator(".refusal")).to_contain_text("the limit is 1,000")
    write(page, Opening_words="", Seed="lucky")
    expect(page.locator(".refusal")).to_contain_text("whole number")
    write(page, Seed="")
    expect(page.locator(".sample")).to_have_count(4)
