"""The HTTP endpoints through gradio_client, and the service behind them."""

import json
import os
import pickle
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import httpx
import pytest
import torch
from gradio_client import Client
from gradio_client.exceptions import AppError
from gradio_client.utils import QueueError

from maclasa import MacLaSa
from maclasa.ui import app, limits, map_actions, rewrite_tab, teach_tab, write_tab
from maclasa.ui.service import Service

REFUSED = (write_tab.write, None, "a" * 2000, 17, 2, "1", "ode")
SENTENCE = "The room was small."
OWN = {
    "pet": {
        name: [f"The {name} {verb}." for verb in ("ran", "sat", "ate", "slept")]
        for name in ("cat", "dog")
    }
}


@pytest.fixture(scope="module")
def client(tiny_model):
    server = app.launch(tiny_model, "127.0.0.1", None)
    client = Client(server.local_url, verbose=False, analytics_enabled=False)
    yield client
    client.close()
    server.close()


@pytest.fixture
def ask(client):
    return lambda name, *args, **named: client.predict(*args, **named, api_name=f"/{name}")


def test_only_the_documented_endpoints_are_listed(client):
    listed = client.view_api(print_info=False, return_format="dict")["named_endpoints"]
    assert set(listed) == {"/generate", "/ladder", "/rewrite", "/encode"}


def test_each_endpoint_returns_what_python_does(ask, tiny_model):
    samples = tiny_model.generate({"topic": "sports"}, "The lake", 2, 3)
    assert ask("generate", {"topic": "sports"}, "The lake", 2, 3) == {
        "samples": [asdict(sample) for sample in samples],
        "seed": 3,
        "machine_written": True,
    }
    ladder = json.loads(json.dumps(asdict(tiny_model.ladder(SENTENCE, ["room"], 1))))
    assert ask("ladder", text=SENTENCE, keep=["room"], seed=1).items() >= ladder.items()
    assert ask("rewrite", "1234", 3)["text"] == "1234"
    assert "unchanged" in ask("rewrite", "1234", 3)["note"]
    assert ask("encode", [SENTENCE]) == {"latents": tiny_model.encode(SENTENCE).tolist()}


def test_a_drawn_seed_is_reported_and_repeats_the_answer(ask):
    answer = ask("generate")
    assert ask("generate", seed=answer["seed"]) == answer


def test_a_taught_aspect_belongs_to_its_request_alone(ask):
    assert "pet" in ask("generate", {"pet": "cat"}, taught=OWN)["samples"][0]["scores"]
    assert "pet" not in ask("generate")["samples"][0]["scores"]
    with pytest.raises(AppError, match="Unknown aspect 'pet'"):
        ask("generate", {"pet": "cat"})


@pytest.mark.parametrize(
    ("endpoint", "arguments", "message"),
    [
        ("generate", {"n": 17}, "1 to 16"),
        ("generate", {"n": 2.5}, "whole number"),
        ("generate", {"prompt": "a" * 1001}, "1,000"),
        ("generate", {"seed": -1}, "seed"),
        ("generate", {"verify": "no"}, "true or false"),
        ("generate", {"attributes": ["topic"]}, "dict"),
        ("generate", {"taught": {str(n): OWN["pet"] for n in range(4)}}, "limit is 3"),
        ("generate", {"taught": {"x": {k: [f"{k}{n}" for n in range(101)] for k in "ab"}}}, "200"),
        ("ladder", {"text": "a" * 6001}, "6,000"),
        ("ladder", {"text": 5}, "string"),
        ("ladder", {"text": SENTENCE, "keep": ["private"]}, "not in the text"),
        ("rewrite", {"text": SENTENCE, "level": 21}, "1 to 20"),
        ("encode", {"texts": ["a"] * 65}, "64"),
    ],
)
def test_the_server_checks_each_limit_and_logs_nothing(
    ask, capfd, caplog, endpoint, arguments, message
):
    capfd.readouterr()
    with pytest.raises(AppError, match=message):
        ask(endpoint, **arguments)
    assert capfd.readouterr() == ("", "")
    assert not caplog.records


def test_a_crash_is_logged_without_the_visitors_text(ask, monkeypatch, caplog):
    monkeypatch.setattr(MacLaSa, "encode", lambda _, texts: int(texts[0]))
    with pytest.raises(AppError, match="went wrong"):
        ask("encode", ["my secret"])
    assert "ValueError" in caplog.text
    assert "my secret" not in caplog.text


def test_visitors_at_once_get_what_they_get_alone(ask):
    def visit(number):
        return ask("generate", prompt=f"Visitor {number}", n=2, seed=number)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(visit, range(6))) == list(map(visit, range(6)))


def test_a_full_queue_says_so_and_recovers(tiny_model, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(limits, "WAITING", 2)
    monkeypatch.setattr(MacLaSa, "encode", lambda *_: release.wait(60) and torch.zeros(1))
    server = app.launch(tiny_model, "127.0.0.1", None)
    join, body = f"{server.local_url}gradio_api/call/encode", {"data": [["a"]]}
    try:
        codes = [httpx.post(join, json=body).status_code for _ in range(limits.RUNNING + 6)]
        assert codes[-1] == 503
        client = Client(server.local_url, verbose=False, analytics_enabled=False)
        with pytest.raises(QueueError, match="full"):
            client.predict(["a"], api_name="/encode")
    finally:
        release.set()
    assert client.predict(api_name="/generate")["samples"]
    server.close()


def test_a_long_request_lets_others_in_between_its_steps(tiny_model):
    service, order = Service(tiny_model), []

    def steps(_model, name, count):
        for done in range(count):
            order.append(name)
            yield done, count
        yield {"done": name}

    long = service.run(steps, None, "long", 3)
    next(long)
    assert service.result(steps, None, "short", 1) == {"done": "short"}
    assert list(long)[-1] == {"done": "long"}
    assert order == ["long", "short", "long", "long"]


@pytest.mark.parametrize(
    "call",
    [
        (write_tab.write, OWN, "", 17, 2, "1", "ode", "", "", "cat"),
        REFUSED,
        (rewrite_tab.climb, None, SENTENCE, "", "1"),
        (map_actions.sample, OWN, "1", "", "", "dog"),
        (map_actions.decode, None, 0.1, 0.2),
        (teach_tab.teach_typed, None, OWN, "kind", "a", "1\n2\n3\n4", "b", "5\n6\n7\n8"),
        (teach_tab.forget, None, OWN, "pet"),
    ],
)
def test_what_crosses_the_zerogpu_boundary_survives_pickling(tiny_model, call):
    run = Service(tiny_model).run
    updates = list(run(*call))
    assert pickle.loads(pickle.dumps(list(run(*pickle.loads(pickle.dumps(call)))))) == updates
    assert "went wrong" not in json.dumps(updates)
    assert ("error" in updates[-1]) == (call is REFUSED)


def test_the_app_builds_under_zerogpus_emulated_cuda(tiny_folder):
    code = f"""
import torch
torch.version.cuda, torch._C._cuda_init = "13.0", None  # A build for CPUs lacks these.
torch.cuda._is_in_bad_fork = bool
import spaces
from maclasa import MacLaSa
from maclasa.ui.app import build
model = MacLaSa.from_pretrained({str(tiny_folder)!r})
build(model)
assert model.device.type == "cuda" and spaces.zero.decorator.decorated_cache
"""
    with socket.create_server(("127.0.0.1", 0)) as scheduler:  # Only a launch would call it.
        url = f"http://127.0.0.1:{scheduler.getsockname()[1]}"
        environment = os.environ | {"SPACES_ZERO_GPU": "true", "SPACES_ZERO_DEVICE_API_URL": url}
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)
