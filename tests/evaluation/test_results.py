"""One job at a time: what is measured, what is left empty, and what counts as damaged."""

import json
import shutil

import numpy as np
import pytest

from chois_scene.checks.limits import DRAFT_LIMITS
from chois_scene.evaluation.results import result_of
from chois_scene.geometry.transforms import X, Z
from chois_scene.io.runs.folders import read_folders


def measured(folder, scene):
    (job,) = read_folders([folder])[0].jobs
    return result_of(job, scene)


@pytest.fixture(scope="module")
def headline(headline_run, apartment):
    return measured(headline_run.folder, apartment)


@pytest.fixture
def foreign(tmp_path, headline_run):
    """Writes the minimal folder of another method."""

    def write(**arrays):
        plan = {key: headline_run.record[key] for key in ("format", "scene", "added", "start", "steps")}
        (tmp_path / "plan.json").write_text(json.dumps(plan), encoding="utf-8-sig")
        motion = {"joints": headline_run.motion.joints, "object_poses": headline_run.motion.object_poses[:, 0]}
        np.savez(tmp_path / "motion.npz", **{name: one for name, one in (motion | arrays).items() if one is not None})
        return tmp_path

    return write


def test_the_files_bear_out_the_runs_own_figures(headline, headline_run):
    assert (headline.job.outcome, headline.notes) == ("passed", ())
    for found, stage in ((headline.measures, "after_cleanup"), (headline.sampled, "after_sampling")):
        claimed = {name: value for name, value in headline_run.record["metrics"][stage].items() if name in DRAFT_LIMITS}
        claimed.pop("unheld_pct")  # its surface points are drawn again, from the stored mesh
        assert {name: found[name] for name in claimed} == pytest.approx(claimed, rel=0.05, abs=0.3)
    assert headline.measures["foot_slip_cm_s"] < headline.sampled["foot_slip_cm_s"]
    assert headline.measures["contact"] < 0.9 < headline.measures["contact_moving"]


def test_a_run_that_claims_to_pass_is_not_believed(copy_run, tmp_path, headline_run, apartment, headline):
    poses, joints, seams = (headline_run.motion.object_poses.copy(), headline_run.motion.joints.copy(), [150])
    poses[:, 0, :3, 3] += 0.12 * X - 0.05 * Z
    joints[150:] += 0.2 * X  # while the person stands
    result = measured(copy_run(tmp_path / "run", {"seams": seams}, object_poses=poses, joints=joints), apartment)
    assert result.job.outcome == "failed_check"
    assert (result.findings[0].check.name, result.moment.frame) == ("goal_error_cm", len(joints) - 1)
    assert (
        "a joint jumps between frames: pop_m_s2" in result.job.reason and "13.0 cm from its goal" in result.job.reason
    )
    expected = {"ts_cm": 13, "te_cm": 13, "seam_jump_cm": 20, "task_success": 0, "clear": 0}
    assert {name: result.measures[name] for name in expected} == pytest.approx(expected, rel=0.05)
    assert result.measures["elsewhere_jump_cm"] < 2 and result.measures["object_depth_cm"] > 4.9
    assert result.measures["txy_cm"] == pytest.approx(12, abs=headline.measures["txy_cm"])
    assert result.badness > headline.badness


def test_an_errand_is_measured_in_the_scene_as_each_step_finds_it(make_run, room):
    scene = room(box=(1.5, 2), chair=(2.5, 3.2), sofa=(6.4, 2))
    words = "carry the box near the sofa, then carry the chair near the box, then walk to the sofa"
    run = make_run(words, scene)
    (run.folder / "sampled.npz").unlink()
    result = measured(run.folder, scene)
    assert [step.object for step in result.job.steps] == ["box", "chair", None]
    assert result.measures["task_success"] == 1 and result.measures["te_cm"] < 1 and result.measures["txy_cm"] < 5


def test_a_run_of_the_first_release(copy_run, tmp_path, apartment, headline):
    result = measured(copy_run(tmp_path / "run", dict.fromkeys(["seams", "parser", "scene_path"])), apartment)
    absent = {"seam_jump_cm", "elsewhere_jump_cm", "body_moved_cm", "object_moved_cm"}
    assert result.measures == {name: value for name, value in headline.measures.items() if name not in absent}
    assert not result.sampled


@pytest.mark.parametrize("joints", [list(range(52)), [*range(22), 25, 40]])
def test_another_methods_joints(foreign, headline_run, apartment, headline, joints):
    result = measured(foreign(joints=headline_run.motion.joints[:, joints]), apartment)
    for name in ("txy_cm", "hfeet_cm", "fs_cm", "contact", "task_success", "foot_float_cm", "object_depth_cm"):
        assert result.measures[name] == pytest.approx(headline.measures[name], abs=0.02)
    assert not {"phand_cm", "deepest_cm", "clear"} & result.measures.keys()
    assert "rotations" in result.notes[0] and result.job.plan == headline.job.plan


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda m: {"joints": m.joints[::2]}, "but the plan has"),
        (lambda m: {"joints": m.joints[:, :22]}, "52 or 24"),
        (lambda m: {"joints": 100 * m.joints}, "Give metres, with z up"),
        (lambda m: {"joints": m.joints[..., [0, 2, 1]]}, "Give metres, with z up"),
        (lambda m: {"joints": m.joints * np.nan}, "not a number"),
        (lambda m: {"joints": np.array([{}])}, "cannot be read"),
        (lambda m: {"object_poses": None}, "no array 'object_poses'"),
        (lambda m: {"object_poses": m.object_poses.mT}, "last column"),
        (lambda m: {"object_names": ["sofa"]}, "the plan moves ['lamp']"),
        (lambda m: {"fps": 60}, "60 frames a second"),
        (lambda m: {"rotations": np.roll(m.rotations, 1, 2), "rest_offsets": m.rest_offsets}, "`rotations` put them"),
    ],
)
def test_a_motion_that_does_not_fit_says_why(foreign, headline_run, apartment, change, reason):
    job = measured(foreign(**change(headline_run.motion)), apartment).job
    assert job.outcome == "damaged" and reason in job.reason


@pytest.mark.parametrize("name", ["run.json", "motion.npz", "objects/0.ply"])
@pytest.mark.parametrize("share", [None, 0, 0.5])
def test_a_missing_or_cut_file_is_damage(copy_run, tmp_path, apartment, name, share):
    path = copy_run(tmp_path / "run") / name
    content = path.read_bytes()
    path.unlink() if share is None else path.write_bytes(content[: int(share * len(content))])
    job = measured(tmp_path / "run", apartment).job
    assert job.outcome == "damaged" and name in job.reason


def test_a_record_that_does_not_fit_says_why(copy_run, tmp_path, apartment):
    assert "steps.0.goal" in measured(copy_run(tmp_path / "run", {"steps": [{}]}), apartment).job.reason


def test_a_plan_that_a_method_left_out_counts_against_it(copy_run, tmp_path, headline_run):
    (tmp_path / "b").mkdir()
    (tmp_path / "b/plan.json").write_text(json.dumps(headline_run.record))
    assert [job.outcome for job in read_folders([tmp_path])[0].jobs] == ["planned"]
    copy_run(tmp_path / "a")
    assert [job.outcome for job in read_folders([tmp_path])[0].jobs] == ["unmeasured", "error"]


def test_a_damaged_sample_costs_only_the_figures_before_the_cleanup(copy_run, tmp_path, apartment):
    shutil.copy(copy_run(tmp_path / "run") / "run.json", tmp_path / "run" / "sampled.npz")
    result = measured(tmp_path / "run", apartment)
    assert result.job.outcome == "passed" and not result.sampled and "sampled.npz" in result.notes[0]


@pytest.mark.parametrize("change", ["hash", "layout"])
def test_a_changed_scene_leaves_its_measures_empty(copy_run, tmp_path, apartment, room, headline, change):
    folder = copy_run(tmp_path / "run", {"scene_sha256": "0" * 64} if change == "hash" else {})
    result = measured(folder, apartment if change == "hash" else room(lamp=(1, 1), shelf=(5, 2)))
    assert result.job.outcome == "unmeasured" and "has changed" in result.notes[0]
    assert not {"task_success", "deepest_cm", "body_scene_frames"} & result.measures.keys()
    assert result.measures["phand_cm"] == headline.measures["phand_cm"]
