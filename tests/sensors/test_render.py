import json
import shutil
from pathlib import Path

import numpy as np
import pygltflib
import pytest
import trimesh
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from trimesh.visual import TextureVisuals

import chois_scene
from chois_scene import InputError, render
from chois_scene.geometry.cloud import Cloud
from chois_scene.geometry.sampling import surface_points
from chois_scene.geometry.transforms import transform
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.rendering.camera import Camera
from chois_scene.rendering.raycast import trace
from chois_scene.scenes.colours import matte
from chois_scene.sensors import coco, keypoints
from chois_scene.sensors.textured import TexturedSurface

WALK = Path(__file__).parents[1] / "stored/format_1/walk"
CAMERAS = ["follow", "robot", "fixed", "0.5,0.5,2:3,2,0.8", "ego", "Door cam"]
SMALL = {"size": "96x64", "every": 60}


@pytest.fixture(scope="module")
def pushed(make_run, room, tmp_path_factory):
    """A box is pushed through a door, in a file that has a camera below a moved node."""
    path = tmp_path_factory.mktemp("scene") / "room.glb"
    gltf = pygltflib.GLTF2.load_from_bytes(scene_glb(room(door_m=1.6, box=(2.9, 2), sofa=(5.6, 2, 180))))
    gltf.cameras.append(pygltflib.Camera(type="perspective", perspective=pygltflib.Perspective(yfov=0.7, znear=0.1)))
    gltf.scenes[0].nodes.append(len(gltf.nodes))
    gltf.nodes.append(pygltflib.Node(name="Rig", translation=[2, 1, 0], children=[len(gltf.nodes) + 1]))
    gltf.nodes.append(pygltflib.Node(name="Door cam", camera=0, translation=[0, 0.2, 2]))
    path.write_bytes(b"".join(gltf.save_to_bytes()))
    return make_run("push the box near the sofa", path, start=(1.9, 2, 0))


@pytest.fixture(scope="module")
def rendered(pushed, tmp_path_factory):
    return render(pushed, tmp_path_factory.mktemp("sensors"), camera=CAMERAS, size="320x240", every=45)[0]


def frames_of(folder):
    camera = json.loads((folder / "camera.json").read_text())
    for frame, pose in zip(camera["frames"], camera["world_from_camera"], strict=True):
        depth, ids = (np.asarray(Image.open(folder / f"{kind}/{frame:06d}.png")) for kind in ("depth", "instance"))
        assert depth.dtype == ids.dtype == np.uint16 and list(depth.shape[::-1]) == camera["size"]
        yield frame, np.array(camera["K"]), np.array(pose), depth / 1000, ids


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("camera", range(4), ids=CAMERAS[:4])
def test_joints_land_on_the_persons_mask_at_the_written_depth(pushed, rendered, camera):
    person, gaps = json.loads((rendered / "instances.json").read_text())["person"], []
    for frame, K, pose, depth, ids in frames_of(rendered / f"cam{camera}"):
        seen = transform(np.linalg.inv(pose), pushed.motion.joints[frame, keypoints.JOINTS])
        columns, rows = np.rint((seen @ K.T)[:, :2] / seen[:, 2:]).astype(int).T
        inside = (columns == columns.clip(0, 319)) & (rows == rows.clip(0, 239))
        there, on_person = depth[rows[inside], columns[inside]], ids[rows[inside], columns[inside]] == person
        assert ((there > 0) & (there < seen[inside, 2])).all()  # skin, or something that hides it
        gaps += list((seen[inside, 2] - there)[on_person])
    assert len(gaps) > 25 and np.median(gaps) < 0.1


@pytest.mark.parametrize("camera", [0, 4, 5])
def test_depth_unprojects_onto_the_instance_that_the_mask_names(pushed, rendered, camera):
    scene, names = chois_scene.load_scene(pushed.record["scene"]), json.loads((rendered / "instances.json").read_text())
    frame, K, pose, depth, ids = max(
        list(frames_of(rendered / f"cam{camera}"))[1:], key=lambda one: len(np.unique(one[4]))
    )
    assert ((depth > 0) == (ids > 0)).all() and len(np.unique(ids)) > 3
    rows, columns = (own[::37] for own in np.nonzero(ids))
    rays = np.column_stack([columns, rows, np.ones(len(rows))]) @ np.linalg.inv(K).T
    points = transform(pose, rays * depth[rows, columns, None])
    scene = scene.with_moved("box", pushed.motion.object_poses[frame, 0])
    for name, number in names.items():
        mesh = trimesh.Trimesh(*chois_scene.posed_mesh(pushed, frame)) if name == "person" else None
        if len(own := points[ids[rows, columns] == number]):
            assert Cloud(surface_points([mesh] if mesh else scene[name].parts, 0.008)).distances(own).max() < 0.01


@pytest.mark.parametrize("kind", ["bbox", "segm", "keypoints"])
def test_pycocotools_scores_the_annotations_against_themselves_as_perfect(rendered, kind):
    truth = COCO(rendered / "cam0/annotations.json")
    field = {"segm": "segmentation"}.get(kind, kind)
    found = [
        {"score": 1.0, **{key: one[key] for key in ("image_id", "category_id", field)}}
        for one in json.loads((rendered / "cam0/annotations.json").read_text())["annotations"]
        if field in one
    ]
    scoring = COCOeval(truth, truth.loadRes(found), kind)
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1.0)


def test_masks_boxes_and_areas_are_those_that_pycocotools_makes():
    rng = np.random.default_rng(0)
    for height, width, block in [(1, 1, 1), (7, 5, 1), (30, 40, 6), (3, 3, 700)]:
        ids = rng.integers(0, 4, (height, width)).astype(np.uint16).repeat(block, 0).repeat(block, 1)
        masks = dict(coco._masks(ids))
        assert set(masks) == set(np.unique(ids)) - {0}
        for number, ours in masks.items():
            theirs = rle.encode(np.asfortranarray(ids == number).astype(np.uint8))
            assert ours["segmentation"] == {"size": theirs["size"], "counts": theirs["counts"].decode()}
            assert (ours["bbox"], ours["area"]) == (rle.toBbox(theirs).tolist(), rle.area(theirs))


def test_a_face_is_visible_from_the_front_and_hidden_from_behind(pushed, tmp_path):
    views = ["3.2,2,1.5:1.9,2,1.3", "0.6,2,1.5:1.9,2,1.3"]
    render(pushed, tmp_path, camera=views, size="320x320", every=10_000)
    front, back = (
        np.reshape(COCO(tmp_path / f"cam{k}/annotations.json").anns[1]["keypoints"], (17, 3)) for k in range(2)
    )
    assert (front[:3, 2] == 2).all() and (back[:3, 2] == 1).all() and (front[-2:, 2] == 0).all()
    assert front[1, 0] > front[0, 0] > front[2, 0] and back[5, 0] < back[6, 0]  # the person's own left


def test_the_scenes_camera_is_where_its_file_has_it(rendered):
    _, K, pose, *_ = next(frames_of(rendered / "cam5"))
    assert np.allclose(pose[:3], [[1, 0, 0, 2], [0, 0, 1, -2], [0, -1, 0, 1.2]], atol=1e-6)
    assert K[1, 1] == pytest.approx(120 / np.tan(0.35))


def test_a_written_camera_gives_the_same_pictures_again(pushed, rendered, tmp_path):
    saved = tmp_path / "my camera.JSON"
    saved.write_text((rendered / "cam0/camera.json").read_text(), encoding="utf-8-sig")
    render(pushed, tmp_path / "again", camera=saved)
    for (*_, before), (*_, after) in zip(frames_of(rendered / "cam0"), frames_of(tmp_path / "again/cam0"), strict=True):
        assert (before == after).mean() > 0.9999


def test_a_texture_is_the_right_way_up_and_repeats():
    picture = Image.fromarray(np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [9, 9, 9]]], np.uint8))
    corners = np.array([[0, 0], [2, 0], [2, 1], [0, 1.0]])
    look = TextureVisuals(uv=corners, material=matte(None, (), 1.0, picture))
    floor = trimesh.Trimesh(corners @ np.eye(2, 3), [[0, 1, 2], [0, 2, 3]], visual=look, process=False)
    above = Camera(np.array([0, 0, 1.0]), np.zeros(3), orthographic=True)
    hits = trace([TexturedSurface.of({7: [floor]})], above, np.float32([[0.2, -0.8], [1.8, -0.8], [1.2, -0.2]]))
    assert np.allclose(hits.colours, 255 * np.eye(3), atol=0.5)


def test_an_interrupted_render_resumes_to_the_same_files(tmp_path):
    def interrupt(stage, done, total):
        if stage.startswith("Rendering") and done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        render(WALK, tmp_path / "cut", size="96x64", every=25, progress=interrupt)
    with (tmp_path / "cut/cam0/annotations.journal").open("a") as journal:
        journal.write('[{"id": 3')
    reports = []
    render(WALK, tmp_path / "cut", size="96x64", every=25, progress=lambda *report: reports.append(report))
    assert reports[1][:2] == ("Rendering cam0", 3)
    assert contents(tmp_path / "cut") == contents(render(WALK, tmp_path / "whole", size="96x64", every=25)[0])


def test_other_settings_replace_a_render_only_when_asked(tmp_path):
    render(WALK, tmp_path, camera=["ego", "robot"], **SMALL)
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"other settings \(cameras\)"):
        render(WALK, tmp_path, **SMALL)
    with pytest.raises(InputError, match="no camera 'folow'"):
        render(WALK, tmp_path, camera="folow", overwrite=True)
    assert contents(tmp_path) == before
    render(WALK, tmp_path, overwrite=True, **SMALL)
    assert (tmp_path / "notes.txt").exists() and not (tmp_path / "cam1").exists()
    with pytest.raises(InputError, match="other files"):
        render(WALK, tmp_path / "cam0", overwrite=True)


@pytest.mark.parametrize("workers", [1, 2])
def test_each_sound_run_of_a_folder_is_rendered(cli, tmp_path, workers):
    for name in "abc":
        shutil.copytree(WALK, tmp_path / "runs" / name)
    (tmp_path / "runs/b/motion.npz").write_bytes(b"PK")
    result = cli("render", "runs", "--out", "data", "--size", "96x64", "--every", 90, "--workers", workers)
    assert result.exit_code == 2 and "2 of 3 runs were rendered. Job b" in result.stderr
    assert sorted(path.parts[-3] for path in tmp_path.glob("data/*/cam0/annotations.json")) == ["a", "c"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"camera": "1,2:3,4"}, "X,Y,Z:X,Y,Z"),
        ({"camera": "1,2,3:1,2,3"}, "two different places"),
        ({"camera": "1,2,nan:0,0,0"}, "X,Y,Z:X,Y,Z"),
        ({"camera": "missing.json"}, "cannot be read"),
        ({"camera": []}, "from 1 to 64 cameras"),
        ({"every": 0}, "--every"),
        ({"size": "big"}, "--size"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        render(WALK, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"K": [[0, 0, 0], [0, 0, 0], [0, 0, 1]]}, "K must be"),
        ({"world_from_camera": np.diag([1, 1, -1, 1]).tolist()}, "must be a rotation"),
        ({"world_from_camera": [np.eye(4).tolist()] * 2}, "does not fit"),
        ({"world_from_camera": [np.eye(4).tolist()] * 2, "frames": [5, 2]}, "must rise"),
        ({"size": [10**5, 10]}, "each side"),
        ({"size": [96.5, 64]}, "`size` must be 2 whole numbers"),
        ({"K": [[90, 0, -np.inf], [0, 90, 32], [0, 0, 1]]}, "`K` must be 3x3 finite"),
        ({"format": "99"}, "has format 99"),
        ({"format": 99}, "Upgrade"),
    ],
)
def test_a_wrong_camera_file_is_refused_by_its_fault(tmp_path, change, message):
    sound = {"K": [[90, 0, 48], [0, 90, 32], [0, 0, 1]], "size": [96, 64], "world_from_camera": np.eye(4).tolist()}
    (tmp_path / "camera.json").write_text(json.dumps(sound | change))
    with pytest.raises(InputError, match=message):
        render(WALK, tmp_path / "out", camera=tmp_path / "camera.json")


def test_a_stored_render_of_format_1_is_resumed_and_its_camera_is_read(tmp_path):
    stored = shutil.copytree(WALK.with_name("sensors"), tmp_path / "stored")
    before = contents(stored)
    assert contents(render(WALK, stored, size="96x64", every=90)[0]) == before
    render(WALK, tmp_path / "again", camera=stored / "cam0/camera.json")
    for (*_, then), (*_, now) in zip(frames_of(stored / "cam0"), frames_of(tmp_path / "again/cam0"), strict=True):
        assert ((then == 1) == (now == 1)).mean() > 0.999
