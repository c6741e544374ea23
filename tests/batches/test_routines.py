"""Everyday tasks, as `populate` draws and words them."""

import json
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import pytest

from chois_scene.batches.routines import ROUTINES, everyday_tasks
from chois_scene.batches.scene_index import index_scene, with_everyday_things
from chois_scene.batches.task_filter import TaskFilter
from chois_scene.batches.wording import sentence_for
from chois_scene.core.steps import ACTIONS
from chois_scene.geometry.transforms import rigid
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.index import read_index
from chois_scene.language.relations import RELATION_KINDS
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance

EVERYTHING = TaskFilter(tuple(ACTIONS), tuple(RELATION_KINDS), steps=(1, 4))


@pytest.fixture(scope="module")
def home(room):
    scene = room(
        sofa=(6.4, 2, 180), table=(2, 2), chair=(2, 1.3, 90), shelf=(4, 3.8, -90), bin=(4, 0.4), plant=(5, 0.4)
    )
    for name, x in (("book", 1.7), ("cup", 2.3)):
        thing = Instance(name, name, (block((-0.05, 0.05), (-0.05, 0.05), (0, 0.1), WHITE),))
        scene = scene.with_instance(thing.transformed(rigid(np.eye(3), np.array([x, 2.2, scene["table"].size[2]]))))
    return scene


@pytest.fixture(scope="module")
def index(home):
    return with_everyday_things(index_scene(home, []), home)


def test_routines_are_varied_never_repeat_and_put_things_where_they_belong(index):
    tasks = [task.steps for task in everyday_tasks(index, EVERYTHING, Random(0))]
    steps = [step for task in tasks for step in task]
    assert len(set(tasks)) == len(tasks) > len(ROUTINES)
    assert {step.action for step in steps} == {"carry", "take", "walk", "wait", "sit", "lie", "stand", "look"}
    places = {thing: {step.landmarks for step in steps if step.object == thing} for thing in ("book", "cup")}
    assert places["book"] - places["cup"] == {("sofa",), ("bin",)}
    assert not [step for step in steps if step.object and "table" in step.landmarks]  # both are there already


def test_each_routine_is_worded_as_exactly_its_steps(index, home):
    tasks = {tuple(step.action for step in one.steps): one for one in everyday_tasks(index, EVERYTHING, Random(0))}
    for task in tasks.values():
        assert sentence_for(task.steps, home, Random(task.seed))[1], task.steps


def test_options_narrow_the_routines(index):
    narrow = replace(EVERYTHING, actions=("sit", "wait"), landmarks=("couch",), steps=(2, 3))
    tasks = [task.steps for task in islice(everyday_tasks(index, narrow, Random(0)), 9)]
    assert [[(step.action, step.landmarks) for step in task] for task in tasks] == [[("sit", ("sofa",)), ("wait", ())]]


def test_populate_draws_both_kinds_unless_told_and_resumes_with_its_own(cli, here, home, tmp_path):
    (tmp_path / "home.glb").write_bytes(scene_glb(home))
    command = "populate", "home.glb", "--plan-only", "--actions", "walk,wait", "--count"
    assert cli(*command, 2, "--out", "both").exit_code == 0
    waits = ["wait" in (step["action"] for step in entry.steps) for entry in read_index(Path("both"))]
    assert sorted(waits) == [False, True]
    command = "populate", "home.glb", "--plan-only", "--actions", "walk", "--out", "moves", "--count"
    assert cli(*command, 1, "--tasks", "furniture").exit_code == cli(*command, 2).exit_code == 0
    assert json.loads(Path("moves/batch.json").read_text())["options"]["tasks"] == ["furniture"]
