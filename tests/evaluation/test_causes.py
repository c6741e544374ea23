from pathlib import Path

import pytest

from chois_scene.evaluation.causes import causes_of, tally_of
from chois_scene.evaluation.findings import findings_of
from chois_scene.evaluation.presentation.sentences import answer_of, share
from chois_scene.evaluation.results import Result
from chois_scene.io.runs.folders import Folder, Job


def run(outcome, **measures):
    return Result(Job("0", outcome), measures, findings=findings_of(measures))


@pytest.mark.parametrize(
    ("reasons", "cause"),
    [
        (
            [
                "Cannot pull 'Chair.001' near 'shelf'. 'Chair.001': it is hemmed in (at 1.0,-2.0, by 'bed' and 'tv').",
                "Step 2: Cannot push \"Ann's box\" to the goal. \"Ann's box\": it is hemmed in; 'box_2': it is fixed.",
            ],
            "It is hemmed in",
        ),
        (
            [f"Cannot take 'mug'. 'mug': at {height} m above the floor it is out of reach." for height in (10.5, 2.1)],
            "At 2.1\N{EN DASH}10.5 m above the floor it is out of reach",
        ),
        (
            ["There is no 'piano' in the scene. It has: bed.", "Line 12: There is no 'harp' in the scene. It has: tv."],
            "There is no 'piano' or 'harp' in the scene",
        ),
        (
            [f"OSError: cannot open /data/{number}/a.glb." for number in range(4)],
            "OSError: cannot open \N{HORIZONTAL ELLIPSIS}",
        ),
        (["It is in someone's hands, and it's heavy."], "It is in someone's hands, and it's heavy"),
        (["run.json cannot be read."], "run.json cannot be read"),
        (["", None], "No reason was recorded"),
    ],
)
def test_reasons_that_differ_only_in_particulars_are_one_cause(reasons, cause):
    (found,) = causes_of([Result(Job(str(k), "impossible", reason)) for k, reason in enumerate(reasons)])
    assert (found.cause, found.count) == (cause, len(reasons))


def test_every_task_is_counted_once_and_the_commonest_cause_is_first():
    draws = [Job("9", "impossible", cause=cause) for cause in ("it is fixed", "it is hemmed in", "it is hemmed in")]
    results = [
        run("passed", final_limits=1, jerk_m_s3=10),
        run("passed", final_limits=0, jerk_m_s3=90),
        run("failed_check", unheld_pct=45, jerk_m_s3=160),
        run("failed_check", relation_missed=1, goal_error_cm=0.1),
        Result(Job("4", "impossible", cause="it is hemmed in")),
        Result(Job("5", "error", "MemoryError: ")),
    ]
    tally = tally_of(Folder("data", Path(), [], discarded=draws), results)
    assert answer_of(tally) == "Of 9 tasks drawn, 4 were planned and 2 passed (22%)."
    assert [(one.stage, one.count, one.cause) for one in tally.causes] == [
        ("impossible", 3, "It is hemmed in"),
        ("impossible", 1, "It is fixed"),
        ("error", 1, "MemoryError:"),
        ("failed_check", 1, "The object moves with no hand on it"),
        ("failed_check", 1, "A step does not end as it was asked to"),
        ("over_final", 1, "The body jitters"),
    ]
    assert tally.within_final_limits + sum(one.count for one in tally.causes) == tally.tasks


def test_a_share_reads_all_or_none_only_if_it_is():
    assert [share(part, 1000) for part in (0, 1, 999, 1000)] == ["0%", "1%", "99%", "100%"]


def test_one_error_among_plans_alone_does_not_make_a_success_rate():
    tally = tally_of(Folder("data", Path(), []), [Result(Job("0", "planned")), Result(Job("1", "error"))])
    assert tally.passed is None and [one.stage for one in tally.causes] == ["error"]
