import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.stored import RECORD

PATIENCE_MS = 50_000


@pytest.fixture(scope="session")
def odd_name():
    """HTML, Markdown, a template and a path at once."""
    return '"><img src=x onerror=alert(1)> **a** [b](c) {{7*7}}/../box'


@pytest.fixture(scope="session")
def odd_room(room, odd_name, tmp_path_factory):
    """The box is in the very middle."""
    scene = room(box=(3.5, 2), sofa=(6.3, 2, 180))
    instances = [replace(one, name=odd_name) if one.name == "box" else one for one in scene.instances]
    path = tmp_path_factory.mktemp("scene") / "room.glb"
    path.write_bytes(scene_glb(replace(scene, instances=tuple(instances))))
    return path


@pytest.fixture(scope="session")
def odd_run(make_run, odd_room):
    return make_run("carry the box to the sofa", odd_room, start=(2.4, 2))


@pytest.fixture
def edited(odd_run, tmp_path):
    """Makes a copy of the run with other keys in its record, and other arrays."""

    def edit(name="run", arrays=None, **keys):
        folder = shutil.copytree(odd_run.folder, tmp_path / name)
        (folder / RECORD).write_text(json.dumps(odd_run.record | keys))
        np.savez(folder / "motion.npz", format=1, **vars(odd_run.motion) | (arrays or {}))
        return folder

    return edit


@pytest.fixture
def page(browser):
    """A small window. Any script error or dialog fails the test."""
    page, faults = browser.new_page(viewport={"width": 720, "height": 720}, device_scale_factor=0.5), []
    expect.set_options(timeout=PATIENCE_MS)
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    yield page
    page.close()
    assert not faults
