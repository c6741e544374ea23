from dataclasses import replace

import pytest

from chois_scene.batches.populating import IndexedStorey, PopulateRequest, SampledJobs
from chois_scene.batches.scene_index import index_scene
from chois_scene.batches.screening import why_hopeless
from chois_scene.core.steps import Name, Step
from chois_scene.options import Options
from chois_scene.planning.search.person import Person
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance


def why(scene, action, thing, relation, landmark):
    return why_hopeless([Step(action, thing and Name(thing), relation, (Name(landmark),))], scene, Person())


def walled(scene, x, y):
    return scene.with_instance(Instance("partition", "wall", (block(x, y, (0, 2.5), WHITE),)))


@pytest.mark.parametrize(("door_m", "passes"), [(0.6, False), (1.2, True)])
def test_a_thing_must_fit_some_way(room, door_m, passes):
    scene = room(door_m=door_m, table=(1.5, 2), sofa=(6.2, 2, 180))
    assert why(scene, "push", "table", "near", "sofa") == (None if passes else "it is wider than every way there")


def test_the_destination_needs_a_free_place_and_the_thing_must_not_be_there(room):
    scene = room(box=(1.5, 2), sofa=(5, 2, 180), chair=(2.5, 2))
    assert why(scene, "carry", "box", "behind", "sofa") is None
    assert "no free place" in why(walled(scene, (5.6, 7), (0, 4)), "carry", "box", "behind", "sofa")
    assert "already" in why(scene, "turn", "chair", "facing", "sofa")
    assert why(scene, "turn", "chair", "facing", "box") is None


def test_a_seat_needs_room_where_it_is_or_where_it_could_be_drawn_to(room):
    facing_a_wall = walled(room(chair=(3, 2)), (3.28, 3.4), (0, 4))
    assert why(facing_a_wall, "sit", None, "on", "chair") is None
    cornered = facing_a_wall.with_instance(Instance("back", "wall", (block((2.55, 2.7), (0, 4), (0, 2.5), WHITE),)))
    assert "no room to sit" in why(cornered, "sit", None, "on", "chair")
    assert "no room to lie" in why(room(chair=(3, 2)), "lie", None, "on", "chair")


def test_what_is_ruled_out_leaves_the_other_draws_their_numbers(apartment, simulate):
    storey = IndexedStorey("apartment", None, {"storey": 0}, index_scene(apartment, []))

    def drawn(*screen):
        source = SampledJobs([storey], PopulateRequest([], 20), Options(), *screen)
        return simulate(source, 3, lambda entry: replace(entry, outcome="passed", folder=entry.job))

    kept = [one for one in drawn() if one.seed % 3]
    screened = drawn(lambda job: job.entry.seed % 3 == 0)
    assert len(kept) < len(screened) == 20 and screened[: len(kept)] == kept
