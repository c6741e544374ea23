import json

import numpy as np
import pytest

import chois_scene
from chois_scene.body.skeleton import HEAD


@pytest.fixture(scope="module")
def labels(short_run, tmp_path_factory):
    (path,) = chois_scene.export(short_run, tmp_path_factory.mktemp("labels") / "labels.json")
    return json.loads(path.read_text())["people"]["person"]


def test_every_frame_has_one_action_and_caption(short_run, labels):
    frames = [frame for one in labels["actions"] for frame in range(one["frames"][0], one["frames"][1] + 1)]
    assert frames == list(range(len(short_run.motion.joints)))
    captions = {one["phase"]: one["caption"] for one in labels["actions"]}
    assert captions["reach"] == "The person reaches for the box."
    assert captions["move"] == "The person pushes the box near the sofa."


def test_contacts_agree_with_the_runs_own(short_run, labels):
    def touching(part, instance):
        frames = np.zeros(len(short_run.motion.joints), bool)
        for one in labels["contacts"]:
            frames[one["frames"][0] : one["frames"][1] + 1] |= (one["part"], one["instance"]) == (part, instance)
        return frames

    for side, name in enumerate(("left", "right")):
        assert (touching(f"{name}_hand", "box") == short_run.motion.hand_contact[:, side]).mean() > 0.88
        planted = touching(f"{name}_foot", "floor")
        assert planted[short_run.motion.foot_contact[:, side]].mean() > 0.97 and not planted.all()
    assert not {one["instance"] for one in labels["contacts"]} & {"sofa", "wall"}


def test_the_posed_mesh_stands_on_the_floor_and_takes_any_frames(short_run):
    vertices, faces = chois_scene.posed_mesh(short_run, [0, -1])
    assert faces.max() == vertices.shape[1] - 1 and np.abs(vertices[..., 2].min(axis=1)).max() < 0.015
    assert vertices[0, :, 2].max() == pytest.approx(short_run.motion.joints[0, HEAD, 2] + 0.15, abs=0.05)
    assert np.allclose(chois_scene.posed_mesh(short_run.folder, 0)[0], vertices[0], atol=1e-5)
    with pytest.raises(chois_scene.InputError, match="has the frames 0 to"):
        chois_scene.posed_mesh(short_run, 10**5)
