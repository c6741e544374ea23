import pytest

import chois_scene
from chois_scene.planning.blocked import UnplannableError
from chois_scene.planning.search.doorways import TOO_WIDE, check_doorways
from chois_scene.scenes.goals import GoalRegion


def test_what_is_wider_than_the_doorway_is_refused_there_and_no_clutter_is_tried(room, monkeypatch):
    monkeypatch.setattr("chois_scene.planning.clutter._blockers", None)
    scene = room(door_m=0.6, table=(1.5, 2), chair=(2.8, 3.2), stool=(6.5, 0.4))
    with pytest.raises(UnplannableError, match=TOO_WIDE) as refusal:
        chois_scene.plan("push the table near the stool", scene=scene)
    assert refusal.value.causes[0].position == pytest.approx([3.2, 2.0], abs=0.4)


@pytest.mark.parametrize(("spare_m", "stool"), [(0.01, (6.5, 0.4)), (-0.3, (0.4, 0.4))])
def test_what_just_fits_or_stays_in_its_room_is_not_ruled_out(room, spare_m, stool):
    scene = room(door_m=room(table=(1.5, 2))["table"].extent[1] + spare_m, table=(1.5, 2), stool=stool)
    assert check_doorways(scene, scene["table"], [GoalRegion(scene, scene["table"], "near", (scene["stool"],))]) is None
