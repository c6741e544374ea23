import json
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random

import pytest
import trimesh

import chois_scene
from chois_scene.batches import populating
from chois_scene.batches.populating import PATIENCE, IndexedStorey, PopulateRequest, SampledJobs, indexed_storeys
from chois_scene.batches.scene_index import index_scene
from chois_scene.batches.task_filter import TaskFilter
from chois_scene.batches.task_sampling import sample_tasks
from chois_scene.batches.wording import PLACES, VERBS, means_exactly, sentence_for
from chois_scene.core.steps import Name, Step
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.runs.index import read_index
from chois_scene.language.grammar import parse
from chois_scene.language.relations import RELATION_KINDS
from chois_scene.options import Options


@pytest.fixture(scope="module")
def index(apartment):
    return index_scene(apartment, [])


@pytest.fixture
def small(tmp_path, room):
    (tmp_path / "room.glb").write_bytes(scene_glb(room(sofa=(5.5, 2, 180), box=(2.5, 2))))
    return "populate", "room.glb", "--plan-only", "--out", "out"


@pytest.fixture
def simulated(simulate):
    def entries(index, count, workers, works, earlier=(), stop_after=None):
        """Of a batch of three storeys. `works` gives each job's outcome."""
        storeys = [IndexedStorey("apartment", None, {"storey": 0}, index)] * 3
        source = SampledJobs(storeys, PopulateRequest([], count, until_clean=True), Options())
        return simulate(source, workers, lambda one: replace(one, outcome=works(int(one.job))), earlier, stop_after)

    return entries


def sometimes(job):
    return Random(job).choice(["passed", "failed_check", "impossible"])


def one_storey_runs_out(job):
    return "impossible" if job % 3 == 1 and 4 <= job // 3 < 4 + PATIENCE else sometimes(job)


@pytest.mark.parametrize("works", [sometimes, one_storey_runs_out])
def test_the_tasks_depend_on_neither_workers_nor_interruptions_and_a_larger_count_extends(index, works, simulated):
    alone = simulated(index, 20, 1, works)
    assert sum(entry.outcome == "passed" for entry in alone) == 20
    assert simulated(index, 20, 7, works) == alone
    for stop_after in range(5, len(alone), 9):
        assert simulated(index, 20, 2, works, simulated(index, 20, 9, works, stop_after=stop_after)) == alone
    fewer = simulated(index, 11, 4, works)
    assert all(entry in alone for entry in fewer)
    assert simulated(index, 20, 3, works, fewer) == alone


def test_storeys_share_the_count_and_hopeless_ones_are_given_up(index, simulated):
    passed = [int(entry.job) % 3 for entry in simulated(index, 8, 4, sometimes) if entry.outcome == "passed"]
    assert [passed.count(storey) for storey in range(3)] == [3, 3, 2]
    assert len(simulated(index, 8, 4, lambda job: "failed_check")) == 3 * PATIENCE


def test_two_workers_each_stay_with_a_storey(index):
    storeys = [IndexedStorey("apartment", None, {"storey": 0}, index)] * 4
    source = SampledJobs(storeys, PopulateRequest([], 12), Options())
    running, seen = [source.next_job(), source.next_job()], ([], [])
    for worker in (0, 1) * 6:
        seen[worker].append(int(running[worker].entry.job) % 4)
        source.job_ended(replace(running[worker].entry, outcome="passed"))
        running[worker] = source.next_job()
    assert seen == ([0, 0, 0, 2, 2, 2], [1, 1, 1, 3, 3, 3])


def test_draws_are_varied_and_never_repeat(index):
    tasks = list(islice(sample_tasks(index, TaskFilter(), Random(0)), 1500))
    steps = [step for task in tasks for step in task.steps]
    assert len({task.steps for task in tasks}) == 1500
    assert ({step.action for step in steps}, {step.relation for step in steps}) == (
        {"carry", "push", "pull", "move", "turn", "walk"},
        {*RELATION_KINDS} - {"in"},
    )
    assert {len(task.steps) for task in tasks} == {1, 2, 3}
    assert {task.start is None for task in tasks} == {True, False}
    singles = {task.steps[0] for task in tasks if len(task.steps) == 1}
    assert not any(replace(step, action="move") in singles for step in singles if step.action != "move")


def test_options_narrow_the_mix(index, apartment):
    task_filter = TaskFilter.checked(["Push, pull"], ["in front of"], ["chairs"], ["couch", "bed"], "1", "2-5")
    steps = [step for task in sample_tasks(index, task_filter, Random(0)) for step in task.steps]
    said = {(step.action, apartment[step.object].kind, step.relation, *step.landmarks) for step in steps}
    assert said
    assert said <= {(action, "chair", "in_front_of", one) for action in ("push", "pull") for one in ("sofa", "bed")}
    things = {one.name: one for one in (*index.objects, *index.landmarks)}
    assert all(2 <= things[step.object].gap_to(things[step.landmarks[0]]) <= 5 for step in steps)


def test_every_wording_is_understood():
    for action, relation in TaskFilter().pairs:
        for verb in VERBS[action]:
            for place in PLACES[relation]:
                (step,) = parse(f"{verb.format('the box', it='it')} {place.format('the sofa', 'the bed')}")
                assert (step.action, step.relation, step.landmarks[0]) == (action, relation, "sofa"), (verb, place)


def test_a_sentence_singles_out_its_instances_or_is_marked(room):
    scene = room(chair=(1, 1), chair_2=(4, 1), sofa=(6, 3), bin=(1, 3))
    steps = [Step("push", Name("chair"), "near", (Name("sofa"),))]
    sentence, exact = sentence_for(steps, scene, Random(0))
    assert exact
    assert chois_scene.plan(sentence, scene=scene).steps[0].step.object == "chair"  # though the other is nearer
    assert not means_exactly("push the chair near the sofa", steps, scene)
    twins = room(chair=(1, 1), chair_2=(1, 3), sofa=(5, 2))
    assert not sentence_for(steps, twins, Random(0))[1]


def test_every_storey_is_used(shared):
    storeys = list(indexed_storeys(str(shared / "data/scenes/homes/3-bedroom-house-with-attic.glb"), {}, None, []))
    assert [storey.reading["storey"] for storey in storeys] == [0, 1]
    assert {one.name for one in storeys[0].index.objects}.isdisjoint(one.name for one in storeys[1].index.objects)
    assert all(storey.index.objects for storey in storeys)


def test_workers_start_before_the_scenes_are_indexed_unless_one_is_misspelt(cli, here, small, monkeypatch):
    events, opened, indexed = [], populating.opened_meanwhile, populating.index_scene
    monkeypatch.setattr(populating, "opened_meanwhile", lambda *given: events.append("start") or opened(*given))
    monkeypatch.setattr(populating, "index_scene", lambda *given: events.append("index") or indexed(*given))
    assert "does not exist" in cli(*small, "rom.glb", "--count", "2", "--workers", "2").output
    assert events == ["index"]
    cli(*small, "--count", "2", "--workers", "2")
    assert events == ["index", "start", "index"]
    assert [entry.outcome for entry in read_index(Path("out"))] == ["planned"] * 2


def test_a_small_scene_says_when_it_runs_out(cli, here, small):
    result = cli(*small, "--count", 50, "--relations", "near", "--actions", "carry,push")
    assert result.exit_code == 3
    assert "ran out of tasks that can be planned, after 2 of 50" in result.stderr
    for entry in read_index(Path("out")):
        plan = json.loads(Path("out", entry.folder, "plan.json").read_text())
        assert plan["instruction"] == entry.instruction
        assert [str(step) for step in parse(entry.instruction)] == [f"{plan['steps'][0]['action']} 'box' near 'sofa'"]


def test_each_task_gets_an_object_from_the_folder(cli, here, small):
    Path("things").mkdir()
    trimesh.creation.box((0.4, 0.3, 0.4)).export("things/parcel.obj")
    Path("things/broken.glb").write_text("no")
    result = cli(*small, "--count", 2, "--objects", "things", "--steps", 1)
    assert result.exit_code == 0
    assert "broken.glb is left out" in result.stderr
    plans = [json.loads(path.read_text()) for path in Path("out/runs").glob("*/plan.json")]
    assert [(plan["added"][0]["name"], plan["steps"][0]["object"]) for plan in plans] == [("parcel", "parcel")] * 2
    assert "`steps` was [1, 1] and is now [1, 3]" in cli(*small, "--count", 3, "--objects", "things").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--actions", "throw"], "no action 'throw'"),
        (["--actions", "turn", "--relations", "on"], "turn goes with facing"),
        (["--actions", "wait"], "No task has only those"),
        (["--classes", "piano"], "They have: box"),
        (["--steps", "0-2"], "from 1 to"),
        (["--distance", "1,5"], "LEAST-MOST"),
        (["--objects", "nowhere"], "gives no object"),
        (["--until-clean"], "needs motion"),
        (["--storey", "1"], "no storey 1"),
        (["--workers", "2", "--scheduler", "127.0.0.1:1"], "only one"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(cli, small, arguments, cause):
    result = cli(*small, "--count", 1, *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not Path("out").exists()
