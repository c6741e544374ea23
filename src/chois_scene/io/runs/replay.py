"""A stored run, opened again to be watched or exported: its motion, its body and its scene."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from jaxtyping import Float
from numpy import ndarray as Array

from ...body.body import Body
from ...body.kinematics import Poses
from ...body.people import body_of
from ...characters.loading import own_body
from ...core.steps import person_name
from ...errors import prefixed
from ...paths import PathLike, user_path
from ...scenes.scene import Scene
from .records import Record, read_record
from .stored import Run, Tracks, load_run
from .stored_motion import check_whole, checked_motion
from .stored_scene import SceneKey, furnished


@dataclass(frozen=True, eq=False)
class Replay:
    run: Run
    record: Record
    poses: Poses
    object_poses: Mapping[str, Float[Array, "frames 4 4"]]
    """World from object, by the moved instances' names."""
    find_scene: Callable[[], Scene] = field(repr=False)
    number: int = 0
    """Of the person whom the `record`, the `poses`, the `body` and the `tracks` are of."""
    others: tuple["Replay", ...] = ()
    """The further people. Only the first has any."""

    @property
    def name(self) -> str:
        return person_name(self.number)

    @property
    def people(self) -> tuple["Replay", ...]:
        return self, *self.others

    @cached_property
    def scene(self) -> Scene:
        """As the run began, with its additions. It is read when first needed, and that may raise `InputError`."""
        return self.find_scene()

    @cached_property
    def body(self) -> Body:
        """An SMPL-X body's file is read when first needed, and that may raise `InputError`."""
        skeleton = self.poses.skeleton
        if self.record.body:
            return own_body(self.record.body, skeleton)
        return replace(body_of(self.record.traits).resized(skeleton.height_m), skeleton=skeleton)

    @property
    def tracks(self) -> Tracks:
        return (self.run.motion, *self.run.others)[self.number]


def load_replay(
    folder: PathLike, scene: PathLike | None = None, read: Callable[[SceneKey], Scene] = SceneKey.load
) -> Replay:
    """`scene` is where the scene's file is now, if it has been moved. A `read` with a cache serves many runs."""
    folder = user_path(folder)
    run = load_run(folder)
    with prefixed(f"The run {folder} is damaged"):
        record = read_record(folder)
        motions = [checked_motion(vars(one), record, k) for k, one in enumerate((run.motion, *run.others))]
        for tracks in (run.motion, *run.others):
            check_whole(tracks)
    key = SceneKey.of(record) if scene is None else replace(SceneKey.of(record), source=str(scene))

    @cache
    def find_scene() -> Scene:
        with prefixed("This needs the run's scene, whose place can be given with --scene"):
            return furnished(read(key), record)

    things = motions[0].tracks
    first, *others = (Replay(run, one, motions[k].poses, things, find_scene, k) for k, one in enumerate(record.people))
    return replace(first, others=tuple(others))
