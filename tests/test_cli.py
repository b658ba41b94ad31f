import json
import subprocess
import sys

import pytest


def test_generate_prints_what_the_api_returns(cli, tiny_folder, tiny_model):
    arguments = ["--set", "Topic=Sports", "--prompt", "The lake", "-n", 2, "--seed", 3]
    expected = tiny_model.generate({"topic": "sports"}, "The lake", 2, 3)
    status, output, _ = cli("generate", "--checkpoint", tiny_folder, *arguments)
    assert (status, output.splitlines()) == (0, [sample.text for sample in expected])
    _, output, _ = cli("generate", "--checkpoint", tiny_folder, "--json", *arguments)
    assert json.loads(output.splitlines()[0])["scores"] == expected[0].scores


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "topic=art"], "world, sports, business, scitech"),
        (["--set", "sports"], "ASPECT=LABEL"),
        (["--set", "topic=world", "--set", "TOPIC=sports"], "twice"),
        (["-n", "5000"], "1 to 1000"),
        (["--prompt", "word " * 500], "limit is 1,000"),
        (["--device", "abacus"], "Valid devices: cpu"),
    ],
)
def test_bad_arguments_get_one_line(cli, tiny_folder, arguments, message):
    status, output, errors = cli("generate", "--checkpoint", tiny_folder, *arguments)
    (line,) = errors.splitlines()
    assert (status, output) == (2, "")
    assert message in line


def test_an_unforeseen_error_gets_one_line_too(cli, monkeypatch):
    monkeypatch.setattr("maclasa.cli.shared.load_model", lambda *_: 1 / 0)
    status, _, errors = cli("generate")
    (line,) = errors.splitlines()
    assert status == 1
    assert "ZeroDivisionError" in line


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import maclasa.cli; maclasa.cli.main(['generate', '--set', 'topic=art'])", "torch"),
        ("from maclasa import MacLaSa", "gradio"),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; assert {unwanted!r} not in sys.modules"],
        check=True,
    )
