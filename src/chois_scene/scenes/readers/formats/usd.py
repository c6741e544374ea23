"""Decodes USD and USDZ with usd-core, as the stage stands at its first time code. Runs in a process of its own."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray as Array
from pxr import Ar, Sdf, Usd, UsdGeom, UsdShade

from ....errors import InputError
from ..data_folder import DataFolder
from ..isolation import allow_seconds, counted
from ..limits import check_count, check_file
from .decoded import DecodedScene, Material, Polygons

COMPOSING_S, BYTES_PER_S = 2.0, 5_000_000
"""References can multiply without end, so opening a stage gets this long, and more for each byte of its layers."""
SHOWN = ("default", "render")


def decode_usd(path: Path) -> DecodedScene:
    folder = DataFolder(path)
    layers = _layers(path, folder)
    size = sum(file.stat().st_size for file in {_outer(layer.identifier) for layer in layers})
    allow_seconds(COMPOSING_S + size / BYTES_PER_S)
    stage = Usd.Stage.Open(layers[0])
    allow_seconds()
    up = UsdGeom.GetStageUpAxis(stage).lower() if stage.HasAuthoredMetadata("upAxis") else None
    scale = UsdGeom.GetStageMetersPerUnit(stage) if UsdGeom.StageHasAuthoredMetersPerUnit(stage) else None
    walk = _Walk(DecodedScene(str(path), up, scale), Usd.TimeCode(stage.GetStartTimeCode()))
    walk.children(stage.GetPseudoRoot(), None, np.eye(4))
    counted()
    surface = cache(partial(_surface_of, time=walk.time))
    for prim, number in walk.surfaced:
        walk.decoded.placements[number].meshes.extend(filter(None, [surface(prim)]))
    if errors := stage.GetCompositionErrors():
        cause = " ".join(str(errors[0]).split())
        walk.decoded.warnings.append(f"Part of {path.name} cannot be composed, and is left out: {cause}")
    for layer in stage.GetUsedLayers():  # value clips are opened only as they are read
        if not layer.anonymous:
            _check_inside(path, folder, layer.identifier, layer.identifier)
    return walk.decoded


def _layers(path: Path, folder: DataFolder) -> list[Any]:
    """The file's layer and all that it draws on. None is opened before it is known to be in the folder."""
    identifiers, layers = [str(path)], []
    for identifier in identifiers:
        layers.append(layer := Sdf.Layer.FindOrOpen(identifier))
        if not layer:
            raise RuntimeError(f"{Path(identifier).name} is no USD layer")
        for name in filter(None, layer.GetCompositionAssetDependencies()):
            if (found := Sdf.ComputeAssetPathRelativeToLayer(layer, name)) not in identifiers:
                _check_inside(path, folder, name, found)
                if Ar.GetResolver().Resolve(found):  # composition reports it as missing, if it is needed
                    check_file(_outer(found))
                    identifiers.append(found)
        check_count(str(path), len(identifiers), "nodes")
    return layers


def _outer(identifier: str) -> Path:
    """The file itself, or the USDZ that it is in."""
    return Path(Ar.SplitPackageRelativePathOuter(Sdf.Layer.SplitIdentifier(identifier)[0])[0])


def _check_inside(path: Path, folder: DataFolder, name: str, identifier: str) -> None:
    # A name that is not found beside its layer stays relative, and would be looked for in the empty working folder.
    if not folder.holds(path.parent / _outer(identifier)):
        raise InputError(f"{path} draws on {name}, which is not in its folder. Put it there, or export a .usdz.")


class _Walk:
    def __init__(self, decoded: DecodedScene, time: Any) -> None:
        self.decoded, self.time = decoded, time
        self.surfaced: list[tuple[Any, int]] = []

    def children(self, prim: Any, parent: int | None, matrix: Array) -> None:
        for child in prim.GetFilteredChildren(Usd.TraverseInstanceProxies()):
            self._visit(child, parent, matrix)

    def _visit(self, prim: Any, parent: int | None, matrix: Array) -> None:
        imageable = UsdGeom.Imageable(prim)
        if prim.GetTypeName() and not imageable:
            return
        if imageable and (
            imageable.GetVisibilityAttr().Get(self.time) == "invisible" or imageable.GetPurposeAttr().Get() not in SHOWN
        ):
            return
        if xformable := UsdGeom.Xformable(prim):
            own = np.array(xformable.GetLocalTransformation(self.time)).T
            matrix = own if xformable.GetResetXformStack() else matrix @ own
        number = self.decoded.place(prim.GetMetadata("displayName") or prim.GetName(), parent, matrix)
        if instancer := UsdGeom.PointInstancer(prim):
            return self._scatter(instancer, number, matrix)
        if prim.IsA(UsdGeom.Gprim):
            self.decoded.count(*_size_of(prim, self.time))
            self.surfaced.append((prim, number))
        return self.children(prim, number, matrix)

    def _scatter(self, instancer: Any, parent: int, matrix: Array) -> None:
        indices = instancer.GetProtoIndicesAttr().Get(self.time) or ()
        check_count(self.decoded.source, len(indices), "nodes")
        stage, targets = instancer.GetPrim().GetStage(), instancer.GetPrototypesRel().GetTargets()
        places = instancer.ComputeInstanceTransformsAtTime(
            self.time, self.time, instancer.ExcludeProtoXform, instancer.IgnoreMask
        )
        shown = instancer.ComputeMaskAtTime(self.time) or [True] * len(indices)
        for index, place, is_shown in zip(indices, places, shown):
            if is_shown:
                self._visit(stage.GetPrimAtPath(targets[index]), parent, matrix @ np.array(place).T)


def _size_of(prim: Any, time: Any) -> tuple[int, int]:
    """Its vertices and triangles, without copying them. A solid's few are not counted."""
    mesh = UsdGeom.Mesh(prim)
    if not mesh:
        return 0, 0
    attributes = mesh.GetPointsAttr(), mesh.GetFaceVertexIndicesAttr(), mesh.GetFaceVertexCountsAttr()
    points, corners, polygons = (len(attribute.Get(time) or ()) for attribute in attributes)
    return points, corners - 2 * polygons


def _surface_of(prim: Any, time: Any) -> tuple[Polygons, list[Material]] | None:
    """None for what has no surface, such as curves and points."""
    mesh = _mesh(UsdGeom.Mesh(prim), time) if prim.IsA(UsdGeom.Mesh) else _solid(prim, time)
    if mesh is None:
        return None
    materials, slots = [_material(prim, prim, time)], np.zeros(len(mesh.sizes), int)
    for subset in UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets():
        slots[np.array(subset.GetIndicesAttr().Get(time) or (), int)] = len(materials)
        materials.append(_material(subset.GetPrim(), prim, time))
    return mesh._replace(slots=slots), materials


def _mesh(mesh: Any, time: Any) -> Polygons | None:
    attributes = mesh.GetPointsAttr(), mesh.GetFaceVertexIndicesAttr(), mesh.GetFaceVertexCountsAttr()
    points, corners, sizes = (attribute.Get(time) for attribute in attributes)
    if not (points and corners and sizes):
        return None
    corners, sizes = np.array(corners), np.array(sizes)
    uv = _texture_coordinates(mesh, corners, time)
    if mesh.GetOrientationAttr().Get() == "leftHanded" and sizes.sum() == len(corners):
        order = np.repeat(2 * sizes.cumsum() - sizes - 1, sizes) - np.arange(len(corners))
        corners, uv = corners[order], None if uv is None else uv[order]
    return Polygons(np.array(points, float), corners, sizes, uv)


def _texture_coordinates(mesh: Any, corners: Array, time: Any) -> Array | None:
    primvars = UsdGeom.PrimvarsAPI(mesh).GetPrimvarsWithValues()
    pairs = [one for one in primvars if str(one.GetTypeName()) in ("texCoord2f[]", "float2[]")]
    primvar = min(pairs, key=lambda one: one.GetPrimvarName() != "st", default=None)
    if primvar is None or not (values := primvar.ComputeFlattened(time)):
        return None
    each = np.arange(len(corners)) if primvar.GetInterpolation() == "faceVarying" else corners
    return np.array(values, float).take(each, 0, mode="clip")


def _solid(prim: Any, time: Any) -> Polygons | None:
    from trimesh import creation  # slow to import, and few stages have solids

    def value(name: str) -> Any:
        return prim.GetAttribute(name).Get(time)

    match prim.GetTypeName():
        case "Cube":
            solid = creation.box([value("size")] * 3)
        case "Sphere":
            solid = creation.icosphere(2, value("radius"))
        case "Cylinder":
            solid = creation.cylinder(value("radius"), value("height"))
        case "Capsule":
            solid = creation.capsule(value("height"), value("radius"), [12, 12])
        case "Cone":
            solid = creation.cone(value("radius"), value("height")).apply_translation([0, 0, -value("height") / 2])
        case "Plane":  # its width is along x, unless it faces along x
            sides = [value("width"), value("length")][:: 1 if value("axis") == "Z" else -1]
            solid = creation.box([*sides, 0])
        case _:
            return None
    axis = "XYZ".index(value("axis")) if prim.HasAttribute("axis") else 2
    return Polygons(np.roll(solid.vertices, axis + 1, axis=1), np.ravel(solid.faces), np.full(len(solid.faces), 3))


def _material(bound: Any, gprim: Any, time: Any) -> Material:
    """Of the UsdPreviewSurface that is bound, or else the display colour."""
    colours = UsdGeom.Gprim(gprim).GetDisplayColorPrimvar().ComputeFlattened(time)
    look = Material(rgb=tuple(np.mean(colours, axis=0).tolist())) if colours else Material()
    material = UsdShade.MaterialBindingAPI(bound).ComputeBoundMaterial()[0]
    if not material:
        return look
    look, shader = look._replace(name=material.GetPrim().GetName()), material.ComputeSurfaceSource()[0]
    if not shader:
        return look
    if isinstance(opacity := _value(shader, "opacity"), float):
        look = look._replace(transmission=1 - opacity)
    if (colour := _value(shader, "diffuseColor")) is not None:
        return look._replace(rgb=tuple(colour))
    if not (reader := _upstream(shader, "diffuseColor")) or not (file := _value(reader, "file")):
        return look
    texture = file.resolvedPath or file.path
    if Ar.IsPackageRelativePath(texture):
        asset = Ar.GetResolver().OpenAsset(Ar.ResolvedPath(texture))
        texture = bytes(asset.GetBuffer()) if _in_own_package(texture, gprim) else file.path
    return look._replace(texture=texture, uv_matrix=_uv_matrix(_upstream(reader, "st")))


def _in_own_package(texture: str, prim: Any) -> bool:
    packages = {Ar.SplitPackageRelativePathOuter(layer.identifier)[0] for layer in prim.GetStage().GetUsedLayers()}
    return Ar.SplitPackageRelativePathOuter(texture)[0] in packages


def _uv_matrix(shader: Any) -> Array | None:
    if not shader or shader.GetShaderId() != "UsdTransform2d":
        return None
    turn, scale, shift = (_value(shader, name) for name in ("rotation", "scale", "translation"))
    cos, sin = np.cos(np.radians(turn or 0)), np.sin(np.radians(turn or 0))
    linear = np.array([[cos, -sin], [sin, cos]]) * np.array((1, 1) if scale is None else scale)
    return np.column_stack([linear, (0, 0) if shift is None else shift])


def _source(shader: Any, name: str) -> Any:
    """The attribute that gives an input its value: its own, a material's, or another shader's output."""
    return next(iter(one.GetValueProducingAttributes()), None) if (one := shader.GetInput(name)) else None


def _value(shader: Any, name: str) -> Any:
    return source.Get() if (source := _source(shader, name)) else None


def _upstream(shader: Any, name: str) -> Any:
    source = _source(shader, name)
    return UsdShade.Shader(source.GetPrim()) if source and UsdShade.Output.IsOutput(source) else None
