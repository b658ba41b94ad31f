"""Each feature over HTTP and in a browser, against the app in a process of its own."""

import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from gradio_client import Client

from maclasa.bench.commands import COMMAND
from maclasa.bench.inputs import examples, pair, passage, texts
from maclasa.bench.timing import Timing, peak, timed, watching_memory
from maclasa.errors import MacLaSaError

# Each click's tab, its button, and the part of the page that then changes.
_CLICKS = {
    "ladder of 1 sentence": ("Rewrite", "Another take", ".ladder"),
    "generate 4 texts": ("Write", "Bad day in sport", ".results"),
    "place a sentence on the map": ("Map", "Markets", ".readings"),
    "teach 16 examples": ("Teach", "Cooking or travel", ".lessons"),
}
_CLICK_TO_PAINT = """async (button, selector) => {
    const start = performance.now();
    const panel = () => document.querySelector(selector).innerText;
    const before = panel();
    button.click();
    do await new Promise(requestAnimationFrame);
    while ((!panel() || panel() === before) && performance.now() - start < 120000);
    if (panel() === before || /went wrong/.test(panel())) throw new Error(`${selector} failed`);
    return (performance.now() - start) / 1000;
}"""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    started: float

    def client(self) -> Client:
        return Client(self.url, verbose=False, analytics_enabled=False)


@contextmanager
def serving(model_options: Sequence[str]) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = spare.getsockname()
    started = time.perf_counter()
    command = [*COMMAND, "serve", "--host", address[0], "--port", str(address[1]), *model_options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while not _is_open(address):
                if process.poll() is not None:
                    raise MacLaSaError("The app did not start.")
                time.sleep(0.05)
            yield Server(f"http://{address[0]}:{address[1]}/", process.pid, started)
        finally:
            process.terminate()


def time_http(model_options: Sequence[str]) -> Iterator[Timing]:
    with serving(model_options) as server:
        yield Timing("start until it listens", time.perf_counter() - server.started)
        ask = server.client().predict
        own = {"attributes": {"x": "first"}, "taught": {"x": examples(16)}}
        cases: dict[str, tuple[Callable[[int], object], int]] = {
            "generate 1 text": (lambda i: ask(pair(i), seed=i, api_name="/generate"), 8),
            "generate 16 texts": (lambda i: ask(pair(i), n=16, seed=i, api_name="/generate"), 4),
            "generate 1 text, taught": (lambda i: ask(**own, seed=i, api_name="/generate"), 3),
            "ladder of 1 sentence": (lambda i: ask(passage(1, i), api_name="/ladder"), 5),
            "ladder of 10 sentences": (lambda _: ask(passage(10), api_name="/ladder"), 1),
            "rewrite 1 sentence": (lambda i: ask(passage(1, i), 2, api_name="/rewrite"), 5),
            "encode 1 text": (lambda i: ask(texts(1, i), api_name="/encode"), 5),
            "encode 64 texts": (lambda _: ask(texts(64), api_name="/encode"), 3),
        }
        for work, (run, repeats) in cases.items():
            with watching_memory(server.pid) as memory:
                seconds = timed(run, repeats, warm=repeats > 1)
            yield Timing(work, seconds, peak(memory))


def time_browser(model_options: Sequence[str]) -> Iterator[Timing]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with serving(model_options) as server, watching_memory(server.pid) as memory:
            page.goto(server.url)
            for work, sign in (("the page", "textarea"), ("the opening ladder", ".ladder .text")):
                page.locator(sign).first.wait_for(timeout=300_000)
                yield Timing(f"start until {work} shows", time.perf_counter() - server.started)
            for work, (tab, name, panel) in _CLICKS.items():
                page.get_by_role("tab", name=tab, exact=True).click()
                page.wait_for_timeout(2000)  # Only the click is timed, not the tab's drawing.
                seconds = page.get_by_role("button", name=name).evaluate(_CLICK_TO_PAINT, panel)
                yield Timing(work, seconds, peak(memory))


def _is_open(address: tuple[str, int]) -> bool:
    with suppress(OSError), socket.create_connection(address):
        return True
    return False
