"""The manual's examples run, and its links lead somewhere."""

import io
import re
import shlex
import shutil

import pytest
from tiny import ROOT

from maclasa import MacLaSa
from maclasa.checkpoint.locate import locate
from maclasa.cli import build_parser
from maclasa.ui import app

PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
REVIEWS = "text,review\n" + "".join(
    f"{text},{text}\n" for text in ("The soup was cold.", "I love this lamp.", "It is blue.")
)
EXAMPLES = "text,place\n" + "".join(
    f"The {thing} is {state}.,{place}\n"
    for place, thing in (("kitchen", "oven"), ("garden", "lawn"))
    for state in ("new", "old", "big", "small")
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


def commands(page):
    """The arguments of each `maclasa` command in the page's shell examples."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    words = [shlex.split(line.split(" < ")[0], comments=True) for line in lines]
    return [each[each.index("maclasa") + 1 :] for each in words if "maclasa" in each]


@pytest.fixture
def in_a_clone(shipped, tmp_path, monkeypatch):
    """An empty folder in which the shipped model loads at once."""
    load = MacLaSa.from_pretrained

    def quickly(source=None, **settings):
        return shipped.copy() if source in (None, locate(None)) else load(source, **settings)

    monkeypatch.setattr(MacLaSa, "from_pretrained", quickly)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", sorted(page for page in PAGES if blocks(page, "python")))
def test_the_python_example_runs(page, in_a_clone, capsys):
    for example in blocks(page, "python"):
        if "gradio_client" in example:
            server = app.launch(MacLaSa.from_pretrained(), "127.0.0.1", None)
            try:
                exec(example.replace("http://127.0.0.1:7860", server.local_url), {})
            finally:
                server.close()
        else:
            exec(example, {})
    assert len(capsys.readouterr().out.splitlines()) >= 2


@pytest.mark.parametrize("page", ["README.md", "cli.md", "slider.md", "map.md", "own-data.md"])
def test_the_commands_run(page, in_a_clone, cli, tiny_folder, tmp_path, monkeypatch):
    """Data sets are cut to 8 rows, and training is two steps of the tiny model."""
    (tmp_path / "reviews.csv").write_text(REVIEWS)
    (tmp_path / "examples.csv").write_text(EXAMPLES)
    shutil.copytree(ROOT / "corpora", tmp_path / "corpora")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"The lamp is flimsy.")))
    smaller = {"dataset": ["-n", 8], "train": ["--steps", 2, "--checkpoint", tiny_folder]}
    assert commands(page)
    for arguments in commands(page):
        status, output, error = cli(*arguments, *smaller.get(arguments[0], []))
        assert (status, bool(output)) == (0, True), error


@pytest.mark.parametrize("page", sorted(page for page in PAGES if commands(page)))
def test_every_command_is_valid(page):
    """Also those that need the Hub, the corpora or hours, which other tests run at a small size."""
    for arguments in commands(page):
        assert build_parser().parse_args(arguments).run


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"]\((?!http)([^)]+)\)", PAGES[page].read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], link
