"""A room from Blender, taken back there: as `animation.glb`, and by the add-on."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from typer.testing import CliRunner

import chois_scene
from chois_scene.blender import run_blender
from chois_scene.cli.app import app

pytestmark = pytest.mark.skipif(
    not (shutil.which("blender") or os.environ.get("CI")), reason="needs `blender` on the PATH"
)
BOX, LAMP = "SM_CardboardBox_01", "SM_FloorLamp_A"


@pytest.fixture(scope="module")
def back_in_blender(shared, tmp_path_factory):
    room, out = shared / "cases/scenes/blender_room/room.glb", tmp_path_factory.mktemp("blender")
    run = chois_scene.run("push the box near the bin, then pull the lamp near the sofa", scene=room, out=out / "run")
    assert not CliRunner().invoke(app, ["blender-addon", str(out / "addon.py")]).exit_code
    run_blender(
        shutil.which("blender"),
        Path(__file__).with_name("addon_in_blender.py"),
        out / "addon.py",
        room,
        run.folder,
        out,
    )
    return run.motion, json.loads((out / "found.json").read_bytes()), out


def test_the_room_renders_as_it_did_but_for_the_person_and_what_was_moved(back_in_blender):
    def apart(*names):
        one, other = (np.array(Image.open(back_in_blender[2] / f"{name}.png"), int)[..., :3] for name in names)
        assert one.std() > 10
        return np.abs(one - other).mean()

    assert apart("source", "first") < 0.05 and apart("source_unmoved", "last_unmoved") < 0.05
    assert apart("keyed", "last") < 0.3 < 1 < apart("source", "last")


def test_the_add_on_keys_the_users_own_objects(back_in_blender):
    motion, found, _ = back_in_blender
    assert found["keyed"] == [BOX, LAMP] and found["modes_kept"] and len(found["new_meshes"]) == 1
    moves = dict(zip(motion.object_names, motion.object_poses[-1] @ np.linalg.inv(motion.object_poses[0])))
    first, last = found["matrices"]
    for name in first:
        move = moves.get(LAMP if name.startswith("Lamp_Bulb") else name, np.eye(4))
        assert_allclose(last[name], move @ first[name], atol=1e-3, err_msg=name)
    wrist = motion.joint_names.tolist().index("left_wrist")
    assert_allclose(found["wrists"], motion.joints[[0, -1], wrist], atol=0.01)


def test_the_add_on_sets_the_range_and_marks_steps_and_contacts_at_the_scenes_rate(back_in_blender):
    motion, found, _ = back_in_blender
    frames = {name: frame for frame, name in found["markers"]}
    assert found["end"] == round((len(motion.joints) - 1) * 24 / 30)
    assert frames[f"touch {BOX}"] == round(motion.hand_contact.any(axis=1).argmax() * 24 / 30)
    assert [name.split()[0] for name in sorted(frames, key=frames.get)] == [
        "push",
        "touch",
        "release",
        "pull",
        "touch",
        "release",
    ]
