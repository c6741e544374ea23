"""The checksums in a plan file, by which a later reading tells what its user has edited."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

from ...core.plan import Plan
from ...core.steps import USUAL_HEIGHT_M

USUAL_GRASP = {"hands": "both", "height": USUAL_HEIGHT_M, "slide": 0.0}
"""What a stored grasp is unless it says otherwise."""


def fingerprints(step: Mapping[str, Any]) -> dict[str, str]:
    """Of a stored step's parts. How JSON spells a number does not count."""
    holds = [(hold.get("hold"), unusual(hold["grasp"])) for hold in step.get("later_holds") or []]
    parts = {name: step.get(name) for name in ("action", "speed", "via")}
    if step.get("seconds"):
        parts["action"] = parts["action"], step["seconds"]
    if step.get("mass"):
        parts["action"] = parts["action"], "mass", step["mass"]
    parts["waypoints"] = step.get("waypoints"), step.get("grasp") and unusual(step["grasp"]), holds
    if step.get("events"):
        events = [hold.get("events") for hold in (step, *(step.get("later_holds") or []))]
        parts["waypoints"] = parts["waypoints"], events
    for name in ("seat", "joint"):
        if step.get(name):
            parts["waypoints"] = parts["waypoints"], {k: v for k, v in step[name].items() if v or k != "drawing_in"}
    words = [step.get(name) for name in ("object", "relation", "landmarks")]
    parts |= {"words": [*words, step["level"]] if step.get("level") else words, "goal": step.get("goal")}
    return {name: _checksum(part) for name, part in parts.items()}


def instruction_stamp(instruction: str | None, plan: Plan) -> str:
    """Of a sentence, and of the steps that it was written for."""
    return f"{_checksum(instruction)}-{_checksum([one.step.to_json() for one in plan.steps if not one.idle])}"


def unusual(grasp: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in grasp.items() if value != USUAL_GRASP.get(name)}


def _checksum(part: Any) -> str:
    as_floats = json.loads(json.dumps(part), parse_int=float)
    return f"{zlib.crc32(json.dumps(as_floats, sort_keys=True).encode()):08x}"
