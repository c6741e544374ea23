"""The pages as a user meets them. What three.js has posed is compared with the run's own files."""

import io
import re
import signal
import subprocess
import sys
from threading import Event

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import chois_scene
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.index import Entry, append_entry
from chois_scene.io.runs.replay import load_replay
from chois_scene.options import GenerationConfig, Options
from chois_scene.pipeline.session import Session
from chois_scene.viewer.server import ANY_PORT
from chois_scene.viewer.viewing import page_of_runs, page_to_direct

POSED = """([low, high, place]) => {
    const nodes = window.__viserMutable?.nodeRefFromName ?? {}, boxes = [];
    nodes["/world/take/person"]?.traverse(mesh => {
        if (mesh.isSkinnedMesh) { mesh.computeBoundingBox(); boxes.push(mesh.boundingBox); }
    });
    const near = (got, wanted) => got?.toArray().every((x, axis) => Math.abs(x - wanted[axis]) < 0.002);
    const box = boxes.length && boxes.reduce((all, one) => all.union(one));
    return box && near(box.min, low) && near(box.max, high) && near(nodes["/world/objects/0"]?.position, place);
}"""
TEXTURED = """() => window.__viserMutable.nodeRefFromName["/world/take/person/primitive_0"]?.children[0].material.map"""
SHOWN = """place => window.__viserMutable.nodeRefFromName["/world/objects/0"]?.position.toArray()
    .every((x, axis) => Math.abs(x - place[axis]) < 0.002)"""
AT_FRAME = "frame => Math.abs(document.querySelector('input[inputmode]').value - frame) < 5"
QUICK = GenerationConfig(pictures=False, denoising_steps=4)
NOTE_THE_PLAN = """() => new MutationObserver(() => {
    if (!document.querySelector("[role=timer]")) window.planned ??= document.body.innerText.match(/Planned: .*/)?.[0];
}).observe(document.body, {subtree: true, childList: true})"""

TYPE_AT_ONCE = """(box, words) => {
    const setValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;
    for (let letters = 1; letters <= words.length; letters++) {
        setValue.call(box, words.slice(0, letters));
        box.dispatchEvent(new Event("input", {bubbles: true}));
    }
    box.form.requestSubmit();
}"""


def wait_until_sent(page):
    """viser drops a message if another follows within 50 ms. Timers keep their order, however busy the page is."""
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(done => setTimeout(done, 60)) }")


def say(page, instruction):
    wait_until_sent(page)
    box = page.locator("form").get_by_role("textbox")
    box.fill(instruction)
    box.press("Enter")
    wait_until_sent(page)


def wait_for_pose(page, replay, frame):
    """Until the skinned person's bounds and the object are within 2 mm of that frame's."""
    skin = replay.body.skin(replay.poses.joints[frame], replay.poses.global_rotations[frame])
    wanted = np.array([skin.min(axis=0), skin.max(axis=0), replay.tracks.object_poses[frame, 0, :3, 3]])
    page.wait_for_function(POSED, arg=wanted.tolist(), polling=300)


def shirt_share(page):
    """Of the pixels in the middle of the view."""
    page.add_style_tag(content=".mantine-Notifications-root, #caption { display: none }")
    picture = Image.open(io.BytesIO(page.screenshot(clip={"x": 0, "y": 100, "width": 320, "height": 300})))
    red, green, blue = np.asarray(picture.convert("RGB"), float).T
    return np.mean((blue > red + 40) & (green > red + 25) & (blue < green + 50))


@pytest.fixture
def directed(odd_room, tmp_path):
    command = [sys.executable, "-m", "chois_scene", "view", "--scene", odd_room, "--start", "2.4,2", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
        finally:
            process.terminate()
            output = process.communicate(timeout=60)
    assert (process.returncode, output) == (128 + signal.SIGTERM, ("", ""))


def test_a_scene_is_directed_scrubbed_and_saved(odd_run, directed, page, odd_name, tmp_path):
    page.goto(directed)
    frame = page.locator("input[inputmode]").first

    say(page, "<b>dance</b> *now*")
    expect(page.get_by_role("alert").filter(has_text="Cannot understand")).to_contain_text("<b>dance</b> *now*")
    canvas = page.locator("canvas").first.bounding_box()
    page.mouse.click(canvas["width"] / 2, canvas["height"] / 2)
    expect(page.get_by_text("It can be moved.").locator("..")).to_contain_text(odd_name)

    page.evaluate(NOTE_THE_PLAN)  # since it may be on show only briefly before the take
    say(page, "carry the box to the sofa")
    replay = load_replay(odd_run.folder)
    expect(frame).to_have_value(re.compile("^[1-9]"))  # it plays by itself
    page.get_by_role("slider").press("End")  # scrubbing pauses
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert page.evaluate("window.planned") == f"Planned: 1. carry {odd_name} near sofa"
    carrying = int(np.median(np.flatnonzero(replay.tracks.phase == 3)))
    frame.fill(str(carrying))
    wait_for_pose(page, replay, carrying)
    assert shirt_share(page) > 0.003

    say(page, "now carry it to the left of the sofa")
    expect(page.get_by_role("heading")).to_have_text("carry the box to the sofa. now carry it to the left of the sofa")
    page.get_by_role("slider").press("End")
    page.get_by_role("button", name="Save as a run").click()
    expect(page.get_by_text("Saved as")).to_contain_text(str(tmp_path / "runs"))
    (folder,) = (tmp_path / "runs").iterdir()
    saved = load_replay(folder)
    assert [step["object"] for step in saved.run.record["steps"]] == [odd_name] * 2
    assert (folder / "animation.glb").is_file()
    wait_for_pose(page, saved, -1)
    frame.fill("0")  # a menu says nothing when its present choice is chosen again
    expect(page.get_by_label("Step")).to_have_value(f"1. carry {odd_name} near sofa")
    page.get_by_label("Step").click()
    page.get_by_role("option", name=f"2. carry {odd_name} left of sofa").click()
    expect(frame).to_have_value(str(len(replay.poses) - 1))
    page.keyboard.press("Space")  # the menu has let go of the keyboard
    expect(frame).not_to_have_value(str(len(replay.poses) - 1))
    page.keyboard.press("Space")  # or it would play on from where it is sent
    bar = page.evaluate("document.querySelector('[data-frames]').getBoundingClientRect().toJSON()")
    page.mouse.click(bar["x"] + bar["width"] / 4, bar["y"] + 5)
    page.wait_for_function(AT_FRAME, arg=len(saved.poses) / 4, polling=100)
    assert page.locator("img[src=x], b, a[href=c]").count() == 0

    wait_until_sent(page)
    page.get_by_role("button", name="Undo").dblclick()
    expect(page.get_by_text("Undone:")).to_have_count(2)
    expect(page.get_by_role("timer")).to_be_hidden()
    page.get_by_role("button", name="Redo").click()
    expect(page.get_by_role("heading")).to_have_text("carry the box to the sofa")
    wait_for_pose(page, replay, -1)


def test_a_place_is_pointed_at_and_work_waits_its_turn(room, page, tmp_path, monkeypatch):
    (tmp_path / "room.glb").write_bytes(scene_glb(room(box=(2.6, 2), coffee_table=(6, 3.4))))
    began, go_on, plan = Event(), Event(), Session.plan

    def plan_when_let(*given):
        began.set()
        assert go_on.wait(120)
        return plan(*given)

    monkeypatch.setattr(Session, "plan", plan_when_let)
    with page_to_direct(tmp_path / "room.glb", Options(start=(1.7, 2)), QUICK, tmp_path / "runs", ANY_PORT) as address:
        page.goto(address)
        box, alert = page.locator("form").get_by_role("textbox"), page.get_by_role("alert")
        say(page, "walk to the box")
        assert began.wait(60)
        for button in ("Cancel", "Undo"):
            page.get_by_role("button", name=button).click()
            wait_until_sent(page)
        box.evaluate(TYPE_AT_ONCE, "sit down")  # as a busy page gets keys: no letter may be lost
        expect(page.get_by_text("Next:")).to_have_text(["Next: Undo", "Next: 'sit down'"])
        go_on.set()
        expect(alert.filter(has_text="Cancelled.")).to_contain_text("this was not done: Undo")
        say(page, "put the box here")
        expect(alert.filter(has_text="first click the floor")).to_be_visible()
        say(page, "push the cofee table to the box")
        expect(alert.filter(has_text="cofee")).to_have_text(re.compile(r"Did you mean 'coffee table'[^.]*\?\s*$"))
        page.get_by_label("Movable things").check()
        expect(page.get_by_text("Can be moved:")).to_have_text("Can be moved: box, coffee_table.")

        canvas = page.locator("canvas").first.bounding_box()
        page.mouse.click(canvas["width"] / 2, canvas["height"] / 2)
        clicked = page.get_by_text("clicked at").inner_text().rpartition(" ")[2].split(",")
        go_on.clear()
        say(page, "put the box there")
        page.get_by_role("button", name="Save as a run").click()
        expect(page.get_by_text("Next: Save as a run")).to_be_visible()
        go_on.set()
        expect(page.get_by_text("Saved as /")).to_be_visible()
        (folder,) = (tmp_path / "runs").iterdir()
        assert np.allclose(
            chois_scene.load_run(folder).motion.object_poses[-1, 0, :2, 3], np.float64(clicked), atol=0.1
        )
        say(page, "put the box on the coffee table")
        say(page, "push it near the wall")
        expect(alert.filter(has_text="push it")).to_contain_text("'it' may stand for any of 'box' and 'coffee table'")


def test_a_batch_is_filtered_by_scene_and_outlives_its_damaged_runs(edited, painted_run, magenta_share, page, tmp_path):
    for job, scene in enumerate(["homes/loft.glb", "homes/studio.glb", "homes/studio.glb"]):
        append_entry(tmp_path, Entry(str(job), f"task {job}", scene, 0, "", [], "passed", folder=f"runs/{job}"))
    append_entry(tmp_path, Entry("3", "task 3", "room.glb", 0, "", [], "passed", folder=str(painted_run.folder)))
    replay, cut = load_replay(edited("runs/0", instruction="whole")), edited("runs/1") / "motion.npz"
    cut.write_bytes(cut.read_bytes()[:9000])
    with page_of_runs(tmp_path, port=ANY_PORT) as address:
        page.goto(address)
        expect(page.get_by_role("heading")).to_have_text("whole")
        page.get_by_role("button", name="Pause", exact=True).click()
        words = page.get_by_role("textbox").first  # viser ties no label to a box for text
        alert = page.get_by_role("alert").filter(has_not_text="WebGL")
        words.fill("Studio")
        expect(page.get_by_text("runs match")).to_have_text("2 of 4 runs match.")
        expect(alert).to_contain_text("runs/1 is not a readable run folder")
        page.get_by_label("Run", exact=True).click()
        expect(page.get_by_role("option")).to_have_text(["1: task 1", "2: task 2"])
        page.get_by_role("option").last.click()
        expect(alert).to_contain_text("runs/2 is not a readable run folder")

        words.fill("task 3")
        expect(page.get_by_role("heading")).to_have_text("wait 1 second")
        page.get_by_role("slider").press("End")
        page.wait_for_function(TEXTURED, polling=300)
        assert magenta_share(io.BytesIO(page.screenshot())) > 0.002
        words.fill("loft")
        expect(page.get_by_role("heading")).to_have_text("whole")
        page.get_by_role("slider").press("End")
        expect(alert).to_be_hidden()
        page.wait_for_function(SHOWN, arg=replay.tracks.object_poses[-1, 0, :3, 3].tolist(), polling=300)
        assert shirt_share(page) > 0.003


def test_the_exported_page_plays_with_no_server(edited, page, odd_name, tmp_path):
    folder = edited(instruction=f"</script></body>{odd_name}")
    (path,) = chois_scene.export(folder, tmp_path / "take.html")
    assert {one.name for one in tmp_path.iterdir()} == {"run", "take.html"}
    asked, replay = [], load_replay(folder)
    page.context.set_offline(True)
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 320, "height": 500})
    page.goto(path.as_uri())
    page.wait_for_function("parseFloat(document.querySelector('input[inputmode]')?.value) > 0.2", polling=300)
    page.keyboard.press("Space")
    expect(page.locator("#caption")).to_have_text(f"</script></body>{odd_name}")
    for frame in (210, 30):  # going back plays it again from the start
        page.locator("input[inputmode]").fill(f"{frame / 30 + 0.01}")
        wait_for_pose(page, replay, frame)
    expect(page).to_have_title(f"</script></body>{odd_name}")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    page.get_by_role("button", name="Show scene tree").click()
    expect(page.locator("#caption")).to_be_hidden()
    page.get_by_role("button", name="Hide scene tree").click()
    assert shirt_share(page) > 0.003
    assert [url for url in asked if not url.startswith(("blob:", "data:"))] == [path.as_uri()]
