import chois_scene


def test_a_plan_records_the_storey_of_a_scene_that_came_loaded():
    plan = chois_scene.plan("wait 1 second", scene=chois_scene.load_scene("house", storey=1))
    assert plan.to_json()["options"]["storey"] == 1
