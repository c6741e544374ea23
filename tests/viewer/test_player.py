from dataclasses import replace
from html import unescape

import numpy as np
import pytest
import trimesh
from PIL import Image

from chois_scene import InputError
from chois_scene.geometry.transforms import X, Z
from chois_scene.io.runs.index import Entry, append_entry
from chois_scene.io.runs.replay import load_replay
from chois_scene.viewer import markup
from chois_scene.viewer.layers import CUT_M, SceneLayer, cut_low
from chois_scene.viewer.playback import Playback
from chois_scene.viewer.player import Player, set_value
from chois_scene.viewer.run_browser import RunBrowser
from chois_scene.viewer.run_list import RunList
from chois_scene.viewer.server import ANY_PORT, serving


@pytest.fixture
def player():
    with serving(ANY_PORT) as server:
        yield Player(server)


@pytest.fixture(scope="module")
def playback(odd_run):
    return Playback.of(load_replay(odd_run.folder))


def node(player, path):
    return player.server.scene.get_handle_by_name(f"/world{path}")


def picked(player, origin, direction):
    found = player.view.picked(np.array(origin) + node(player, "").position, direction)
    return found and found[0].name


def test_the_clock_keeps_the_speed_and_loops_or_waits_at_the_end(player, playback):
    player.play(playback)
    for speed, seconds, frame in (("1x", 2.0, 60), ("0.25x", 2.0, 75), ("4x", 60.0, 0)):
        set_value(player._speed, speed)
        player.tick(seconds)
        assert player._frame.value == frame
        assert np.allclose(node(player, "").position, -playback.focus[frame], atol=1e-4)
    player.play(playback, looping=False)
    player.tick(60.0)
    assert (player._frame.value, player._button.label) == (playback.frames - 1, "Play")
    player.toggle()
    player.tick(0.0)
    assert (player._frame.value, player._button.label) == (0, "Pause")


@pytest.mark.parametrize("name", ["walls", "paths", "waypoints", "contacts", "failed_checks"])
def test_a_switch_shows_and_hides_its_own_layer(player, playback, name):
    player.play(playback)
    for shown in (True, False):
        set_value(player._checkboxes[name], shown)
        player.tick(0.0)
        assert node(player, "/walls" if name == "walls" else f"/take/{name}").visible == shown


def test_shadows_are_off_until_they_are_switched_on(player):
    assert not player.view._sun.cast_shadow
    player.switch_on_shadows()
    player.tick(0.0)
    assert player.view._sun.cast_shadow


def test_contacts_are_marked_only_while_they_last(player, playback):
    player.play(playback)
    hand, held = node(player, "/take/contacts/left_hand"), playback.holds[0][0] + 20
    assert not hand.visible
    player.go_to(held)
    player.tick(0.0)
    assert hand.visible
    assert np.allclose(hand.position, playback.replay.poses.palms[held, 0], atol=1e-3)


def test_a_click_finds_an_object_where_it_now_is(player, playback, odd_name):
    first, last = playback.replay.tracks.object_poses[[0, -1], 0, :3, 3] + 3 * Z
    player.play(playback)
    assert [picked(player, place, -Z) for place in (first, last)] == [odd_name, "floor"]
    player.go_to(playback.frames - 1)
    player.tick(0.0)
    assert [picked(player, place, -Z) for place in (first, last)] == ["floor", odd_name]
    assert picked(player, first, Z) is None


def test_a_click_goes_over_cut_walls_and_through_their_doors(player, room):
    scene = room(door_m=0.9, fridge=(6, 1))
    cloud = trimesh.PointCloud([[6.0, 2.0, 0.2], [6.0, 2.1, 0.2]])
    player.show_scene(scene.with_instance(replace(scene["fridge"], name="scan", parts=(cloud,))))
    rays = [0, 1, 1.0], [0, 1, 0.2], [0, 2, 0.2]
    assert [picked(player, origin, X) for origin in rays] == ["fridge", "wall", "scan"]
    set_value(player._checkboxes["walls"], True)
    player.tick(0.0)
    assert [picked(player, origin, X) for origin in rays] == ["wall", "wall", "scan"]
    ((distance, _),) = cut_low([scene["wall"]]).hits(np.array([3.5, 1.0, 2.0]), -Z)
    assert distance == pytest.approx(2.0 - CUT_M, abs=0.005)


def test_a_texture_reaches_the_page_and_plain_parts_are_one_mesh(apartment):
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.new("RGB", (2, 2), "red"), metallicFactor=1.0)
    textured = trimesh.creation.box(visual=trimesh.visual.TextureVisuals(np.zeros((8, 2)), material))
    glb = SceneLayer([("cube", textured), *(("sofa", part) for part in apartment["sofa"].parts)]).glb()
    cube, sofa = trimesh.load_scene(trimesh.util.wrap_as_stream(glb), "glb").geometry.values()
    assert cube.visual.material.baseColorTexture.getpixel((0, 0)) == (255, 0, 0)
    assert (cube.visual.material.metallicFactor, material.metallicFactor) == (0, 1)
    assert np.allclose(sofa.bounds, apartment["sofa"].bounds, atol=1e-5)


@pytest.mark.parametrize("check", ["pop_m_s2", "object_pop_m_s2", "object_scene_frames", "body_scene_frames"])
def test_a_failed_check_is_shown_when_it_fails(player, edited, odd_run, playback, check):
    joints, poses = odd_run.motion.joints.copy(), odd_run.motion.object_poses.copy()
    frame, sofa = playback.holds[0][0] + 50, playback.replay.scene["sofa"].position
    if check.startswith("object"):
        poses[frame, 0, :3, 3] = sofa
    else:
        joints[frame, :, :2] += sofa[:2] - joints[frame, 0, :2]
    checks = [{"name": check, "value": 9.0, "limit": 1.0, "passed": False, "step": 0}]
    faulty = Playback.of(load_replay(edited(arrays={"joints": joints, "object_poses": poses}, checks=checks)))
    player.play(faulty)
    player._go_to_fault()
    player.tick(0.0)
    assert abs(player._frame.value - frame) <= 6
    assert f"{check} is 9.0 (limit 1)" in player._checks.content


def test_names_are_escaped_in_all_the_markup(playback, odd_name):
    twice = replace(playback, record=playback.record.model_copy(update={"steps": playback.record.steps * 2}))
    for html in (markup.note([odd_name]), markup.timeline(playback, 0), markup.caption(twice)):
        assert odd_name in unescape(html)
        assert "<img" not in html


def test_a_batch_lists_its_runs_and_a_damaged_one_spoils_no_other(player, edited, tmp_path):
    for job, outcome in enumerate(["passed", "impossible", "failed_check", "passed"]):
        folder = f"runs/{job}" if outcome != "impossible" else None
        append_entry(tmp_path, Entry(str(job), f"task {job}", "room", 0, "", [], outcome, folder=folder))
        edited(f"runs/{job}", instruction=f"task {job}")
    (tmp_path / "runs/2/motion.npz").write_bytes(b"PK")
    run_list = RunList.of(tmp_path)
    listing = RunBrowser(player, run_list, lambda run: Playback.of(load_replay(run)))
    assert listing._menu.options == ("0: task 0", "2 (failed a check): task 2", "3: task 3")
    assert (run_list.summary, player.run_view.playback.title) == ("3 of 4 jobs have a motion.", "task 0")
    set_value(listing._words, "FAILED")
    assert player.run_view is None and "not a readable run folder" in listing._status.content
    set_value(listing._words, "")
    listing._turn(1)
    assert (player.run_view.playback.title, listing._status.content) == ("task 3", "")
    assert [run.name for run in RunList.of(tmp_path / "runs").folders.values()] == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    "checks", [7, [{"name": "jerk_m_s3"}], [{"name": "a", "value": 1, "limit": 0, "passed": False, "step": 5}]]
)
def test_damaged_checks_are_named(edited, checks):
    with pytest.raises(InputError, match=r"is damaged: .*`checks`"):
        Playback.of(load_replay(edited(checks=checks)))
