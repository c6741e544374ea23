"""Several people at once: whether they touch, keep the limits and overlap in time, and what each further one costs.

    python benchmarks/crowds.py [--count 40] [--people 3] [--plan] [--workers 2] [--out runs/crowds]
    python benchmarks/crowds.py --scaling [--count 2]

The tasks are drawn by `populate` in the shared homes, or in `--scenes` such as house:1, and the same command resumes.
With --scaling, eight drawn people do their tasks singly, in twos, in fours and all at once, in one process.
"""

import argparse
import json
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import process_time

import numpy as np
from tables import print_table

import chois_scene
from chois_scene.body.people import body_of
from chois_scene.checks.crowd import MEASURES
from chois_scene.core.steps import person_name
from chois_scene.io.runs.index import DISCARDED, RULED_OUT, read_index
from chois_scene.io.runs.stored import Run
from chois_scene.options import GenerationConfig, Options
from chois_scene.paper.model.loading import load_model
from chois_scene.pipeline.animation import Animation
from chois_scene.pipeline.people import together
from chois_scene.pipeline.request import PlannedRequest, Request
from chois_scene.pipeline.run import animate, joined_by, plan

SHARED = Path(__file__).absolute().parents[2] / "shared"
MOVING_M_S = 0.15
"""Someone whose joints average this speed is moving. Idling stays well below it."""


def records_of(batch: Path, name: str) -> list[tuple[Path, dict]]:
    folders = [batch / entry.folder for entry in read_index(batch) if entry.folder]
    return [(folder, json.loads((folder / name).read_text())) for folder in folders]


def at_work(person: dict) -> np.ndarray:
    """For each frame, whether it belongs to a step that was asked for or needed, and not to a wait for the others."""
    return np.concatenate([np.full(step["frames"] - 1, not step.get("idle")) for step in person["steps"]])


def plan_rows(records: list[dict]) -> list[list[str]]:
    busy = [np.array([at_work(one) for one in (record, *record["also"])]) for record in records]
    counts = np.concatenate([one.sum(axis=0) for one in busy])
    waits = np.array([(~own[: np.flatnonzero(own)[-1]]).sum() / 30 for one in busy for own in one[1:]])
    return [
        ["frames in which two or more are at their tasks", f"{np.mean(counts > 1):.0%}"],
        ["frames in which all are", f"{np.mean(counts == len(busy[0])):.0%}"],
        ["runs in which all are at some time", f"{sum(one.all(axis=0).any() for one in busy)} of {len(busy)}"],
        ["length, against doing the tasks one after another", f"{len(counts) / counts.sum():.0%}"],
        ["further people who wait for someone", f"{np.mean(waits > 0):.0%}, for {waits[waits > 0].mean():.1f} s"],
    ]


def motion_rows(runs: list[Run]) -> list[list[str]]:
    failed = Counter(check["name"] for run in runs for check in run.record["checks"] if not check["passed"])
    joints = [np.array([one.joints[::3, :22] for one in (run.motion, *run.others)]) for run in runs]
    speeds = [10 * np.linalg.norm(np.diff(one, axis=1), axis=3).mean(axis=2) for one in joints]
    moving = np.concatenate([(one > MOVING_M_S).sum(axis=0) for one in speeds])
    nearest = [
        min(np.linalg.norm(one[j, :, 0] - one[k, :, 0], axis=1).min() for k in range(len(one)) for j in range(k))
        for one in joints
    ]
    touched = sum(any(one["value"] for one in run.record["checks"] if one["name"] in MEASURES) for run in runs)
    return [
        ["runs in which people or loads touch", f"{touched} of {len(runs)}"],
        ["runs that keep every limit, for every person", f"{sum(run.passed for run in runs)} of {len(runs)}"],
        ["limits missed", ", ".join(f"{name} ({count})" for name, count in failed.most_common()) or "none"],
        ["frames in which two or more move, of those in which any does", f"{np.mean(moving[moving > 0] > 1):.0%}"],
        ["nearest that two pelvises come: median, least", f"{np.median(nearest):.2f} m, {min(nearest):.2f} m"],
    ]


def missed_rows(records: list[tuple[Path, dict]]) -> list[list[str]]:
    rows = []
    for folder, record in records:
        people = {person_name(number): one for number, one in enumerate((record, *record["also"]))}
        for check in (one for one in record["checks"] if not one["passed"]):
            step = people[check["person"]]["steps"][check["step"]]
            what = " ".join(filter(None, ["idle" * step.get("idle", False), step["action"], step["object"]]))
            rows.append([f"run {folder.name}, {check['person']}, {what}", f"{check['name']} {check['value']:.1f}"])
    return rows


def planned_group(requests: list[Request]) -> PlannedRequest:
    """As `populate` plans it. Whoever gets no plan is left out, and the time spent on them counts."""
    planned = None
    for request in requests:
        try:
            planned = joined_by(planned, request) if planned else plan(request)
        except chois_scene.ImpossibleError as error:
            print(f"Left out: {request.instruction} {error}", file=sys.stderr, flush=True)
    if not planned:
        raise chois_scene.ImpossibleError("Nobody got a plan.")
    return together(planned.people) if planned.others else planned


def scaling_rows(records: list[dict], weights: str | None, sizes: list[int]) -> list[list[str]]:
    """The same people at the same tasks at every size: each record's in runs of one, two, four and eight."""
    model, runs = load_model(weights, "cpu"), {size: list[list[float]]() for size in sizes}
    for record in records:
        scene = chois_scene.load_scene(record["scene_path"] or record["scene"])
        animate(Animation(plan(Request("wait", scene)), model, GenerationConfig()))  # only to warm the caches
        first = Options.checked(seed=record["seed"], traits="random")
        people = [Request(record["instruction"], scene, first, quick=True)]
        for number, sentence in enumerate(record["options"]["also"], 1):
            people.append(Request(sentence, scene, first.of_person(number), quick=True))
        for size, group in [(n, people[k : k + n]) for n in sizes for k in range(0, len(people), n)]:
            body_of.cache_clear()  # or the first size alone would pay for the bodies
            began = process_time()
            with suppress(chois_scene.ImpossibleError):
                planned, between = planned_group(group), process_time()
                made = animate(Animation(planned, model, GenerationConfig()))
                made.to_json()  # which measures the touches
                times = between - began, process_time() - between
                runs[size].append([len(made.people), *times, made.plan.frames / 30])
                print(*np.round(runs[size][-1], 1), file=sys.stderr, flush=True)
    means = {size: np.mean(own, axis=0) for size, own in runs.items() if own}
    return [
        [str(size), str(len(runs[size])), *(f"{x:.1f}" for x in own), f"{own[1:3].sum() / own[0]:.2f}"]
        for size, own in means.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--homes", type=Path, default=SHARED / "data/scenes/homes")
    parser.add_argument("--scenes", nargs="+", help="in place of the homes")
    parser.add_argument("--count", type=int)
    parser.add_argument("--people", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plan", action="store_true", help="stop before motion")
    parser.add_argument("--model", help="weights, instead of the bundled ones")
    parser.add_argument("--scaling", action="store_true")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 2, 4, 8], help="of the groups, with --scaling")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, default=Path("runs", "crowds"))
    args = parser.parse_args()
    if not (homes := args.scenes or sorted(args.homes.glob("*.glb"))):
        parser.error(f"there are no homes in {args.homes}. Give --scenes")
    if args.scaling:
        batch, homes = args.out / "eight", args.scenes or [max(homes, key=lambda home: home.stat().st_size)]
        drawn = {"people": 8, "seed": args.seed, "plan_only": True, "storey": 0, "workers": args.workers}
        chois_scene.populate(homes, args.count or 2, batch, **drawn)
        rows = scaling_rows([record for _, record in records_of(batch, "plan.json")], args.model, args.sizes)
        headings = "people", "runs", "with a plan", "planning, s", "motion, s", "length, s", "s a person"
        print_table(list(headings), rows)
        return
    batch = args.out / f"{args.people}-{'plans' if args.plan else 'runs'}"
    options = {"people": args.people, "seed": args.seed, "plan_only": args.plan, "model": args.model}
    chois_scene.populate(homes, args.count or 40, batch, workers=args.workers, **options)
    records, discarded = records_of(batch, "plan.json" if args.plan else "run.json"), read_index(batch, DISCARDED)
    crowded = sum("further people" in (entry.cause or "") for entry in discarded)
    rows = [["draws with no plan: for the first person, for the others", f"{len(discarded) - crowded}, {crowded}"]]
    rows += [["draws that were ruled out unplanned", str(len(read_index(batch, RULED_OUT)))]]
    rows += plan_rows([record for _, record in records])
    if not args.plan:
        rows += motion_rows([chois_scene.load_run(folder) for folder, _ in records]) + missed_rows(records)
    print_table(["measure", "value"], rows)


if __name__ == "__main__":
    main()
