import pytest

import chois_scene


def test_python_and_the_command_make_and_resume_the_same_batch(cli, here, tmp_path):
    options = {"tasks": "furniture", "actions": ["walk"], "steps": "1-1", "plan_only": True, "seed": 3}
    assert chois_scene.populate("apartment", 2, "data", **options) == {"planned": 2}
    words = "populate apartment --count 2 --out data --tasks furniture --actions walk --steps 1-1 --plan-only --seed 3"
    assert "2 were done before" in cli(*words.split()).stdout
    assert chois_scene.evaluate("data", tmp_path / "report")["folders"][0]["outcomes"] == {"planned": 2}


def test_wrong_arguments_are_refused(tmp_path):
    with pytest.raises(TypeError, match="'goal'"):
        chois_scene.populate("apartment", 1, tmp_path, goal=(1, 2))
    with pytest.raises(chois_scene.InputError, match="--count"):
        chois_scene.populate("apartment", 0, tmp_path)
    with pytest.raises(chois_scene.InputError, match="at least one"):
        chois_scene.evaluate([], tmp_path)


def test_parse_gives_the_steps_of_the_command():
    (step,) = chois_scene.parse("pull the lamp near the shelf")
    assert (step["action"], step["object"], step["relation"]) == ("pull", "lamp", "near")
