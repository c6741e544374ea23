"""The arguments and options that commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.steps import HANDS, HEIGHTS_M, SPEEDS, USUAL_HEIGHT_M

SCENE_HELP = (
    "A glTF, OBJ, USD, FBX, COLLADA or .blend model; a RoomPlan, Replica, ScanNet or HM3D scan; a labelled PLY; "
    "a ReplicaCAD scene instance; `apartment`; or `apartment:SEED`."
)

INSTRUCTION_HELP = 'In quotes, such as "pull the lamp near the shelf". It may have several steps.'

Instruction = Annotated[str | None, Argument(help=INSTRUCTION_HELP, show_default=False)]
PlanFile = Annotated[
    Path | None, Option("--plan", help="Start from a saved, edited or hand-written plan instead of an instruction.")
]
Llm = Annotated[
    str | None,
    Option(metavar="MODEL", help="Parse with this language model, at `OPENAI_BASE_URL` with `OPENAI_API_KEY`."),
]
Speed = Annotated[float | None, Option(help=f"A share of the usual pace, from {SPEEDS[0]} to {SPEEDS[1]}.")]
Hands = Annotated[
    str | None,
    Option(metavar="|".join(HANDS), help="The hands to use. With `one`, the planner picks.", show_default="both"),
]
Height = Annotated[
    str | None,
    Option(
        metavar="METRES",
        help=f"The person's height, from {HEIGHTS_M[0]} to {HEIGHTS_M[1]}.",
        show_default=str(USUAL_HEIGHT_M),
    ),
]
BodyFile = Annotated[
    Path | None, Option(metavar="FILE", help="Your own SMPLX_*.npz, instead of the bundled body.", show_default=False)
]
Betas = Annotated[
    str | None, Option(metavar="B0,B1,...|FILE", help="That body's shape, or a .npy or .npz of it.", show_default="0")
]
Scene = Annotated[str | None, Option(help=SCENE_HELP, show_default="apartment")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
SeedOrPlans = Annotated[int | None, Option(help="The same seed gives the same result.", show_default="0")]
Add = Annotated[
    list[str] | None,
    Option(
        metavar="OBJECT",
        help="First put a built-in object or a mesh file in the scene: "
        "`[NAME=]OBJECT[,height=M][,mass=KG][,up=y][,at=X:Y:DEGREES]`. Repeatable.",
    ),
]
Start = Annotated[str | None, Option(metavar="X,Y[,DEGREES]", help="Where the person starts, in the world frame.")]
Goal = Annotated[str | None, Option(metavar="X,Y", help="Where to end, in the world frame, if no landmark says so.")]
Planner = Annotated[
    str | None,
    Option(help="Where the route comes from: `grid`, or the scene's `navmesh`, or `habitat`.", show_default="grid"),
]
READING = "Reading the scene"
Storey = Annotated[int, Option(help="The storey to work on, from 0 for the lowest.", rich_help_panel=READING)]
Up = Annotated[str | None, Option(help="The file's up axis, such as y or z, if in doubt.", rich_help_panel=READING)]
Unit = Annotated[str | None, Option(help="The file's unit, such as m or cm, if in doubt.", rich_help_panel=READING)]
Labels = Annotated[
    Path | None, Option(help="A filled-in table from `scene --export labels.csv`.", rich_help_panel=READING)
]
Recognise = Annotated[
    bool, Option("--recognise", help="Name unnamed things by their look, with a model.", rich_help_panel=READING)
]
Ignore = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="Drop a node, such as a closed door. Repeatable.", rich_help_panel=READING),
]
ModelFile = Annotated[Path | None, Option(help="Weights from `train` or `import`, instead of the bundled ones.")]
Method = Annotated[
    str | None,
    Option(
        metavar="full|paper", help="`paper` switches off whatever the paper lacks, as a baseline.", show_default="full"
    ),
]
DenoisingSteps = Annotated[
    int | None, Option(min=1, max=1000, help="For each window.", show_default="10, or the published model's 1000")
]
Without = Annotated[
    list[str] | None, Option(metavar="hands|feet|floor|guidance", help="Leave out a guidance term, or all. Repeatable.")
]
ANY_DEVICE = "cuda if there is one, else cpu"
Device = Annotated[str | None, Option(help="The torch device for the model.", show_default=ANY_DEVICE)]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier result of this command at that path.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value instead of the summary.")]
