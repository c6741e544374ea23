import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "words"),
    [("01_run.py", ["passed=True"]), ("02_plan_many.py", ["the sofa: ", "frames, to", "Cannot push"])],
)
def test_an_example_runs(name, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / name))
    output = capsys.readouterr().out
    assert all(one in output for one in words)
