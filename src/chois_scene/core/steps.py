"""A step: what is to be done, before anything is known of how."""

from dataclasses import dataclass, replace
from typing import Any

MOMENT_S = 2.0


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
    default_seconds: float | None = MOMENT_S
    """Its duration, if it has one and none is given. None leaves that to its skill."""
    relations: tuple[str | None, ...] = ()
    """The only ones that it takes, the usual one first, and None if it can do without. Empty for any."""
    lasts: bool = False
    """Whether it ends in a pose that is kept, so that a duration asked of it is a wait after it."""
    works_joint: bool = False
    """Whether its object is a door or a drawer, or furniture that has one, which is moved and let go."""
    by_two: bool = False
    """Whether two people can do it together."""
    hands_over: bool = False
    """Whether its object ends in another person's hands, so that it always has a partner."""

    @property
    def needs_destination(self) -> bool:
        return self.has_destination and None not in self.relations

    @property
    def takes_goal(self) -> bool:
        """Whether a point can stand in for its relation."""
        return self.has_destination and not self.relations

    @property
    def stays_put(self) -> bool:
        """Such a step depends only on the state that it finds, so it is always planned afresh."""
        return not self.has_object and (self.has_duration or not self.has_destination)


ACTIONS = {
    "carry": Action(
        "carry, bring, lug, deliver, transport, ferry, tote, schlep, cart, return, convey, heft, whisk",
        "lift and set down (put, place, bring, take, fetch)",
        by_two=True,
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
        by_two=True,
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
        "wait, pause, stay, stand still, stay still, keep still, stay seated, sit still, lie still",
        "stand still",
        has_object=False,
        has_destination=False,
        has_duration=True,
    ),
    "take": Action(
        "take, get, pick, pick up, lift, grab, hold, grasp, grip, seize, hoist, raise, take hold of, grab hold of, "
        "get hold of",
        "pick up and keep holding, unless it is set down straight afterwards",
        has_destination=False,
        lasts=True,
    ),
    "sit": Action(
        "sit, sit down, sit back down, take a seat, have a seat, grab a seat, be seated, seat yourself, sit yourself, "
        "sit yourself down, settle down, rest, relax, take a rest, have a rest",
        "on a seat, near a table to sit at it (which draws a chair out), or anywhere",
        has_object=False,
        relations=("on", "near", None),
        lasts=True,
    ),
    "lie": Action(
        "lie, lie down, lie back, lay, lay down, recline, stretch out, sleep, go to sleep, take a nap, have a nap",
        "on a bed or sofa",
        has_object=False,
        relations=("on", None),
        lasts=True,
    ),
    "stand": Action(
        "stand, stand up, stand back up, get up, get back up, rise, arise, get to your feet, rise to your feet",
        "get up after sitting or lying",
        has_object=False,
        has_destination=False,
        lasts=True,
    ),
    "start": Action(
        "start, begin, start out, start off",
        "only as the first step, if the instruction says where the person starts",
        has_object=False,
    ),
    "look": Action(
        "look, gaze, glance, stare, peer, watch, observe, examine, inspect, admire, take a look, have a look, "
        "look out, look out of, look through, look in, look into, look outside, turn to look",
        "turn the head to a thing",
        has_object=False,
        has_duration=True,
        default_seconds=None,
        relations=("facing",),
    ),
    "open": Action(
        "open, open up, reopen, pull open, push open, swing open, slide open, draw open",
        "a door or a drawer, or furniture that has one, such as a fridge",
        has_destination=False,
        works_joint=True,
    ),
    "close": Action(
        "close, shut, close up, pull shut, push shut, swing shut, slide shut, pull closed, push closed, slide closed",
        "the same, to shut it",
        has_destination=False,
        works_joint=True,
    ),
    "give": Action(
        "hand over",
        "hand a small thing to the other person, picking it up first if need be",
        has_destination=False,
        hands_over=True,
    ),
}
MOST_STEPS = 50
DURATIONS_S = (1.0, 120.0)
"""The shortest and longest duration that can be asked for."""
LONGEST_TOTAL_S = 600.0
SPEEDS = (0.5, 1.45)
"""The slowest and fastest pace that can be asked for, as shares of the usual one."""
SLOWLY, QUICKLY = 0.7, 1.45
ON_TIME = 0.05
"""A step that is asked to take some time does so to within this share."""
WAYS, MASSES = ("past", "round", "other_side"), ("heavy", "light")
MOST_SEED = 2**63 - 1
HANDS = ("both", "one", "left", "right")
"""With `one`, the planner picks the side."""
LEVELS = ("top", "middle", "bottom")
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
    """None if a point is given as the goal instead, or the action needs no destination."""
    landmarks: tuple[str, ...]
    speed: float | None = None
    """As a share of the usual pace, if one was asked for."""
    hands: str | None = None
    """One of `HANDS`, if they were asked for. Only a step with an object has any."""
    seconds: float | None = None
    """For an action that has a duration, that. For any other, how long it is asked to take."""
    level: str | None = None
    """One of `LEVELS`, if a shelf of the landmark was asked for. The relation is then `on`."""
    person: int = 0
    """Who does it, in an instruction for two. The first person is 0."""
    partner: int | None = None
    """The other person, if two do it together. Each of them has a step of their own for it in a plan."""

    passing: tuple[tuple[str, str], ...] = ()
    """Each of `WAYS`, with its landmark. `other_side` may have none, and is then of whatever the way goes round."""
    mass: float | str | None = None
    """Of its object, in place of the scene's: one of `MASSES`, or in a plan kilograms."""
    seed: int | None = None
    """In place of the run's."""
    total_seconds: float | None = None
    total_steps: int | None = None
    """So many steps from this one on, or by default all, are to take so long between them."""

    @property
    def is_timed(self) -> bool:
        return self.seconds is not None and not ACTIONS[self.action].has_duration

    @property
    def undirected(self) -> "Step":
        """With only what a skill reads."""
        return replace(self, seconds=None if self.is_timed else self.seconds, passing=(), mass=None, seed=None)

    @property
    def flaw_in_direction(self) -> str | None:
        action, seconds = ACTIONS[self.action], self.seconds or 0.0
        if self.passing and (not action.takes_goal or self.action in ("start", "turn")):
            return f"only a walk or a move can be told which way to go, and not {self.action!r}"
        if self.mass and (not action.has_object or action.works_joint):
            return f"{self.action!r} moves nothing that could be heavy or light"
        if self.mass and self.partner is not None:
            return "what two people hold cannot be made heavy or light; give its mass with --labels or --add"
        if self.is_timed and (self.action == "start" or not DURATIONS_S[0] <= seconds <= DURATIONS_S[1]):
            return f"a step can be asked to take from {DURATIONS_S[0]:g} to {DURATIONS_S[1]:g} seconds"
        if self.total_seconds and not DURATIONS_S[0] <= self.total_seconds <= LONGEST_TOTAL_S:
            return f"several steps can be asked to take from {DURATIONS_S[0]:g} to {LONGEST_TOTAL_S:g} seconds"
        for asked in (seconds if self.is_timed else 0.0, self.total_seconds or 0.0):
            if abs(round(asked) - asked) > ON_TIME * asked:
                return f"a step takes whole seconds, so ask for {int(asked)} or {int(asked) + 1}"
        return None

    @property
    def bearers(self) -> int:
        """How many people lift its object."""
        return 2 if self.partner is not None and ACTIONS[self.action].by_two else 1

    @property
    def leads(self) -> bool:
        """Of the two halves of a step that is done together, whether it is the one that says what is done."""
        return ACTIONS[self.action].hands_over or (self.bearers > 1 and not self.person)

    def for_the_partner(self, action: str) -> "Step":
        """The other's part in it."""
        assert self.partner is not None
        return replace(self, action=action, hands=None, person=self.partner, partner=self.person)

    def __str__(self) -> str:
        words = [self.action, repr(self.object)] if self.object else [self.action]
        if self.relation:
            place = f"on the {self.level} shelf of" if self.level else self.relation
            words += [place, " and ".join(map(repr, self.landmarks))]
        elif ACTIONS[self.action].needs_destination:
            words.append("to the goal")
        for way, landmark in self.passing:
            said = "round the other side" + (" of" if landmark else "") if way == "other_side" else way
            words += [said, *([repr(landmark)] if landmark else [])]
        if self.seconds:
            words.append(f"{'in' if self.is_timed else 'for'} {self.seconds:g} s")
        if self.partner is not None:
            way = "with" if self.bearers > 1 else "to" if ACTIONS[self.action].hands_over else "from"
            words.append(f"{way} the other person")
        return " ".join(words)

    def to_json(self) -> dict[str, Any]:
        words = {"action": self.action, "object": self.object, "relation": self.relation}
        asked = {
            name: own
            for name in ("hands", "speed", "seconds", "level", "person", "mass", "total_seconds", "total_steps")
            if (own := getattr(self, name))
        }
        asked |= (
            {"passing": [{"way": way, "landmark": one or None} for way, one in self.passing]} if self.passing else {}
        )
        numbers = {name: own for name in ("partner", "seed") if (own := getattr(self, name)) is not None}
        return words | {"landmarks": list(self.landmarks)} | asked | numbers


def spelt_hands(given: object) -> str:
    """The word in `HANDS`, if it is one of them however spelt, or their number."""
    word = str(given).strip().lower().removesuffix(".0")
    return {"1": "one", "2": "both", "two": "both"}.get(word, word)


def sides_for(hands: str | None) -> tuple[str, ...]:
    """What a grasp's `hands` may be where a step asks for these, the likelier first."""
    return ("right", "left") if hands == "one" else (hands or "both",)


@dataclass(frozen=True)
class LeftOut:
    """One of "all the chairs" for which no plan was found."""

    object: str
    reason: str

    def __str__(self) -> str:
        return f"{self.object!r}: {self.reason}"


def person_name(number: int) -> str:
    """As every file and message has it."""
    return f"person_{number}" if number else "person"
