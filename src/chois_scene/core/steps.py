"""A step: what is to be done, before anything is known of how."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Action:
    """What a step of one action is given. The parsers, plan files and the planner all follow `ACTIONS`."""

    verbs: str
    """The verbs that the grammar reads, in their base form and separated by commas. It inflects the first word of each.
    A verb that also means a move, such as "lift", means this action only where no destination is given for it."""
    hint: str
    """What a language model is told that the action means."""
    has_object: bool = True
    has_destination: bool = True
    """A relation to landmarks, or a goal."""
    has_duration: bool = False
    default_seconds: float = 2.0
    """Its duration, if it has one and none is given."""

    @property
    def stays_put(self) -> bool:
        """Such a step depends only on the state that it finds, so it is always planned afresh."""
        return not (self.has_object or self.has_destination)


ACTIONS = {
    "carry": Action(
        "carry, bring, lug, deliver, transport, ferry, tote, schlep, cart, return, convey, heft, whisk",
        "lift and set down (put, place, bring, take, fetch)",
    ),
    "push": Action(
        "push, shove, slide, nudge, scoot, roll, wheel, scooch, shunt, budge, trundle, scootch, skootch",
        "along the floor (shove, slide)",
    ),
    "pull": Action("pull, drag, haul, tug, tow, draw, yank", "along the floor (drag, haul)"),
    "move": Action(
        "move, shift, relocate, reposition, position, transfer, park, tuck, arrange, situate, shuffle, maneuver, "
        "manoeuvre, squeeze, wedge, slip, ease, steer, nestle, shimmy, send, displace",
        "when the instruction does not say how",
    ),
    "turn": Action(
        "turn, rotate, swivel, spin, point, aim, face, orient, orientate, reorient, angle, pivot, twist, swing, direct",
        "in place, with the relation facing",
    ),
    "walk": Action(
        "walk, go, head, step, come, stroll, wander, proceed, navigate, amble, march, stride, saunter, make your way, "
        "take a walk, get yourself, move yourself, take yourself, position yourself, place yourself, put yourself",
        "the person alone",
        has_object=False,
    ),
    "wait": Action(
        "wait, pause, stay, stand still, stay still, keep still",
        "stand still",
        has_object=False,
        has_destination=False,
        has_duration=True,
    ),
    "take": Action(
        "take, pick, pick up, lift, grab, hold, grasp, grip, seize, hoist, raise, take hold of, grab hold of, "
        "get hold of",
        "pick up and keep holding, unless it is set down straight afterwards",
        has_destination=False,
    ),
}
MOST_STEPS = 50
DURATIONS_S = (1.0, 120.0)
"""The shortest and longest duration that can be asked for."""
SPEEDS = (0.5, 1.2)
"""The slowest and fastest pace that can be asked for, as shares of the usual one."""
SLOWLY, QUICKLY = 0.7, 1.2
HANDS = ("both", "one", "left", "right")
"""With `one`, the planner picks the side."""
USUAL_HEIGHT_M = 1.72
"""The bundled body's."""
HEIGHTS_M = (1.5, 1.95)


class Name(str):
    """An instance's own name, as opposed to a phrase that may match several."""


@dataclass(frozen=True)
class Step:
    """Out of the parser, `object` and `landmarks` are the user's phrases; in a plan they are instance names."""

    action: str
    object: str | None
    """None for an action that has none, such as a walk."""
    relation: str | None
    """None if a point is given as the goal instead, or the action has no destination."""
    landmarks: tuple[str, ...]
    speed: float | None = None
    """As a share of the usual pace, if one was asked for."""
    hands: str | None = None
    """One of `HANDS`, if they were asked for. Only a step with an object has any."""
    seconds: float | None = None
    """For an action that has a duration."""

    def __str__(self) -> str:
        words = [self.action, repr(self.object)] if self.object else [self.action]
        if self.relation:
            words += [self.relation, " and ".join(map(repr, self.landmarks))]
        elif ACTIONS[self.action].has_destination:
            words.append("to the goal")
        if self.seconds:
            words.append(f"for {self.seconds:g} s")
        return " ".join(words)

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "object": self.object,
            "relation": self.relation,
            "landmarks": list(self.landmarks),
        } | {name: asked for name in ("hands", "speed", "seconds") if (asked := getattr(self, name))}


def spelt_hands(given: object) -> str:
    """The word in `HANDS`, if it is one of them however spelt, or their number."""
    word = str(given).strip().lower().removesuffix(".0")
    return {"1": "one", "2": "both", "two": "both"}.get(word, word)


def sides_for(hands: str | None) -> tuple[str, ...]:
    """What a grasp's `hands` may be where a step asks for these, the likelier first."""
    return ("right", "left") if hands == "one" else (hands or "both",)
