"""maclasa rewrite FILE, mostly with an editor that shouts."""

import json

import datasets
import pandas as pd
import pytest
from kills import kills_during, visible

from maclasa import MacLaSa, options

REWRITE_STEPS = MacLaSa.rewrite_steps
CLEAN = 'ID,Text,Shop name\n007,"Slow, and loud; sad.",Café\n8,"A ""fine""\nmeal",\n9,Good.,B\n'
FORMS = {
    "semicolons.csv": (
        'ID;Text;Shop name\n007;"Slow, and loud; sad.";Café\n8;"A ""fine""\nmeal";\n9;Good.;B'
    ),
    "tabs.tsv": (
        'ID\tText\tShop name\n007\tSlow, and loud; sad.\tCafé\n8\t"A ""fine""\nmeal"\n9\tGood.\tB\n'
    ),
    "mark.csv": f"\ufeff{CLEAN}",
    "windows.CSV": CLEAN.replace("\n", "\r\n"),
    "empty rows.csv": "\n" + CLEAN.replace("Café\n", "Café\n\n,,\n") + " , ,\n",
    "title.csv": f'"Reviews, March",,\n\n{CLEAN}',
}


def shout(self, text, level, keep, seed):
    yield 0, 1
    return f"{options.passage(text).upper()} {level}{''.join(keep)}", None


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def rewrite(cli, tiny_folder, tiny_model, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(MacLaSa, "from_pretrained", lambda *_, **__: tiny_model)
    monkeypatch.setattr(MacLaSa, "rewrite_steps", shout)

    def run(*args, content=CLEAN, name="in.csv"):
        (tmp_path / name).write_bytes(content.encode())
        return cli("rewrite", name, "--checkpoint", tiny_folder, "--level", 3, *args)

    return run


@pytest.mark.filterwarnings("ignore::maclasa.errors.UnchangedWarning")
def test_a_row_gets_what_its_text_gets_alone(rewrite, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(MacLaSa, "rewrite_steps", REWRITE_STEPS)
    texts = ["The food was very good.", "The room was dirty and cold."]
    rewrite("-o", "out.jsonl", "--seed", 4, content="\n".join(texts), name="in.txt")
    rewrites = [record["machine_rewrite"] for record in records(tmp_path / "out.jsonl")]
    assert rewrites == [tiny_model.rewrite(text, 3, seed=4) for text in texts]


def test_other_columns_keep_their_names_order_and_values(rewrite):
    status, out, err = rewrite("-o", "out.csv")
    table = pd.read_csv("out.csv", dtype=str)
    assert (status, "Saved 3 rows" in out, "3/3" in err) == (0, True, True)
    assert table.iloc[:, :3].equals(pd.read_csv("in.csv", dtype=str))
    assert list(table.columns[3:]) == ["machine_rewrite", "rewrite_note"]
    assert list(table.machine_rewrite) == [f"{text.upper()} 3" for text in table.Text]
    loaded = datasets.Dataset.from_csv("out.csv", cache_dir="cache")
    assert list(loaded["machine_rewrite"]) == list(table.machine_rewrite)


def test_json_values_keep_their_types_and_late_keys_are_kept(rewrite, tmp_path):
    content = '{"Body": "a", "n": 1.5}\n{"body": "b", "n": null, "Tags": ["x"]}\n'
    for output in ("out.jsonl", "out.csv"):
        rewrite("-o", output, "--column", "BODY", content=content, name="in.jsonl")
    assert datasets.Dataset.from_json("out.jsonl", cache_dir="cache").to_list() == [
        {"Body": "a", "n": 1.5, "Tags": None, "machine_rewrite": "A 3", "rewrite_note": ""},
        {"Body": "b", "n": None, "Tags": ["x"], "machine_rewrite": "B 3", "rewrite_note": ""},
    ]
    assert pd.read_csv("out.csv").Tags[1] == '["x"]'


@pytest.mark.parametrize("name", FORMS)
def test_every_saved_form_gives_the_same_output(rewrite, tmp_path, name):
    rewrite("-o", "clean.csv")
    rewrite("-o", "out.csv", content=FORMS[name], name=name)
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "clean.csv").read_bytes()


def test_a_word_is_kept_in_the_rows_that_have_it(rewrite):
    rewrite("-o", "out.csv", "--keep", "loud")
    assert list(pd.read_csv("out.csv").machine_rewrite.str.endswith("loud")) == [True, False, False]


def test_texts_and_other_columns_do_not_become_formulas(rewrite):
    rewrite("-o", "out.csv", content="text,=sum,change\n=a,@b,-1.5\n")
    row = pd.read_csv("out.csv").iloc[0]
    assert list(row.index[:3]) == ["text", "'=sum", "change"]
    assert list(row)[:4] == ["'=a", "'@b", -1.5, "'=A 3"]


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl"])
@pytest.mark.parametrize(
    "bad",
    [{"text": " "}, {}, {"text": 5}, {"text": "a" * 140_000}, {"text": "cut \ud83d"}],
    ids=["blank", "absent", "number", "huge", "half an emoji"],
)
def test_a_bad_row_is_reported_by_number_and_kept(rewrite, caplog, bad, output):
    rows = [{"n": 1, "text": "a"}, {"n": 2, **bad}, {"n": 3, "text": "c"}]
    content = "\n\n".join(map(json.dumps, rows))
    status, _, err = rewrite("-o", output, content=content, name="in.jsonl")
    assert status == 0, err
    assert "in.jsonl, line 3:" in caplog.text
    assert "no rewrite" in err
    table = pd.read_csv(output) if output == "out.csv" else pd.read_json(output, lines=True)
    assert list(table.n) == [1, 2, 3]
    assert list(table.machine_rewrite.fillna("")) == ["A 3", "", "C 3"]
    assert table.rewrite_note[1].startswith("Not rewritten")


@pytest.mark.parametrize("count", [2, 5])
def test_shards_add_up_to_the_whole(rewrite, tmp_path, count):
    rewrite("-o", "whole.jsonl")
    joined = []
    for number in range(1, count + 1):
        rewrite("-o", f"{number}.jsonl", "--shard", f"{number}/{count}")
        joined += records(tmp_path / f"{number}.jsonl")
    assert joined == records(tmp_path / "whole.jsonl")


@pytest.mark.parametrize(("name", "shard"), [("out.csv", "1/1"), ("out.jsonl", "2/2")])
def test_a_run_killed_at_any_point_resumes_to_the_same_bytes(rewrite, tmp_path, name, shard):
    def run(folder):
        return rewrite("-o", folder / name, "--shard", shard)

    copies = kills_during(run, tmp_path / "whole")
    assert len(copies) > 20
    for copy in copies:
        assert run(copy)[0] == 0
        assert visible(copy) == visible(tmp_path / "whole")


def test_only_the_same_request_resumes_and_it_skips_saved_rows(rewrite, monkeypatch):
    asked = []

    def interrupted(self, text, *args):
        asked.append(text)
        if len(asked) == 3:
            raise KeyboardInterrupt
        return shout(self, text, *args)

    monkeypatch.setattr(MacLaSa, "rewrite_steps", interrupted)
    assert rewrite("-o", "out.csv")[0] == 130
    assert "level = 3, not 4" in rewrite("-o", "out.csv", "--level", 4)[2]
    assert "written with input" in rewrite("-o", "out.csv", content=CLEAN.replace("B", "C"))[2]
    assert rewrite("-o", "out.csv")[0] == 0
    assert asked[3:] == ["Good."]


def test_an_output_is_overwritten_only_when_asked_and_the_input_never(rewrite, tmp_path):
    (tmp_path / "out.csv").write_text("mine")
    assert "exists already" in rewrite("-o", "out.csv")[2]
    assert "another file" in rewrite("-o", tmp_path / "in.csv", "--overwrite")[2]
    assert visible(tmp_path) == {"in.csv": CLEAN.encode(), "out.csv": b"mine"}
    rewrite("-o", "out.csv", "--overwrite")
    assert len(pd.read_csv("out.csv")) == 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", "Title\nid;Review\n1;ok\n", "no column 'text'. Columns found: id, Review"),
        ("in.jsonl", '{"id": 1, "body": "ok"}', "no column 'text'. Columns found: id, body"),
        ("in.csv", "text,n\n", "no rows"),
        ("in.csv", "text,n\nok,1\nslow, loud,2\n", "line 3: more cells"),
        ("in.jsonl", '{"text": "ok"}\n{"text": \n', "line 2"),
        ("in.csv", "text,Machine_Rewrite\na,b\n", "'machine_rewrite' already"),
    ],
)
def test_an_unclear_file_is_refused_before_any_work(rewrite, tmp_path, name, content, message):
    status, _, err = rewrite("-o", "out.csv", content=content, name=name)
    assert (status, message in err, list(visible(tmp_path))) == (2, True, [name])
