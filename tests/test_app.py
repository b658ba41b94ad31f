"""The real app with the shipped model, and the exported map, in Chromium."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from maclasa.ui.app import launch

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.getenv("CI"), reason="needs Chromium")
expect.set_options(timeout=60_000)
MARKUP = "<b>bad</b> <img src=x onerror=alert(1)> ${6*7} {{value}} **x** &amp; </script>"


@pytest.fixture(scope="module")
def url(shipped):
    app = launch(shipped, "127.0.0.1", None)
    yield app.local_url
    app.close()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def blank(browser, url):
    """A page that must show no error or dialog, and contact no other host."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.requests = []
    page.on("request", lambda request: page.requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    yield page
    context.close()
    assert not faults
    assert all(sent.startswith((url, "file:", "data:", "blob:")) for sent in page.requests)


@pytest.fixture
def page(blank, url):
    blank.goto(url)
    blank.locator(".ladder .text").wait_for(timeout=180_000)
    return blank


def open_tab(page, *names):
    for name in names:
        page.get_by_role("tab", name=name, exact=True).click()


def submit(page, button, **fields):
    for label, value in fields.items():
        page.get_by_role("textbox", name=label.replace("_", " ")).fill(value)
    page.get_by_role("button", name=button, exact=True).last.click()


def hover_label(page, trace):
    page.evaluate(
        """trace => {
            const canvas = document.querySelector(".canvas");
            const curveNumber = canvas.data.findIndex(eval(trace));
            Plotly.Fx.hover(canvas, [{curveNumber, pointNumber: 0}]);
        }""",
        trace,
    )
    return " ".join(page.locator(".hovertext .line").all_text_contents())


def test_the_opening_slider_scrubs_by_mouse_and_keyboard_with_no_request(page):
    slider, text = page.get_by_role("slider", name="Sentiment level"), page.locator(".ladder .text")
    expect(text).to_have_text(page.get_by_label("Your text").input_value())
    expect(page.locator(".ladder .heading")).to_contain_text("your original")
    page.wait_for_load_state("networkidle")
    page.requests.clear()

    box, seen = slider.bounding_box(), set()
    page.mouse.move(box["x"] + 1, box["y"] + box["height"] / 2)
    page.mouse.down()
    for step in range(41):
        page.mouse.move(box["x"] + box["width"] * step / 40, box["y"] + box["height"] / 2)
        seen.add(text.inner_text())
    page.mouse.up()
    assert len(seen) >= 12
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".ladder .heading")).to_have_text("Level 19")
    assert text.locator("mark").count() > 0
    page.get_by_role("button", name="Copy").first.click()
    assert page.evaluate("navigator.clipboard.readText()") == text.inner_text()
    assert page.requests == []


def test_a_visitor_locks_a_word_sees_all_levels_and_gets_another_take(page, shipped):
    sentence, levels = "🙂 The lake was cold.", page.locator(".levels p")
    page.get_by_role("button", name="Expert settings").click()
    submit(page, "Rewrite", Your_text=sentence, Words_to_keep="cold, lake", Seed="5")
    ladder = shipped.ladder(sentence, ["cold", "lake"], 5)
    page.get_by_text("Seed 5.").wait_for()
    page.get_by_text("All levels").click()
    assert levels.all_inner_texts() == [level.text for level in ladder.levels]
    page.get_by_role("slider", name="Sentiment level").fill("18")
    submit(page, "Another take")
    expect(page.get_by_text("Seed 5.")).to_have_count(0)
    expect(page.locator(".ladder .heading")).to_have_text("Level 18")
    assert levels.all_inner_texts() != [level.text for level in ladder.levels]


def test_the_slider_explains_bad_input_and_keeps_markup_as_text(page):
    for text, message in (("", "empty"), ("a " * 4000, "6,000"), ("1234", "unchanged")):
        submit(page, "Rewrite", Your_text=text)
        expect(page.locator(".ladder .refusal")).to_contain_text(message)
    submit(page, "Rewrite", Your_text=MARKUP)
    expect(page.locator(".ladder .text")).to_have_text(MARKUP)
    assert page.locator(".ladder :is(b, img)").count() == 0
    submit(page, "Work email")
    expect(page.locator(".ladder .text")).to_contain_text("Hi Maya")


def test_a_visitor_gets_negative_sports_texts_with_probabilities(page, shipped):
    open_tab(page, "Write")
    for aspect, label in (("Sentiment", "negative"), ("Topic", "sports")):
        choose(page, aspect, label)
    page.get_by_role("button", name="Expert settings").click()
    submit(page, "Write", Seed="7")
    expect(page.locator(".sample")).to_have_count(4)
    samples = shipped.generate({"sentiment": "negative", "topic": "sports"}, n=4, seed=7)
    assert page.locator(".sample .text").all_inner_texts() == [sample.text for sample in samples]
    expect(page.locator(".sample").first).to_contain_text(
        f"sports {samples[0].scores['topic']['sports']:.0%}"
    )


def test_the_level_slider_steers_writing(page, shipped):
    open_tab(page, "Write")
    page.get_by_role("slider", name="Level").press("Home")
    expect(page.get_by_label("Sentiment", exact=True)).to_have_value("by level")
    page.get_by_role("button", name="Expert settings").click()
    submit(page, "Write", Seed="7")
    expect(page.locator(".sample .text")).to_have_text(
        [s.text for s in shipped.generate(n=4, seed=7, level=1)]
    )


def test_writing_explains_bad_input_and_keeps_markup_as_text(page):
    open_tab(page, "Write")
    page.get_by_role("button", name="Expert settings").click()
    submit(page, "Write", Opening_words="word " * 500)
    expect(page.locator(".results .refusal")).to_contain_text("the limit is 1,000")
    submit(page, "Write", Opening_words="", Seed="lucky")
    expect(page.locator(".results .refusal")).to_contain_text("whole number")
    submit(page, "Write", Opening_words=MARKUP, Seed="")
    expect(page.locator(".sample .text").first).to_contain_text(MARKUP)
    assert page.locator(".results :is(b, img)").count() == 0


def test_a_click_on_the_map_writes_there_and_keeps_the_zoom(page):
    open_tab(page, "Map")
    page.locator(".map .point").first.wait_for()
    page.get_by_role("button", name="Zoom in").click()
    zoom = "document.querySelector('.map .canvas').layout.xaxis.range"
    low, high = page.evaluate(zoom)
    assert high - low < 1.5
    canvas = page.locator(".map .canvas")
    canvas.click(position={"x": canvas.bounding_box()["width"] / 4, "y": 100})
    expect(page.locator(".readings .text")).to_contain_text(" ")
    expect(page.locator(".map .caption")).to_contain_text(" ")
    assert page.evaluate(zoom) == [low, high]
    star = page.evaluate("document.querySelector('.map .canvas').data.at(-1).x[0]")
    assert star == pytest.approx(low + (high - low) / 4, abs=0.01)
    page.get_by_label("Colour by").select_option("sentiment level")
    expect(page.locator(".map .legend")).to_contain_text("glowing")
    assert page.evaluate(zoom) == [low, high]


def test_a_placed_sentence_stays_text_in_its_hover_label(page):
    open_tab(page, "Map")
    submit(page, "Place it", Sentence=MARKUP)
    expect(page.locator(".readings .text").first).to_have_text(MARKUP)
    expect(page.locator(".readings .text")).to_have_count(6)
    page.wait_for_function("document.querySelector('.canvas').data.at(-2).marker.symbol === 'star'")
    assert hover_label(page, "trace => trace.marker?.symbol === 'star'") == MARKUP


@pytest.mark.parametrize(
    ("tab", "example", "headings"),
    [
        ("Sample", "Good sport", ["ODE", "Langevin", "Random"]),
        ("Blend", "Defeat to discovery", ["From one to the other"]),
        ("Ladder", "A match", ["The ladder, by level"]),
    ],
)
def test_one_click_draws_a_track(page, tab, example, headings):
    open_tab(page, "Map", tab)
    submit(page, example)
    expect(page.locator(".readings strong")).to_have_text(headings)
    expect(page.locator(".map .js-line").first).to_be_attached()


def choose(page, aspect, label):
    page.get_by_label(aspect, exact=True).locator("visible=true").click()
    page.get_by_role("option", name=label).click()


def test_a_visitor_teaches_an_aspect_uses_it_and_brings_it_back(page, browser, url, tmp_path):
    open_tab(page, "Teach")
    submit(page, "Cooking or travel")
    expect(page.locator(".aspect")).to_contain_text("Learned 'subject'")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download subject").click()
    download.value.save_as(tmp_path / "mine.jsonl")
    open_tab(page, "Write")
    choose(page, "Subject", "cooking")
    submit(page, "Write")
    expect(page.locator(".sample").first).to_contain_text("cooking")
    open_tab(page, "Map")
    expect(page.locator(".map .legend")).to_contain_text("travel")

    other = browser.new_page()
    other.goto(url)
    open_tab(other, "Write")
    expect(other.get_by_label("Topic", exact=True)).to_be_visible()
    expect(other.get_by_label("Subject", exact=True)).to_have_count(0)
    open_tab(other, "Teach")
    other.get_by_label("Or load a file").set_input_files(tmp_path / "mine.jsonl")
    expect(other.locator(".aspect")).to_contain_text("Learned 'subject'")
    other.get_by_role("button", name="Forget subject").click()
    expect(other.locator(".aspect")).to_have_count(0)
    other.close()


def test_teaching_explains_bad_input_and_keeps_markup_as_text(page, tmp_path):
    open_tab(page, "Teach")
    submit(page, "Teach", **{"Aspect's name": "<i>x</i>", "Label 1": "a", "Examples 1": "One."})
    expect(page.locator(".lessons .refusal")).to_contain_text("from 2 to 50 labels")
    file = tmp_path / "mine.csv"
    file.write_text("sentence,label\nHello,a\n")
    page.get_by_label("Or load a file").set_input_files(file)
    expect(page.locator(".lessons .refusal")).to_contain_text("mine.csv has no column 'text'")
    file.write_text("Text;Label\n" + "".join(f"Text {n};<b>${{6*7}}{n % 2}\n" for n in range(8)))
    page.get_by_label("Or load a file").set_input_files(file)
    expect(page.locator(".aspect")).to_contain_text("'<i>x</i>' cannot be told apart")
    expect(page.locator(".aspect")).to_contain_text("<b>${6*7}0")
    assert page.locator(".lessons :is(b, i)").count() == 0


def test_no_tab_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    tabs = {
        "Write": ".empty",
        "Map": ".point",
        "Teach": ".lessons .empty",
        "Axis": ".axis .point",
        "About": ".diagram",
        "Rewrite": ".origin",
    }
    for tab, drawn in tabs.items():
        open_tab(page, tab)
        page.locator(drawn).first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_exported_map_stands_alone_and_keeps_text_as_text(cli, tiny_folder, blank, tmp_path):
    rows = [
        {"text": MARKUP, "kind": "<i>a</i>"},
        *({"text": f"Text {n}", "kind": "b"} for n in range(5)),
    ]
    source = tmp_path / "<u>${1}.jsonl"
    source.write_text("\n".join(map(json.dumps, rows)))
    assert cli("map", source, "--checkpoint", tiny_folder)[0] == 0
    assert "exists already" in cli("map", source, "--checkpoint", tiny_folder)[2]
    blank.goto(source.with_suffix(".html").as_uri())
    expect(blank.locator("h1")).to_have_text(source.name)
    expect(blank.locator(".point")).to_have_count(6)
    blank.get_by_label("Colour by").select_option("kind (from the file)")
    expect(blank.locator(".legend")).to_contain_text("<i>a</i>")
    assert hover_label(blank, "trace => trace.x.length === 1") == MARKUP
    assert len(blank.requests) == 1
