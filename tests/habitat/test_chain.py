"""The paper's whole chain: a sentence, a language model, a Replica scene, a path on its navmesh, and motion."""

import json
import re
from functools import partial

import pytest
from typer.testing import CliRunner

from chois_scene import load_run
from chois_scene.cli.app import app

HEADLINE = "pull the lamp near the shelf"
JOINED, PARTED = ["... ...", ".......", ".......", "... ..."], ["..    ."] * 4


@pytest.mark.parametrize("planner", ["navmesh", "habitat"])
def test_the_headline_sentence_becomes_checked_motion(
    mock_model, scanner, room, write_navmesh, habitat, tmp_path, planner
):
    folder, out = tmp_path / "room_0", tmp_path / "run"
    home = room(door_m=2.0, lamp=(2.2, 2), shelf=(6.7, 2, 180))
    scanner.write_replica(folder, scanner.with_ceiling(home.instances, 2.5), 0.08)
    lay = partial(write_navmesh, folder / "habitat/mesh_semantic.navmesh", placed=scanner.SCAN_FROM_WORLD)
    mock_model.answers(("pull", "lamp", "near", ["shelf"]))
    command = ["run", HEADLINE, "--llm", "mock", "--scene", str(folder), "--planner", planner, "--out", str(out)]

    lay(JOINED)
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    record = json.loads((out / "run.json").read_text())
    assert load_run(out).passed and record["checks"]
    assert (record["parser"]["name"], len(mock_model.requests)) == ("llm", 1)
    assert {"lamp", "shelf"} <= set(mock_model.last_told["scene"]["classes"])
    assert (habitat.asked is not None) == (planner == "habitat")
    for named in ("LLM 'mock'", r"Primitive +near\('shelf", rf"Planner +{planner}\b", r"\d+ waypoints", r"\d+ windows"):
        assert re.search(named, result.stdout), result.stdout

    lay(PARTED)  # the mesh is unchanged, so only a route that comes from the navmesh can fail
    result = CliRunner().invoke(app, [*command, "--overwrite"], catch_exceptions=False)
    assert (result.exit_code, "the navmesh has no way" in result.stderr) == (3, True)
