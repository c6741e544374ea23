"""The polygons and materials of one USD prim."""

from typing import Any

import numpy as np
from numpy import ndarray as Array
from pxr import Ar, UsdGeom, UsdShade

from .decoded import Material, Polygons


def size_of(prim: Any, time: Any) -> tuple[int, int]:
    """Its vertices and triangles, without copying them. A solid's few are not counted."""
    mesh = UsdGeom.Mesh(prim)
    if not mesh:
        return 0, 0
    attributes = mesh.GetPointsAttr(), mesh.GetFaceVertexIndicesAttr(), mesh.GetFaceVertexCountsAttr()
    points, corners, polygons = (len(attribute.Get(time) or ()) for attribute in attributes)
    return points, corners - 2 * polygons


def surface_of(prim: Any, time: Any) -> tuple[Polygons, list[Material]] | None:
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
