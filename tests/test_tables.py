"""Files as people save them."""

import pytest

from maclasa import DataError
from maclasa.data.tables import read_table

TEXTS = ["Slow, and loud; sad.", 'A "fine" café']
FORMS = {
    "clean.csv": 'text,stars\n"Slow, and loud; sad.",1\n"A ""fine"" café",4\n',
    "excel.CSV": '\ufeffN;TEXT \r\n1;"Slow, and loud; sad."\r\n;\r\n\r\n4;"A ""fine"" café"\r\n',
    "title.csv": 'My reviews,,\n\ntext,stars,\n"Slow, and loud; sad.",1,\n"A ""fine"" café",4,\n',
    "tabs.tsv": 'text\tstars\nSlow, and loud; sad.\t1\nA "fine" café\t4\n',
    "alone.csv": 'Text\nSlow, and loud; sad.\n"A ""fine"" café"\n',
    "lines.txt": '\ufeffSlow, and loud; sad.\r\n\r\nA "fine" café',
    "rows.jsonl": '{"Text": "Slow, and loud; sad."}\n\n{"text": "A \\"fine\\" café"}\n',
}


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row.string("text") for row in read_table(folder / name, "text")]


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_texts(tmp_path, name):
    assert read(tmp_path, name, FORMS[name]) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Title\nreview;stars\nok;3\n", "no column 'text'. Columns found: review, stars"),
        ("a.csv", "text,stars\nslow, loud,1\n", "line 2: more cells"),
        ("a.csv", 'text,stars\n"slow,1\nfine,4\n', "line 3"),
        ("a.csv", "text,Text\na,b\n", "two columns named 'text'"),
        ("a.csv", "text,stars\nok,3\n,2\n", "line 3: 'text' is empty"),
        ("a.csv", "text\ncafé".encode("latin-1"), "not UTF-8"),
        ("a.csv", "id,type,body\n1,text,good\n2,image,bad\n", "found: id, type, body"),
        ("a.tsv", 'text\tn\n"Good\t1\nBad"\t2\n', "swallowed other rows"),
        ("a.xlsx", "", "must end in"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, name, content)
