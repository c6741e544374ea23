"""Decodes USD and USDZ with usd-core, as the stage stands at its first time code. Runs in a process of its own."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray as Array
from pxr import Ar, Sdf, Usd, UsdGeom

from ....errors import InputError
from ..data_folder import DataFolder
from ..isolation import allow_seconds, counted
from ..limits import check_count, check_file
from .decoded import DecodedScene
from .usd_surfaces import size_of, surface_of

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
    surface = cache(partial(surface_of, time=walk.time))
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
            self.decoded.count(*size_of(prim, self.time))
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
