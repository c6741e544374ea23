import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from trimesh import Trimesh

import chois_scene
from chois_scene import InputError, export
from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.characters.bone_names import NAMED, joint_named, read_table
from chois_scene.characters.loading import character_of, chosen_character, own_body
from chois_scene.geometry.textures import Texture
from chois_scene.geometry.transforms import transform
from chois_scene.interaction.own_hands import with_own_hands
from chois_scene.io.exports.amass import NEUTRAL_PELVIS
from chois_scene.io.exports.file_frames import Y_UP_FROM_Z_UP
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.exports.joint_names import NAMES
from chois_scene.io.runs.replay import load_replay
from chois_scene.rendering.atlas import Atlas
from chois_scene.rendering.raycast import Surface

RIGS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/rigs.py"))
Rig = RIGS["Rig"]


def body_in(file, bones=None, height=None):
    return own_body(chosen_character(file, bones, height))


@pytest.fixture(scope="module")
def walk(make_run, room):
    return make_run("walk to the sofa", room(sofa=(3, 2, 180)), start=(1, 2, 0))


@pytest.fixture(scope="module")
def rigged(walk, tmp_path_factory):
    """The bundled body, with Unreal's names."""
    return export(walk, tmp_path_factory.mktemp("rig") / "rig.glb", names="unreal", no_scene=True, fps=1)[0]


@pytest.mark.parametrize(
    "bone",
    [
        "mixamorig:LeftForeArm",
        "mixamorig1LeftForeArm",
        "lowerarm_l",
        "leftLowerArm",
        "J_Bip_L_LowerArm",
        "DEF-forearm.L",
    ],
)
def test_a_bone_is_known_by_any_of_its_names(bone):
    assert joint_named(bone) == "left_elbow"


@pytest.mark.parametrize("bone", ["lowerarm_twist_01_l", "ik_hand_l", "LeftHandIndex1", "HeadTop_End", "Hips"])
def test_a_helper_bone_is_not_taken_for_a_limb(bone):
    assert joint_named(bone) is None


@pytest.mark.parametrize("names", ["mixamo", "unreal"])
def test_the_bundled_body_comes_back_from_its_own_export(walk, tmp_path, names):
    (file,) = export(walk, tmp_path / "rig.glb", names=names, no_scene=True, fps=1)
    character, usual = character_of(chosen_character(file, None, None)), bundled_body().skeleton
    assert tuple(character.document["nodes"][bone]["name"] for bone in character.bones) == NAMES[names]
    assert_allclose(character.body.skeleton.offsets, usual.offsets, atol=0.006)
    assert character.body.skeleton.height_m == pytest.approx(usual.height_m, abs=0.002)


def test_an_a_pose_gives_the_skeleton_of_the_t_pose(rigged, tmp_path):
    posed = RIGS["a_posed"](rigged, tmp_path / "a.glb")
    rig = Rig(posed)
    assert rig.worlds(False)[rig.numbers["hand_l"], 0, 1, 3] < 1.1
    assert_allclose(body_in(posed).skeleton.offsets, body_in(rigged).skeleton.offsets, atol=0.002)


@pytest.mark.skipif(not shutil.which("blender"), reason="needs `blender` on the PATH")
def test_an_fbx_gives_the_skeleton_of_the_glb(walk, rigged, tmp_path):
    (file,) = export(walk, tmp_path / "rig.fbx", names="mixamo", no_scene=True, fps=1)
    assert_allclose(body_in(file).skeleton.offsets, body_in(rigged).skeleton.offsets, atol=0.002)


@pytest.mark.parametrize(("delimiter", "encoding", "end"), [(",", "utf-8", "\n"), ("; ", "utf-8-sig", "\r\n")])
def test_other_names_are_asked_for_and_read_from_a_table(rigged, tmp_path, delimiter, encoding, end):
    rig, own = Rig(rigged), dict(zip(sk.JOINT_NAMES, NAMES["unreal"]))
    for number, joint in enumerate(NAMED):
        rig.nodes[rig.numbers[own[joint]]]["name"] = f"Knöchel {number}"
    with pytest.raises(InputError, match=r"no bone has .* left_hip.*--bones.*Knöchel 3"):
        body_in(file := rig.save(tmp_path / "other.glb"))
    rows = ["Joint,Bone", *(f"{joint},Knöchel {number}" for number, joint in enumerate(NAMED)), ""]
    (table := tmp_path / "bones.csv").write_bytes(end.join(rows).replace(",", delimiter).encode(encoding))
    assert_allclose(body_in(file, table).skeleton.offsets, body_in(rigged).skeleton.offsets)


def test_a_table_of_bones_may_have_a_title_and_other_columns(tmp_path):
    (table := tmp_path / "bones.csv").write_text("Ana's rig\n\nnote;Bone;Joint\nchecked;Bip01\xa0Head;head\n", "utf-8")
    assert read_table(table) == {"head": "Bip01 Head"}


def test_a_rig_in_centimetres_is_refused_until_it_is_given_a_height(rigged, tmp_path):
    rig = Rig(rigged)
    rig.nodes[rig.numbers["person"]].update(scale=[100] * 3, rotation=[0.5**0.5, 0, 0, 0.5**0.5])  # and z up
    with pytest.raises(InputError, match=r"172 m tall.*--height"):
        body_in(file := rig.save(tmp_path / "large.glb"))
    assert_allclose(body_in(file, height=1.72).skeleton.offsets, body_in(rigged).skeleton.offsets, atol=0.002)


def test_what_is_no_character_is_named(rigged, tmp_path):
    (cut := tmp_path / "cut.glb").write_bytes(rigged.read_bytes()[:5000])
    for options, words in [
        ({"body": rigged}, "--character"),
        ({"character": cut}, "cut off"),
        ({"character": tmp_path / "gone.vrm"}, "does not exist"),
        ({"bones": cut}, "--character"),
        ({"character": rigged, "betas": "1"}, "--betas"),
    ]:
        with pytest.raises(InputError, match=words):
            chois_scene.run("walk to the sofa", out=tmp_path / "run", **options)


@pytest.mark.parametrize("name", ["mixamo_names.glb", "cryptovoxels.vrm"])
def test_the_exported_rig_does_what_the_run_recorded(shared, room, tmp_path, name):
    file, scene = shared / "data/characters" / name, room(box=(2.5, 2), sofa=(5, 2, 180))
    run = chois_scene.run(
        "push the box near the sofa", scene=scene, start=(1.5, 2, 0), character=file, out=tmp_path / "run"
    )
    rig, source, replay = Rig(run.folder / "animation.glb"), Rig(file), load_replay(run.folder)
    assert run.passed and source.numbers.keys() <= rig.numbers.keys()
    assert source.gltf["materials"][0]["name"] in [one.get("name") for one in rig.gltf["materials"]]
    worlds = rig.worlds()
    for joint, bone in enumerate(character_of(replay.record.body).bones):
        if bone is not None:
            played = transform(Y_UP_FROM_Z_UP.T, worlds[rig.numbers[source.nodes[bone]["name"]], :, :3, 3])
            assert_allclose(played, run.motion.joints[:, joint], atol=0.002)
    skin, _ = rig.surface(worlds[:, 0], list(range(len(rig.nodes))))
    assert abs(skin[:, 1].min()) < 0.015
    with np.load(export(run, tmp_path / "take.npz")[0]) as amass:
        assert_allclose(amass["trans"] + NEUTRAL_PELVIS, run.motion.joints[:, sk.PELVIS], atol=1e-4)
    assert np.array_equal(replay.body.faces, body_in(file).faces)


def test_a_character_with_nothing_else_to_add_is_put_in_the_users_own_room(rigged, room, tmp_path):
    (file := tmp_path / "room.glb").write_bytes(scene_glb(room(sofa=(5, 2, 180))))
    run = chois_scene.run("wait 1 second", scene=file, character=rigged, out=tmp_path / "run")
    (alone,) = export(run, tmp_path / "alone.glb", no_scene=True)
    bones, in_room = Rig(rigged).numbers.keys(), Rig(run.folder / "animation.glb").numbers.keys()
    assert bones <= Rig(alone).numbers.keys() <= in_room and "sofa" in in_room


def test_its_texture_is_in_the_videos_the_preview_and_the_sensors(painted_run, magenta_share, tmp_path):
    assert (load_replay(painted_run.folder).body.baked_colours() == 255).all()
    (still,) = export(painted_run, tmp_path / "still.png", size="320x240")
    chois_scene.render(painted_run, out=tmp_path / "seen", size="160x120", every=30)
    for picture in (still, painted_run.folder / "preview.png", tmp_path / "seen/cam0/rgb/000030.png"):
        assert magenta_share(picture) > 0.003


def test_rays_go_through_what_a_material_cuts_out():
    card = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], float)
    picture = Image.new("RGBA", (2, 1), "red")
    picture.putpixel((1, 0), (255, 0, 0, 0))
    vertices, faces = np.vstack([card, card - [0, 0, 1]]), np.arange(6).reshape(2, 3)
    atlas = Atlas.of([Texture(card[None, :, :2], picture, True), Texture.plain(1)], vertices, faces)
    cards, down = Surface(vertices, faces, np.full((6, 3), 255), atlas=atlas), np.tile([0.0, 0, -1], (2, 1))
    distances, met, weights = cards.cast(np.array([[0.2, 0.1, 1], [0.7, 0.1, 1]]), down)
    assert_allclose(distances, [1, 2], atol=1e-5)
    assert_allclose(cards.sample(met, weights)[0], [[255, 0, 0], [255, 255, 255]], atol=0.01)


def test_a_thick_hand_stays_out_of_what_it_holds(room):
    usual = bundled_body()
    on_hands = np.abs(usual.vertices[:, :1]) > usual.skeleton.rest_joints[sk.WRISTS[0], 0]
    normals = Trimesh(usual.vertices, usual.faces, process=False).vertex_normals
    gloved = replace(usual, vertices=usual.vertices + 0.008 * on_hands * normals)
    scene = room(box=(2.5, 2), sofa=(5, 2, 180))
    timeline = chois_scene.plan("push the box near the sofa", scene=scene).steps[0].timeline
    bare, thick = (with_own_hands(timeline, body).contacts for body in (usual, gloved))
    for planned, one, other in zip(timeline.contacts, bare, thick, strict=True):
        assert abs((planned.position - one.position) @ planned.normal) < 0.01
        assert (one.position - other.position) @ planned.normal == pytest.approx(0.008, abs=0.004)


def test_short_shins_perch_on_a_seat(shared, room, tmp_path):
    file, scene = shared / "data/characters/cryptovoxels.vrm", room(sofa=(3, 2, 180))
    run = chois_scene.run("sit on the sofa", scene=scene, start=(1.8, 2, 0), character=file, out=tmp_path / "run")
    usual = chois_scene.plan("sit on the sofa", scene=scene, start=(1.8, 2, 0), height=run.record["height"]).to_json()
    assert run.passed and run.record["steps"][0]["seat"]["behind"] < usual["steps"][0]["seat"]["behind"] - 0.04
