"""`.glb`: a run as one glTF animation."""

from pathlib import Path

from ...errors import InputError, prefixed
from ...progress import Report
from ..runs.replay import Replay
from ..runs.stored import Tracks
from ..runs.stored_motion import read_thing
from .file_frames import Y_UP, ExportNode, FileFrame
from .gltf import animation_glb, nodes_glb
from .joint_names import NAMES
from .options import ExportOptions
from .retiming import retimed


def write_glb(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    t_pose = options.names != "smplx"  # retargeting starts from the rest pose
    path.write_bytes(glb_of(replay, options, t_pose, own_room=not options.no_scene))


def glb_of(replay: Replay, options: ExportOptions, t_pose: bool, own_room: bool = False) -> bytes:
    """Without its `own_room`, a glTF scene too has a node for each instance."""
    people, frame = [(one.body, retimed(one.tracks, options.fps)) for one in replay.people], frame_of(replay, options)
    if own_room:
        return animation_glb(replay.scene, people, frame, NAMES[options.names], t_pose)
    nodes = nodes_of(replay, people[0][1], frame, options.no_scene)
    return nodes_glb(nodes, people, frame, NAMES[options.names], t_pose)


def nodes_of(replay: Replay, tracks: Tracks, frame: FileFrame, no_scene: bool) -> list[ExportNode]:
    return _moved(replay, tracks, frame) if no_scene else frame.nodes(replay.scene.instances, tracks)


def frame_of(replay: Replay, options: ExportOptions) -> FileFrame:
    return FileFrame.of_scene(replay.scene) if options.frame == "scene" else Y_UP


def _moved(replay: Replay, tracks: Tracks, frame: FileFrame) -> list[ExportNode]:
    """Only the scene has their textures. Where it is not to be had, the run's own copies stand in."""
    try:
        return frame.nodes([replay.scene[name] for name in replay.object_poses], tracks)
    except InputError:
        with prefixed(f"The run {replay.run.folder} is damaged"):
            things = [read_thing(replay.run.folder, number) for number in range(len(replay.object_poses))]
    copies = zip(replay.object_poses, things, tracks.object_poses.swapaxes(0, 1))
    return [ExportNode(name, thing.parts, frame.axes, poses) for name, thing, poses in copies if thing]
