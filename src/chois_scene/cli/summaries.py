"""What each command says when it is done."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.table import Column, Table

from ..checks.wording import failure_in_words
from ..core.steps import ACTIONS, USUAL_HEIGHT_M, LeftOut, Step, person_name
from .console import plain, print_error, print_json, print_rows, stdout, warn

if TYPE_CHECKING:
    from ..io.runs.stored import Run

FAILED_CHECK = 4


def show_step(steps: list[dict[str, Any]], number: int) -> None:
    step = steps[number]
    landmarks = tuple(step["landmarks"])
    text = str(
        Step(
            step["action"],
            step["object"],
            step["relation"],
            landmarks,
            seconds=step.get("seconds"),
            level=step.get("level"),
            partner=step.get("partner"),
            passing=tuple((one["way"], one["landmark"] or "") for one in step.get("passing", ())),
        )
    )
    if step.get("person") and "waypoints" not in step:  # a plan lists each person's steps apart
        text = f"{person_name(step['person'])}: {text}"
    if total_s := step.get("total_seconds"):
        text += f", and {step['total_steps']} steps from here take {total_s:g} s in all"
    if hands := step.get("hands"):
        text += {"both": ", with both hands", "one": ", with one hand"}.get(hands, f", with the {hands} hand")
    if step.get("speed", 1) != 1:
        text += f", at {step['speed']:g} of the usual pace"
    if mass := step.get("mass"):
        text += f", as if it were {mass}" if isinstance(mass, str) else f", at {mass:g} kg"
    if step.get("seed") is not None:
        text += f", with seed {step['seed']}"
    if step.get("idle"):
        text += ", for the others"
    print_rows({f"Step {number + 1}" if steps[1:] else "Step": text})


def _hold(hold: dict[str, Any]) -> str:
    hands = hold["grasp"].get("hands", "both")
    return hold["hold"] if hands == "both" else f"{hold['hold']} with the {hands} hand"


def show_plan(plan: dict[str, Any], fps: int) -> None:
    parser, steps = plan["parser"], plan["steps"]
    name = {"llm": f"LLM {parser.get('model')!r}", "none": "none: the steps are a plan's"}.get(parser["name"])
    print_rows({"Parser": name or parser["name"]})
    for addition in plan["added"]:
        print_rows({"Added": f"{addition['name']!r} at {':'.join(f'{number:g}' for number in addition['at'])}"})
    for number, person in enumerate(_people(plan)):
        who = [person_name(number)] if plan.get("also") else []
        who += ["{sex}, aged {age}".format(**person["traits"])] if "traits" in person else []
        if who or person["height"] != USUAL_HEIGHT_M:
            print_rows({"Person": ", ".join([*who, f"{person['height']:g} m tall"])})
        _show_planned_steps(person["steps"])
    frames = steps[-1]["first_frame"] + steps[-1]["frames"]
    waypoints = 1 + sum(len(step["waypoints"]) - 1 for step in steps)
    length = f"{frames / fps:.0f} s, {waypoints} waypoints"
    if "windows" in plan:
        length += f", {plan['windows']} {'windows' if plan['windows'] > 1 else 'window'}"
    print_rows({"Planner": plan["options"]["planner"], "Length": length})


def _people(plan: dict[str, Any]) -> list[dict[str, Any]]:
    return [plan, *plan.get("also", ())]


def _show_planned_steps(steps: list[dict[str, Any]]) -> None:
    for number, step in enumerate(steps):
        mover = "object" if step["object"] else "person"
        start, goal = (", ".join(f"{x:.2f}" for x in step["waypoints"][end][mover]["position"]) for end in (0, -1))
        primitive = f"{step['relation'] or 'at_point'}({', '.join(map(repr, step['landmarks']))})"
        show_step(steps, number)
        if ACTIONS[step["action"]].takes_goal:
            print_rows({"Primitive": f"{primitive}: from ({start}) to ({goal})"})
        if step["hold"]:
            print_rows({"Hold": ", then ".join(map(_hold, (step, *step["later_holds"])))})


def show_run(record: dict[str, Any], folder: Path, fps: int) -> None:
    show_plan(record, fps)
    for k, person in enumerate(_people(record)):
        whose = f" of {person_name(k)}" if record.get("also") else ""
        for number, step in enumerate(person["metrics"]["by_step"], 1):
            if times := step["planned_again"]:
                again = f"was planned again {'once' if times == 1 else 'twice'}"
                print_rows({"Retried": f"step {number}{whose} failed a check, and {again}"})
    cleaned, checks = record["metrics"]["after_cleanup"], record["checks"]
    moved = f"the body by {cleaned['body_moved_cm']:.1f} cm and the object by {cleaned['object_moved_cm']:.1f} cm"
    print_rows(
        {
            "Checks": f"{sum(check['passed'] for check in checks)} of {len(checks)} passed; the clean-up moved {moved}",
            "Look at": folder / "preview.png",
            "Play": folder / "animation.glb",
        }
    )


def show_result(result: "Run", as_json: bool) -> None:
    warn(result.record["warnings"])
    if as_json:
        print_json({"folder": str(result.folder), "passed": result.passed, **result.record})
    else:
        show_run(result.record, result.folder, result.motion.fps)
    show_left_out(result.record)
    if failed := [check for check in result.record["checks"] if not check["passed"]]:
        where = ", worst in step {}" if len(result.record["steps"]) > 1 or result.others else ""
        figures = "; ".join(
            failure_in_words(check["name"], check["value"], check["limit"])
            + where.format(check["step"] + 1)
            + (f" of {check['person']}" if result.others else "")
            for check in failed
        )
        print_error(f"The run was written, but its best take failed a check: {figures}. Try another --seed.")


def show_left_out(plan: dict[str, Any]) -> None:
    if left_out := [one for person in _people(plan) for one in person.get("left_out", ())]:
        print_error(f"The rest was done, but not {'; '.join(str(LeftOut(**one)) for one in left_out)}.")


def show_scene(inventory: dict[str, Any]) -> None:
    instances, storeys = inventory["instances"], inventory["storeys"]
    table = _table("class", "can be moved", "fixed")
    for label in inventory["classes"]:
        names = [
            [one["name"] for one in instances if one["class"] == label and one["movable"] == can]
            for can in (True, False)
        ]
        table.add_row(plain(label), plain(", ".join(names[0]), "green"), plain(_first_few(names[1], 6)))
    stdout.print(table)
    _show_rooms(inventory)
    movable = sum(one["movable"] for one in instances)
    print_rows(
        {
            "Scene": f"{len(instances)} instances of {len(inventory['classes'])} classes; {movable} can be moved",
            "Storeys": ", ".join(f"{height:g} m" for height in storeys)
            + ("; --storey picks one, from 0" if len(storeys) > 1 else ""),
        }
    )


def _show_rooms(inventory: dict[str, Any]) -> None:
    table = _table("room", "storey", "m2", "named by", "holds")
    for room in inventory["rooms"]:
        things = [one for one in inventory["instances"] if room["name"] in one["rooms"]]
        classes = list(dict.fromkeys(one["class"] for one in sorted(things, key=lambda one: -one["mass_kg"])))
        holds = _first_few(classes, 5)
        table.add_row(plain(room["name"]), str(room["storey"]), str(room["area_m2"]), room["named_by"], plain(holds))
    stdout.print("", table, "", sep="\n")


def _table(*headings: str) -> Table:
    return Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)


def _first_few(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
