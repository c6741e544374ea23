"""`.usd`: a run as an animated stage in the world frame, with each person as a UsdSkel character."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray as Array
from trimesh import Trimesh
from trimesh.util import unique_name

from ...body import skeleton as sk
from ...body.body import Body
from ...errors import MissingExtraError
from ...geometry.parts import Part
from ...geometry.transforms import rigid
from ...progress import Report
from ...scenes.colours import GAMMA, linear_from_srgb, texture_of, tint_of, vertex_colours
from ..runs.replay import Replay
from ..runs.stored import Tracks
from .file_frames import FileFrame
from .glb import nodes_of
from .options import ExportOptions
from .retiming import retimed

try:
    from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade, UsdSkel, Vt
except ImportError as error:
    raise MissingExtraError.of("A USD file", "formats") from error

ROOT, LOOKS = "/World", "Looks"
POINT_WIDTH_M = 0.02


def write_usd(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    """Textures go beside it, as `take-0.png` and so on."""
    tracks, stage = retimed(replay.tracks, options.fps), Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
    UsdGeom.SetStageMetersPerUnit(stage, 1.0)
    stage.SetTimeCodesPerSecond(tracks.fps)
    stage.SetFramesPerSecond(tracks.fps)
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(len(tracks.joints) - 1)
    stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, ROOT).GetPrim())
    for one in replay.people:
        _add_person(stage, one.name, one.body, retimed(one.tracks, options.fps))
    taken, textures = {LOOKS, *(one.name for one in replay.people)}, dict[int, str]()
    for node in nodes_of(replay, tracks, FileFrame(np.eye(4)), options.no_scene):
        name = unique_name(re.sub(r"\W|^(?=\d)", "_", node.name, flags=re.ASCII), taken)
        taken.add(name)
        group = UsdGeom.Xform.Define(stage, f"{ROOT}/{name}")
        group.GetPrim().SetCustomDataByKey("instance", node.name)
        move = group.AddTransformOp() if len(node.poses) > 1 else None
        for frame, pose in enumerate(node.poses if move else ()):
            move.Set(Gf.Matrix4d(pose.T.tolist()), frame)  # type: ignore[union-attr]
        for number, part in enumerate(node.parts):
            shape = _add_part(stage, f"{ROOT}/{name}/part_{number}", part)
            if picture := texture_of(part):
                if id(picture) not in textures:
                    textures[id(picture)] = f"{path.stem}-{len(textures)}.png"
                    picture.convert("RGB").save(path.with_name(textures[id(picture)]))
                _bind_texture(stage, shape, part, textures[id(picture)])
    layer = Sdf.Layer.CreateAnonymous(path.suffix.lower())
    layer.TransferContent(stage.GetRootLayer())
    if not layer.Export(str(path)):
        raise OSError("USD could not write it")


def _add_part(stage: Any, where: str, part: Part) -> Any:
    if isinstance(part, Trimesh):
        return _add_mesh(stage, where, part.vertices, part.faces, vertex_colours(part))
    points = UsdGeom.Points.Define(stage, where)
    points.CreateWidthsAttr([POINT_WIDTH_M])
    points.SetWidthsInterpolation(UsdGeom.Tokens.constant)
    return _with_points(points, part.vertices, vertex_colours(part))


def _add_mesh(stage: Any, where: str, vertices: Array, faces: Array, colours: Array) -> Any:
    mesh = UsdGeom.Mesh.Define(stage, where)
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(faces), 3, np.int32)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(np.asarray(faces, np.int32).ravel()))
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    return _with_points(mesh, vertices, colours)


def _with_points(shape: Any, vertices: Array, colours: Array) -> Any:
    shape.CreatePointsAttr(_vectors(vertices))
    shape.CreateExtentAttr(_vectors(np.array([vertices.min(axis=0), vertices.max(axis=0)])))
    plain = (colours == colours[0]).all()
    spread = UsdGeom.Tokens.constant if plain else UsdGeom.Tokens.vertex
    shape.CreateDisplayColorPrimvar(spread).Set(_vectors(linear_from_srgb(colours[:1] if plain else colours)))
    return shape


def _bind_texture(stage: Any, mesh: Any, part: Part, file: str) -> None:
    kinds, tint = Sdf.ValueTypeNames, tint_of(part)
    uv = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", kinds.TexCoord2fArray, UsdGeom.Tokens.vertex)
    uv.Set(Vt.Vec2fArray.FromNumpy(np.array(part.visual.uv, np.float32)))  # type: ignore[union-attr]
    material = UsdShade.Material.Define(
        stage, f"{ROOT}/{LOOKS}/{mesh.GetPath().GetParentPath().name}/{mesh.GetPath().name}"
    )

    def shader(kind: str, inputs: Sequence[tuple[str, Any, Any]]) -> Any:
        node = UsdShade.Shader.Define(stage, material.GetPath().AppendChild(kind))
        node.CreateIdAttr(kind)
        for name, holds, value in inputs:
            port = node.CreateInput(name, holds)
            (port.ConnectToSource if isinstance(value, UsdShade.Output) else port.Set)(value)
        return node

    place = shader("UsdPrimvarReader_float2", [("varname", kinds.String, "st")]).CreateOutput("result", kinds.Float2)
    scale = Gf.Vec4f(*(np.ones(3) if tint is None else tint**GAMMA).tolist(), 1.0)
    lookup = [("file", kinds.Asset, f"./{file}"), ("st", kinds.Float2, place), ("scale", kinds.Float4, scale)]
    lookup += [(wrap, kinds.Token, "repeat") for wrap in ("wrapS", "wrapT")]
    colour = shader("UsdUVTexture", lookup).CreateOutput("rgb", kinds.Float3)
    surface = shader("UsdPreviewSurface", [("diffuseColor", kinds.Color3f, colour), ("roughness", kinds.Float, 0.8)])
    material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", kinds.Token))
    UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(material)


def _add_person(stage: Any, person: str, body: Body, tracks: Tracks) -> None:
    where, skeleton, joints = f"{ROOT}/{person}", body.skeleton, list[str]()
    for name, parent in zip(sk.JOINT_NAMES, sk.PARENTS):
        joints.append(name if parent < 0 else f"{joints[parent]}/{name}")
    root, rig = UsdSkel.Root.Define(stage, where), UsdSkel.Skeleton.Define(stage, f"{where}/skeleton")
    rig.CreateJointsAttr(joints)
    rig.CreateBindTransformsAttr(Vt.Matrix4dArray.FromNumpy(rigid(np.eye(3), skeleton.rest_joints).mT.copy()))
    rig.CreateRestTransformsAttr(Vt.Matrix4dArray.FromNumpy(rigid(np.eye(3), skeleton.offsets).mT.copy()))
    motion = UsdSkel.Animation.Define(stage, f"{where}/skeleton/motion")
    motion.CreateJointsAttr(joints)
    motion.CreateScalesAttr([Gf.Vec3h(1, 1, 1)] * len(joints))
    for frame, (places, turns) in enumerate(zip(tracks.joints, tracks.rotations)):
        motion.CreateTranslationsAttr().Set(_vectors(np.vstack([places[sk.PELVIS], skeleton.offsets[1:]])), frame)
        motion.CreateRotationsAttr().Set(Vt.QuatfArray.FromNumpy(turns.astype(np.float32)), frame)
        root.CreateExtentAttr().Set(_vectors(np.array([places.min(axis=0) - 0.25, places.max(axis=0) + 0.25])), frame)
    UsdSkel.BindingAPI.Apply(rig.GetPrim()).CreateAnimationSourceRel().SetTargets([motion.GetPath()])

    skin = UsdSkel.BindingAPI.Apply(
        _add_mesh(stage, f"{where}/skin", body.vertices, body.faces, body.baked_colours()).GetPrim()
    )
    skin.CreateSkeletonRel().SetTargets([rig.GetPath()])
    skin.CreateGeomBindTransformAttr(Gf.Matrix4d(1))
    weights, count = body.weights / body.weights.sum(axis=1, keepdims=True), body.bones.shape[1]
    skin.CreateJointIndicesPrimvar(False, count).Set(Vt.IntArray.FromNumpy(body.bones.astype(np.int32).ravel()))
    skin.CreateJointWeightsPrimvar(False, count).Set(Vt.FloatArray.FromNumpy(weights.astype(np.float32).ravel()))


def _vectors(rows: Array) -> Any:
    return Vt.Vec3fArray.FromNumpy(np.array(rows, np.float32))
