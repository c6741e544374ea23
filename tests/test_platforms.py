"""What differs on other people's machines, as far as this one can show it."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import chois_scene
from chois_scene.io.relocation import relocated


def test_no_text_file_is_opened_in_the_systems_own_encoding():
    def leaves_it_to_the_system(call):
        name = getattr(call.func, "attr", None)
        if any(keyword.arg == "encoding" for keyword in call.keywords):
            return False
        if name == "open":
            return not call.args or getattr(call.args[0], "value", None) in ("r", "w", "a", "x")
        return len(call.args) == {"read_text": 0, "write_text": 1}.get(name)

    assert not [
        f"{path.name}:{node.lineno}"
        for path in Path(chois_scene.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and leaves_it_to_the_system(node)
    ]


def test_a_batch_names_a_row_and_a_folder_that_the_consoles_encoding_lacks(tmp_path):
    (tmp_path / "jobs.csv").write_text("instruction,scene,seed\nwalk to the sofa,apartment,箱", encoding="utf-8")
    command = sys.executable, "-m", "chois_scene", "batch", "jobs.csv", "--plan-only", "--out", "箱"
    ended = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp437"}, capture_output=True)
    assert (ended.returncode, ended.stdout.count(rb"\u7bb1")) == (4, 2)


@pytest.mark.parametrize(
    ("scene", "written_in", "is_found"),
    [
        (r"C:\work\scenes\home.glb", r"C:\work\run", True),
        (r"\\server\share\scenes\home.glb", r"\\server\share\run", True),
        ("/lost/scenes/home.glb", "/lost/run", True),
        (r"D:\work\scenes\home.glb", r"C:\work\run", False),
        (r"\\server\share\scenes\home.glb", r"C:\run", False),
        ("apartment", r"C:\work\run", False),
    ],
)
def test_a_moved_run_finds_its_scene_whichever_system_wrote_it(tmp_path, scene, written_in, is_found):
    (tmp_path / "scenes").mkdir()
    (there := tmp_path / "scenes/home.glb").touch()
    record = relocated({"scene": scene, "written_in": written_in}, tmp_path / "run")
    assert record["scene"] == (str(there) if is_found else scene)
