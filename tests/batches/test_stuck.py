from dataclasses import replace
from random import Random

import numpy as np
import pytest

import chois_scene
from chois_scene.batches.populating import IndexedStorey, PopulateRequest, SampledJobs
from chois_scene.batches.scene_index import index_scene
from chois_scene.batches.stuck import STRIKES, stuck_thing
from chois_scene.batches.wording import sentence_for
from chois_scene.core.steps import Name, Step
from chois_scene.geometry.transforms import rigid
from chois_scene.options import Options
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance


@pytest.fixture(scope="module")
def storey(apartment):
    return IndexedStorey("apartment", None, {"storey": 0}, index_scene(apartment, []))


def with_the_box_stuck(entry):
    if any(step["object"] == "box" for step in entry.steps):
        return replace(entry, outcome="impossible", stuck="box")
    return replace(entry, outcome="passed", folder=entry.job)


def test_a_stuck_thing_is_given_up_whatever_the_workers_and_interruptions(storey, simulate):
    def drawn(workers, earlier=(), stop_after=None):
        source = SampledJobs([storey], PopulateRequest([], 60), Options())
        return simulate(source, workers, with_the_box_stuck, earlier, stop_after)

    alone = drawn(1)
    assert [sum(one.outcome == outcome for one in alone) for outcome in ("impossible", "passed")] == [STRIKES, 60]
    for others in (drawn(7), *(drawn(3, drawn(5, stop_after=cut)) for cut in (4, 15, 40))):
        assert others == alone


def test_only_a_failure_at_the_thing_itself_counts_against_it(room):
    sides = [block((x, x + 0.1), (1.5, 2.5), (0, 2.5), WHITE) for x in (2.5, 3.4)]
    sides += [block((2.5, 3.5), (y, y + 0.1), (0, 2.5), WHITE) for y in (1.5, 2.4)]
    boxed_in = room(box=(3, 2), sofa=(6.2, 2, 180)).with_instance(Instance("wall", "wall", tuple(sides)))

    def verdict(instruction, scene):
        with pytest.raises(chois_scene.ImpossibleError) as raised:
            chois_scene.plan(instruction, scene=scene)
        return stuck_thing(raised.value)

    assert verdict("push the box near the sofa", boxed_in) == "box"
    assert verdict("push the box near the sofa", room(door_m=0.1, box=(1.5, 2.5), sofa=(6.2, 2, 180))) is None


def test_a_thing_is_called_by_its_room(apartment):
    scene = apartment
    spare = scene["stool"].transformed(
        rigid(np.eye(3), np.append(scene["sofa"].position[:2] - scene["stool"].position[:2], 0.6))
    )
    scene = scene.with_instance(replace(spare, name="stool_2"))
    sentence, exact = sentence_for([Step("walk", None, "near", (Name("stool_2"),))], scene, Random(0))
    assert exact and "the stool in the living room" in sentence


def test_flowers_are_them(room):
    scene = room(box=(2, 2), table=(5, 2))
    flowers = replace(scene["box"], name="Flowers", label="flowers")
    scene = replace(scene, instances=(scene["floor"], scene["table"], flowers))
    steps = [Step("take", Name("Flowers"), None, ()), Step("carry", Name("Flowers"), "on", (Name("table"),))]
    steps.insert(1, Step("wait", None, None, (), seconds=2.0))
    sentence, exact = sentence_for(steps, scene, Random(0))
    assert exact and " them " in sentence and " it " not in sentence
