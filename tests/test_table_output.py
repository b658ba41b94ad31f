"""Cells that stay text in a spreadsheet, and come back as they were."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maclasa import InputError
from maclasa.data.table_output import TableFormat


def cells(records, separator=","):
    content = TableFormat(separator, ["a", "b"]).encode(records).decode()
    return list(csv.reader(io.StringIO(content, newline=""), delimiter=separator))


@settings(max_examples=300)
@given(st.text("=+-@'\",; \t\r\n\xa0aé1("), st.sampled_from(",\t"))
def test_no_text_starts_a_formula_or_leaves_its_cell(start, separator):
    text = f"{start}x"
    risky = text[0] in "\t\r\n" or text.lstrip()[0] in "=+-@"
    assert cells([{"a": text, "b": "next"}], separator) == [["'" * risky + text, "next"]]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("-3", "-3"),
        ("+1,5", "+1,5"),
        ("-1e-3", "-1e-3"),
        ("-1+2", "'-1+2"),
        (-0.5, "-0.5"),
        (True, "true"),
        (None, ""),
        ({"é": [1]}, '{"é": [1]}'),
    ],
)
def test_numbers_stay_numbers_and_other_values_become_json(value, cell):
    assert cells([{"a": value}]) == [[cell, ""]]


@pytest.mark.parametrize("name", ["t.csv", "t.TSV", "t.jsonl"])
def test_records_read_back_as_they_were_written(tmp_path, name):
    texts = ["=1+1", " @you", "'tis", "'", "", "-3", 'a,\t"b"\nc', "a\u2028b 🙂"]
    records = [{"text": text, "-name": "+label"} for text in texts]
    table = TableFormat.of(Path(name), ["text", "-name"])
    (tmp_path / name).write_bytes(table.header() + table.encode(records))
    assert list(table.read_back(tmp_path / name)) == records


@pytest.mark.parametrize("name", ["t.xlsx", "t.csv.gz", "t"])
def test_another_kind_of_file_is_refused(name):
    with pytest.raises(InputError, match=r"must end in \.csv, \.tsv or \.jsonl"):
        TableFormat.of(Path(name), ["text"])
