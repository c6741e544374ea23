import json

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from chois_scene import InputError, render
from chois_scene.body import skeleton as sk
from chois_scene.geometry.transforms import transform
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.replay import load_replay
from chois_scene.sensors import keypoints

NAMES = "person", "person_1"
CAMERAS = "fixed", "follow:person_1", "ego:person_1"


@pytest.fixture(scope="module")
def two(make_run, room, tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "room.glb"
    path.write_bytes(scene_glb(room(sofa=(5.6, 3.2, 180), table=(5.2, 0.8))))
    return make_run("walk to the sofa", path, start=(3.4, 3.0, 0), also=("walk to the table",))


@pytest.fixture(scope="module")
def rendered(two, tmp_path_factory):
    return render(two, tmp_path_factory.mktemp("sensors"), camera=CAMERAS, size="320x240", every=60)[0]


def test_each_person_has_their_own_mask_keypoints_and_colours(two, rendered):
    ids, found = json.loads((rendered / "instances.json").read_text()), COCO(rendered / "cam0/annotations.json")
    camera = json.loads((rendered / "cam0/camera.json").read_text())
    colours, masks = (np.asarray(Image.open(rendered / f"cam0/{kind}/000060.png")) for kind in ("rgb", "instance"))
    people = {one["instance_id"]: one for one in found.loadAnns(found.getAnnIds(60, catIds=1))}
    assert sorted(people) == [ids[name] for name in NAMES] == [1, 2]
    for name, person in zip(NAMES, load_replay(two.folder).people):
        own = people[ids[name]]
        assert (found.annToMask(own) == (masks == ids[name])).all()
        seen = transform(np.linalg.inv(camera["world_from_camera"][1]), person.poses.joints[60, keypoints.JOINTS])
        assert np.allclose(own["keypoints_3d"][5:], seen, atol=1e-3)
        x, y, flags = np.reshape(own["keypoints"], (17, 3))[5:].T
        assert (flags == 2).sum() > 4 and (masks[y.astype(int), x.astype(int)][flags == 2] == ids[name]).all()
    assert np.abs(np.subtract(*(colours[masks == ids[name]].mean(axis=0) for name in NAMES))).max() > 15


def test_a_camera_goes_with_the_person_that_it_names(two, rendered, tmp_path):
    joints = two.others[0].joints
    follow, ego = (json.loads((rendered / f"cam{k}/camera.json").read_text()) for k in (1, 2))
    for frame, behind, on_head in zip(follow["frames"], follow["world_from_camera"], ego["world_from_camera"]):
        x, y, depth = transform(np.linalg.inv(behind), joints[frame, sk.PELVIS][None])[0]
        assert np.hypot(x, y) < 0.15 * depth
        assert np.linalg.norm(np.array(on_head)[:3, 3] - joints[frame, sk.HEAD]) < 0.25
    with pytest.raises(InputError, match="It has person, person_1"):
        render(two, tmp_path, camera="follow:person_2")
