import numpy as np
import pytest

import chois_scene
from chois_scene import ImpossibleError, InputError
from chois_scene.interaction.weights import load_model
from chois_scene.options import GenerationConfig, Options
from chois_scene.pipeline.generation import LEAD_IN, StepGenerator
from chois_scene.pipeline.session import Session


@pytest.fixture(scope="module")
def session(apartment, tmp_path_factory):
    """With one chair of several moved, and a stool added."""
    session = Session(
        apartment,
        Options(add=("seat=stool",)),
        GenerationConfig(pictures=False),
        load_model(),
        tmp_path_factory.mktemp("d"),
    )
    session.perform(session.plan("Move a chair to the counter."))
    return session


def test_a_take_goes_on_from_the_last_and_is_saved_without_sampling_anything_twice(session, tmp_path, monkeypatch):
    first, sampled, generate = session.replays[0], [], StepGenerator.generate
    monkeypatch.setattr(StepGenerator, "generate", lambda *given, **more: sampled.append(1) or generate(*given, **more))
    longer = session.perform(session.plan("walk to the fridge"))
    saved, kept = session.save(tmp_path), len(first.poses) + LEAD_IN.start
    session.undo()

    assert len(sampled) == saved.record["metrics"]["by_step"][1]["takes"]
    assert (longer.tracks.joints[:kept] == first.tracks.joints[:kept]).all()
    assert (longer.tracks.object_poses[-1] == first.tracks.object_poses[-1]).all()
    assert np.abs(np.diff(longer.tracks.joints[kept - 5 : kept + 60], axis=0)).max() < 0.1
    assert (saved.motion.joints == longer.tracks.joints).all()
    assert saved.record["instruction"] == "Move a chair to the counter. walk to the fridge"
    again = chois_scene.plan(plan=saved.folder).to_json()
    assert (again["steps"], again["added"]) == (saved.record["steps"], saved.record["added"])
    assert [one["name"] for one in again["added"]] == ["seat"]
    assert session.replays == [first]


@pytest.mark.parametrize(("words", "same"), [("it", True), ("the chair", True), ("another chair", False)])
def test_an_instruction_remembers_what_the_last_one_moved(session, words, same):
    before, after = session.plan(f"now move {words} to the sofa").planned.plan.steps
    assert (after.step.object == before.step.object) == same
    assert np.allclose(after.timeline.root[0, :2], before.timeline.root[-1, :2])


@pytest.mark.parametrize(
    ("words", "error", "cause"),
    [
        ("yodel at it", InputError, "Cannot understand 'yodel at it'"),
        ("push the piano to the sofa", InputError, "no 'piano'"),
        ("carry the sofa to the bed", ImpossibleError, "too heavy"),
        (", then ".join(["walk to the bed, then walk to the sofa"] * 25), InputError, "at most 50 steps"),
    ],
)
def test_a_refusal_leaves_the_take_as_it_was(session, words, error, cause):
    with pytest.raises(error, match=cause):
        session.plan(words)
    assert session.steps_done == 1
