import json

import pytest
from tiny import ROOT

from maclasa import DataError
from maclasa.cli import build_parser
from maclasa.data.rows import to_jsonl
from maclasa.evaluation import page

PAGE = """Prose | with a bar.

| System | `maclasa evaluate` | Texts | Score |
|---|---|---|---|
| New | `-n 1 --prompt 'A b'` | | |
| Done | `-n 2` | 7 | 7 |

| The same | `maclasa evaluate` | Score |
|---|---|---|
| Again | `-n 1 --prompt 'A b'` | old |
| Default | |
"""


def test_blank_rows_are_measured_once_and_edits_meanwhile_are_kept(tmp_path):
    path, runs = tmp_path / "results.md", []
    path.write_text(PAGE)

    def measure(options):
        runs.append(options)
        path.write_text(path.read_text().replace("Prose", "Edited"))
        return {"Texts": "5", "Score": f"run {len(runs)}", "Other": "x"}

    assert page.fill(path, measure) == 2
    assert runs == [("-n", "1", "--prompt", "A b"), ()]
    expected = PAGE.replace("Prose", "Edited").replace("b'` | | |", "b'` | 5 | run 1 |")
    expected = expected.replace("old", "run 1").replace("Default | |", "Default |  | run 2 |")
    assert path.read_text() == expected
    assert page.fill(path, measure) == 0


def test_an_unknown_measure_is_named_and_nothing_is_written(tmp_path):
    (path := tmp_path / "results.md").write_text(PAGE)
    with pytest.raises(DataError, match=r"line 5: .* no measure 'Score'\. It has: Texts"):
        page.fill(path, lambda _: {"Texts": "5"})
    assert path.read_text() == PAGE


def test_the_command_fills_a_row_with_what_it_prints(cli, tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("TINY", str(tiny_folder))
    monkeypatch.setenv("ROWS", str(tiny_folder.parent / "corpus.jsonl"))
    options = "--task placing $ROWS --rows ::4 --checkpoint $TINY"
    head = "| `maclasa evaluate` | Texts | Among their own topic |\n|---|---|---|\n"
    (path := tmp_path / "results.md").write_text(f"{head}| `{options}` |\n")
    assert cli("evaluate", "--fill", path)[0] == 0
    (row,) = page.table_rows(path)
    assert row.figures["Texts"] == "30"
    assert row.figures["Among their own topic"] in cli("evaluate", *row.options)[1]
    assert "takes no other argument" in cli("evaluate", "--fill", path, "-n", 3)[2]


def test_every_row_of_the_results_is_filled_and_its_command_is_valid():
    for row in page.table_rows(ROOT / "docs" / "results.md"):
        assert build_parser().parse_args(["evaluate", *row.options]).run
        assert not row.is_blank


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--task", "ladder", "--aspect", "topic"), "takes no --aspect"),
        (("--task", "aspects", "x.jsonl"), "takes no file"),
        (("--task", "ladder", "--no-verify"), "takes no --verify"),
        (("--task", "axis"), "needs a file"),
        (("--grid",), "need a file"),
        (("--task", "ladder", "--rows", "99:"), "leaves no row"),
    ],
)
def test_arguments_that_a_task_would_ignore_are_refused(cli, arguments, message):
    assert message in cli("evaluate", *arguments)[2]


def test_outputs_one_a_line_are_matched_with_their_rows(cli, small_fluency_judge, tmp_path):
    sources = [{"text": f"dish {n} was awful.", "sentiment": "negative"} for n in range(4)]
    (tmp_path / "test.jsonl").write_bytes(to_jsonl(sources))
    (tmp_path / "peer.txt").write_text("it 's great .\nit 's awful .\n" * 2)
    (tmp_path / "short.txt").write_text("it 's great .\n")
    command = "evaluate", tmp_path / "test.jsonl", "--task", "transfer", "--json", "--outputs"
    for rows, accuracy in (("::2", 100), ("1::2", 0)):
        report = json.loads(cli(*command, tmp_path / "peer.txt", "--rows", rows)[1])
        assert (report["texts"], report["accuracy"][0]) == (2, accuracy)
    assert "1 texts, and there are 4 rows" in cli(*command, tmp_path / "short.txt")[2]
