"""What a plan file may hold. `docs/plan.schema.json` is made from these classes."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, field_validator

from ...body.traits import Traits, fixed_traits
from ...core import steps
from ...core.phases import Phase
from ...core.plan import MOST_PEOPLE
from ...core.steps import ACTIONS, DURATIONS_S, MOST_STEPS, SPEEDS, USUAL_HEIGHT_M, LeftOut, spelt_hands
from ...core.world import Addition
from ...errors import InputError
from ...language.relations import RELATION_KINDS
from ...options import Reading
from ...planning.search.following import RULES as FOLLOWING
from ...scenes.additions import HEIGHTS_M
from ...scenes.mass import MASSES_KG
from .writing import FORMAT

MOST_VIA, MOST_WAYPOINTS = 20, 1000

Number = Annotated[float, Field(strict=True, allow_inf_nan=False, gt=-1e6, lt=1e6)]
Count = Annotated[int, Field(ge=0)]
Pair = Annotated[list[Number], Field(min_length=2, max_length=2)]
Triple = Annotated[list[Number], Field(min_length=3, max_length=3)]
Position = Annotated[list[Number], Field(min_length=2, max_length=3)]
Hands = Annotated[list[Triple], Field(min_length=2, max_length=2)]
Text = Annotated[str, Field(min_length=1, max_length=4000)]
_word = BeforeValidator(
    lambda word: "_".join(word.lower().replace("-", " ").split()) if isinstance(word, str) else word
)
Stature = Annotated[Number, Field(ge=steps.HEIGHTS_M[0], le=steps.HEIGHTS_M[1])]
HoldName = Annotated[Literal["carry", "push", "pull"], _word]
if TYPE_CHECKING:  # a type checker cannot read a Literal that is made from a table
    ActionName = str
    LevelName = str
    PhaseName = str
    RelationName = str
else:
    ActionName = Annotated[Literal[*ACTIONS], _word]
    LevelName = Annotated[Literal[*steps.LEVELS], _word]
    PhaseName = Annotated[Literal[*(phase.name.lower() for phase in Phase)], _word]
    RelationName = Annotated[Literal[*RELATION_KINDS], _word]

FARTHEST_STOREY_M = 14.0
"""Above or below the start. A greater height is likelier to be an angle in the wrong place."""


class _Fields(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, str_strip_whitespace=True)


class Pose(_Fields):
    position: Position
    """x, y and perhaps z of the object's origin, in metres."""
    yaw: Number | None = None
    """In degrees anticlockwise, from how the object first stood."""

    @field_validator("position")
    @classmethod
    def _within_reach(cls, position: list[float]) -> list[float]:
        if position[2:] and abs(position[2]) > FARTHEST_STOREY_M:
            raise ValueError('its third number is a height; an angle goes in {"position": [x, y], "yaw": degrees}')
        return position


class Stance(_Fields):
    position: Pair
    heading: Number | None = None
    """In degrees anticlockwise from x."""


def _pose(given: Any) -> Any:
    return {"position": given} if isinstance(given, list) else given


def _stance(given: Any) -> Any:
    if not isinstance(given, list):
        return given
    return {"position": given[:2], "heading": given[2]} if len(given) == 3 else {"position": given}


AnyPose = Annotated[Pose, BeforeValidator(_pose, json_schema_input_type=Pose | Position)]
AnyStance = Annotated[Stance, BeforeValidator(_stance, json_schema_input_type=Stance | Position)]


class Waypoint(_Fields):
    frame: Count | None = None
    """From the step's first frame. Waypoints are 30 frames apart."""
    phase: PhaseName | None = None
    object: AnyPose | None = None
    person: AnyStance | None = None


class StoredGrasp(_Fields):
    """Hands are left, then right, in the object's frame. With one hand, both rows describe that hand."""

    palms: Hands
    normals: Hands
    fingers: Hands
    stand_off: Pair
    transit: Triple
    heading: Number
    tilt: Annotated[Number, Field(ge=-45, le=45)]
    hands: Annotated[Literal["both", "left", "right"], _word] = "both"
    height: Stature = USUAL_HEIGHT_M
    """Of the person whom it was found for."""
    slide: Annotated[Number, Field(ge=0, le=0.3)] = 0.0
    """How far the palms slide down a lifted object, to get the fingers under it."""
    clearing: (
        Annotated[
            list[Annotated[list[Annotated[Number, Field(ge=0, le=1)]], Field(min_length=2, max_length=2)]],
            Field(min_length=2, max_length=2),
        ]
        | None
    ) = None
    """For a small thing, where it is taken and where it is set down: how far it is lifted, and then drawn back."""


class StoredEvents(_Fields):
    """Frames from the step's first. A waypoint falls between `arrive` and `set_off`, and between `halt` and `leave`."""

    reach: Count
    arrive: Count
    touch: Count
    lift_off: Count
    set_off: Count
    in_transit: Count
    lower: Count
    halt: Count
    set_down: Count
    release: Count
    leave: Count
    hands_free: Count
    end: Count


class LaterHold(_Fields):
    hold: HoldName
    grasp: StoredGrasp
    events: StoredEvents | None = None
    contact_frames: list[Count] | None = None


class StoredSeat(_Fields):
    """The person goes down on to it from the last waypoint of their walk, where they face away from it."""

    name: Text
    behind: Annotated[Number, Field(ge=0.1, le=0.6)]
    """From that waypoint back to the seated pelvis."""
    surface: Annotated[Number, Field(ge=0.15, le=0.9)]
    """The height of what they rest on."""
    lying: Pair | None = None
    """If they lie: how much farther back the pelvis ends, and their turn, which is 90 or -90 degrees."""
    leaning: Pair | None = None
    """If they sit back: how much farther back the pelvis slides, and how many degrees the trunk leans."""
    drawing_in: Pair | None = None
    """If they draw it in to a table: how far, and half the width of the seat where the hands hold it."""
    height: Stature = USUAL_HEIGHT_M
    """Of the person whom it was found for."""


class StoredJoint(_Fields):
    """How a door or a drawer moves, from the event `lift_off` to `set_down`."""

    type: Literal["revolute", "prismatic"]
    origin: Triple
    axis: Triple
    """These three are a record of the scene's own joint."""
    values: Pair
    """Before and after, in degrees or metres from shut."""
    stances: Annotated[list[Triple], Field(min_length=FOLLOWING.poses, max_length=FOLLOWING.poses)]
    """The person's x, y and heading, at evenly spaced values."""


class Passing(_Fields):
    way: Annotated[Literal["past", "round", "other_side"], _word]
    landmark: Text | None = None
    """Only `other_side` can do without one. It is then of whatever the way would go round."""


class StoredStep(_Fields):
    action: ActionName
    object: Text | None = None
    """An instance's name, or else a phrase as in an instruction. A walk or a wait has none."""
    relation: RelationName | None = None
    landmarks: Annotated[
        list[Text],
        BeforeValidator(
            lambda one: [one] if isinstance(one, str) else one or [], json_schema_input_type=list[Text] | Text
        ),
    ] = []
    goal: AnyPose | None = None
    """Where the object ends, or the person on a walk. A z only chooses among the supports there."""
    via: Annotated[list[Pair], Field(max_length=MOST_VIA)] = []
    """Floor points that the object passes over, or the person on a walk, in order."""
    speed: Annotated[Number, Field(ge=SPEEDS[0], le=SPEEDS[1])] | None = None
    """As a share of the usual pace."""
    hands: Annotated[Literal["both", "one", "left", "right"], BeforeValidator(spelt_hands)] | None = None
    """The planner's choice unless it says otherwise: both for furniture. With `one`, the planner picks the side."""
    seconds: Annotated[Number, Field(ge=DURATIONS_S[0], le=DURATIONS_S[1])] | None = None
    """For a wait or a look, its duration. For any other action, how long it is to take."""
    total_seconds: Annotated[Number, Field(ge=DURATIONS_S[0], le=steps.LONGEST_TOTAL_S)] | None = None
    """How long this step and those after it are to take between them."""
    total_steps: Annotated[int, Field(ge=1, le=MOST_STEPS)] | None = None
    """How many steps that is for, with this one. By default all."""
    passing: Annotated[list[Passing], Field(max_length=MOST_VIA)] = []
    """What a walk or a move goes by, in order. A saved plan has `via` points in their place."""
    mass: Annotated[Number, Field(ge=MASSES_KG[0], le=MASSES_KG[1])] | Literal["heavy", "light"] | None = None
    """Of the object from this step on, in kilograms."""
    seed: Annotated[int, Field(ge=0, le=steps.MOST_SEED)] | None = None
    """For this step alone. With `waypoints` it gives another motion, and without them another plan too."""
    level: LevelName | None = None
    """Which shelf of the landmark, with the relation `on`."""
    person: Literal[0, 1] = 0
    """Who does it, of two who work together. The second person's steps may also stand in `also[0]`."""
    partner: Literal[0, 1] | None = None
    """The other one, for a `carry` by two or a `give`. Their half of it is in their `steps`, and follows from this."""
    idle: bool = False
    """Whether the planner put it in for the sake of other people. A last wait of this kind is worked out again."""
    tip: Number | None = None
    """Only a record: that the object lies on its side, after a quarter turn about the level axis in this direction."""
    seat: StoredSeat | None = None
    """Where a sit or a lie ends."""
    joint: StoredJoint | None = None
    """For an open or a close."""
    hold: HoldName | None = None
    grasp: StoredGrasp | None = None
    events: StoredEvents | None = None
    """When each part of the hold happens. Without them, the waypoints' phases say so, to the second."""
    later_holds: list[LaterHold] = []
    waypoints: Annotated[
        list[
            Annotated[
                Waypoint,
                BeforeValidator(
                    lambda one: {"object": one} if isinstance(one, list) else one,
                    json_schema_input_type=Waypoint | Position,
                ),
            ]
        ],
        Field(max_length=MOST_WAYPOINTS),
    ] = []
    """Followed exactly if each is whole and there is a grasp. Otherwise they steer the route, and end at the goal."""
    frames: Count | None = None
    """Follows from the waypoints and events, as do contact_frames and first_frame."""
    contact_frames: list[Count] | None = None
    first_frame: Count | None = None
    fronts: dict[str, Number] = {}
    """A record of the fronts that the relation was judged by. It is not read."""
    stamp: Annotated[str, Field(pattern="^[0-9a-f]{8}(-[0-9a-f]{8}){5}$")] | None = None
    """Checksums that tell which fields have been edited. Leave it as it is."""
    comment: JsonValue = None


class Added(_Fields):
    object: Text
    """A built-in object, or a mesh file relative to the plan."""
    name: Text | None = None
    height: Annotated[Number, Field(ge=HEIGHTS_M[0], le=HEIGHTS_M[1])] | None = None
    up: Annotated[Literal["y", "z"], _word] | None = None
    at: Position | None = None
    """x, y and the direction of its front in degrees."""
    mass: Annotated[Number, Field(ge=MASSES_KG[0], le=MASSES_KG[1])] | None = None
    """In kilograms, in place of the estimate."""

    def placed(self, addition: Addition) -> Addition:
        """The addition of that name and object, with these settings."""
        at = (self.at[0], self.at[1], [*self.at, 0.0][2]) if self.at else None
        return replace(addition, height_m=self.height, up=self.up, at=at, mass_kg=self.mass)


class StoredOptions(BaseModel):
    """How the scene is read and searched. Any other option here is a record, and is not read."""

    planner: str = "grid"
    storey: Count = 0
    up: str | None = None
    unit: str | None = None
    labels: str | None = None
    ignore: list[str] | str = []
    recognise: bool = False
    guesses: dict[str, Text] | None = None
    """The classes that --recognise gave, by instance. They are used in place of its model."""
    reader: Annotated[int, Field(ge=1)] | None = None
    """The version of the rules that made the scene's instances. Leave it as it is, or out of a hand-written plan."""

    def reading(self, usual_reader: int) -> Reading:
        reading = Reading(storey=self.storey, up=self.up, unit=self.unit, labels=self.labels, ignore=self.ignore)
        recognise = self.recognise if self.guesses is None else self.guesses
        return reading | Reading(recognise=recognise, reader=self.reader or usual_reader)


def _traits(given: Any) -> Any:
    try:
        return fixed_traits(given) if isinstance(given, dict) else given
    except InputError as error:
        raise ValueError(str(error).removesuffix(".")) from None


StoredTraits = Annotated[Traits, BeforeValidator(_traits)]


class StoredPerson(_Fields):
    """What each person has of their own."""

    height: Stature = USUAL_HEIGHT_M
    """The person's, in metres."""
    traits: StoredTraits | None = None
    """Who the person is, as for --traits. With none, it is the default person."""
    start: AnyStance | None = None
    steps: Annotated[list[StoredStep], Field(min_length=1, max_length=MOST_STEPS)]
    instruction: Annotated[str, Field(max_length=8000)] | None = None
    """The title. It is not parsed."""
    stamp: str | None = None
    """Tells whether the instruction still describes the steps. Leave it as it is."""
    left_out: list[LeftOut] = []
    """Those of "all" that got no step. They count against the run while the steps are as they were written."""
    comment: JsonValue = None


class PlanFile(StoredPerson):
    """A chois-scene plan, in the world frame: metres, z up, the floor at 0. Whatever is left out is planned."""

    model_config = ConfigDict(title="chois-scene plan")

    format: Annotated[int, Field(ge=1, le=FORMAT)] = FORMAT
    scene: Text = "apartment"
    """As for --scene. A relative path is looked for beside the plan, then in the current folder."""
    scene_path: str | None = None
    """Where the scene was when the plan was written: the last place to look."""
    added: list[Added] = []
    also: Annotated[list[StoredPerson], Field(max_length=MOST_PEOPLE - 1)] = []
    """Further people, who act at the same time. Each gives way to those before."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    options: StoredOptions = StoredOptions()
    written_in: str | None = None
    """The plan's folder when it was written. Files that have moved with it are found by this."""
    parser: JsonValue = None
    warnings: JsonValue = None
    json_schema: str | None = Field(None, alias="$schema")
