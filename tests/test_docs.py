import re

import pytest
from tiny import ROOT


@pytest.mark.parametrize(
    "page", ["README.md", "docs/usage.md", "docs/slider.md", "docs/map.md", "docs/own-data.md"]
)
def test_the_python_example_runs(page, shipped, tmp_path, monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    monkeypatch.setattr("maclasa.MacLaSa.from_pretrained", shipped.copy)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert len(capsys.readouterr().out.splitlines()) >= 2
