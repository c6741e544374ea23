"""A body from the user's own SMPL-X model, shaped by the `smplx` package."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..errors import DAMAGE, InputError, MissingExtraError
from ..paths import PathLike, user_path
from . import skeleton as sk
from .body import Body, Shaping

MODEL_JOINTS = 55
FACE = [22, 23, 24]
"""The jaw and the eyes, which the skeleton leaves out."""
KEPT = [joint for joint in range(MODEL_JOINTS) if joint not in FACE]
FOLDER_VARIABLE = "CHOIS_SCENE_BODIES"
CHARACTER_SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx")
LARGEST_BETA = 10.0
SAME_BONES_M = 1e-4
CLAY = (150, 178, 208)
_ARRAYS = ("v_template", "shapedirs", "J_regressor", "weights", "kintree_table", "f")
_WANTED = "Give SMPLX_NEUTRAL.npz, SMPLX_FEMALE.npz or SMPLX_MALE.npz from the SMPL-X download."

Betas = PathLike | Sequence[float]


def load_body(file: PathLike, betas: Betas | None = None) -> Body:
    """`betas` are numbers, as a sequence or as text, or a `.npy` or `.npz` file of them. Those not given are zero."""
    path = user_path(file).absolute()
    if path.suffix.lower() in CHARACTER_SUFFIXES:
        raise InputError(f"{path} is no SMPL-X model. Give a rigged character with --character, not --body.")
    try:
        stat = path.stat()
    except (OSError, ValueError) as error:
        raise InputError(f"There is no body file {path}. {_WANTED}") from error
    return _shaped(path, () if betas is None else checked_betas(betas), (stat.st_mtime_ns, stat.st_size))


def body_again(shaping: Shaping, skeleton: sk.Skeleton | None = None) -> Body:
    """Raises `InputError` if the file has gone or gives another body now, as told by a stored `skeleton` if given."""
    body = load_body(found := found_again(Path(shaping.file), "SMPL-X model"), shaping.betas)
    assert body.shaping
    gaps = np.subtract(body.shaping.pelvis, shaping.pelvis)
    if np.abs(np.append(gaps, body.skeleton.offsets - (skeleton or body.skeleton).offsets)).max() > SAME_BONES_M:
        raise InputError(f"{found} is not the SMPL-X model that the run used: its bones differ. {_remedy(found)}")
    return body


def found_again(was: Path, what: str) -> Path:
    """A run's body file: in the folder that the user has set, or where it was."""
    places = [user_path(folder) / was.name for folder in [os.environ.get(FOLDER_VARIABLE)] if folder] + [was]
    if found := next((place for place in places if os.path.isfile(place)), None):  # noqa: PTH113 (which raises nothing)
        return found
    raise InputError(f"The run's {what} {was} has gone, and a run keeps no copy of it. {_remedy(was)}")


def _remedy(file: Path) -> str:
    return f"Put the file back, or set {FOLDER_VARIABLE} to a folder that holds your copy of {file.name}."


def checked_betas(given: Betas) -> tuple[float, ...]:
    """Without the zeros at the end, so that equal shapes are equal."""
    form = "numbers with decimal points, as in 0.5,-1, or a .npy or .npz file that holds one body's `betas`"
    try:
        numbers = np.asarray(_betas_in(given), float).squeeze()
    except DAMAGE as error:
        raise InputError(f"The betas {given!r} cannot be read ({error}). Give {form}.") from error
    if numbers.ndim == 2 and len(numbers) and (numbers == numbers[0]).all():  # fitters repeat them for every frame
        numbers = numbers[0]
    if numbers.ndim > 1:
        raise InputError(f"The betas {given!r} are a table of {numbers.shape}. Give {form}.")
    if not (np.abs(numbers) <= LARGEST_BETA).all():
        raise InputError(f"Each beta must lie within {LARGEST_BETA:g} of zero, and those of {given!r} do not.")
    return tuple(np.trim_zeros(numbers.ravel(), "b").tolist())


def _betas_in(given: Betas) -> object:
    if not isinstance(given, str | os.PathLike):
        return given
    if Path(given).suffix.lower() not in (".npy", ".npz"):
        text = str(given).replace("\u2212", "-").strip("()[] \t\r\n").removesuffix(",")
        return re.split(r"\s*,\s*" if "," in text else r"\s+", text) if text else ()
    with user_path(given).open("rb") as file:
        stored = np.load(file)
        return stored if isinstance(stored, Array) else stored["betas"]


@lru_cache(maxsize=4)
def _shaped(path: Path, betas: tuple[float, ...], _version: object) -> Body:
    model = _read(path)
    vertices, joints = _rest_pose(model, betas, path)
    floor, height_m = np.array([0.0, vertices[:, 1].min(), 0.0]), round(float(np.ptp(vertices[:, 1])), 3)
    weights = model["weights"].astype(float)
    weights[:, sk.HEAD] += weights[:, FACE].sum(axis=1)
    bones = np.argsort(-weights[:, KEPT], axis=1)[:, :4]
    weights = np.take_along_axis(weights[:, KEPT], bones, axis=1).clip(0)
    return Body(
        sk.Skeleton.through(joints[KEPT] - floor, height_m),
        vertices - floor,
        model["f"].astype(int),
        np.tile(np.array(CLAY, np.uint8), (len(vertices), 1)),
        bones,
        weights / weights.sum(axis=1, keepdims=True),
        Shaping(str(path), betas, _gender(path), height_m, tuple(joints[sk.PELVIS].tolist())),
    )


def _rest_pose(
    model: dict[str, Array], betas: tuple[float, ...], path: Path
) -> tuple[Float[Array, "vertices 3"], Float[Array, "55 3"]]:
    try:
        from smplx import SMPLX, lbs, utils
    except ImportError as error:
        raise MissingExtraError.of("An SMPL-X body", "smplx", f" ({error})") from error
    whole = model["shapedirs"].shape[2] >= SMPLX.SHAPE_SPACE_DIM + SMPLX.EXPRESSION_SPACE_DIM
    if len(betas) > (most := SMPLX.SHAPE_SPACE_DIM if whole else min(10, model["shapedirs"].shape[2])):
        raise InputError(f"{path.name} has {most} shape directions, but {len(betas)} betas were given.")
    padded = [[*betas, 0.0][: max(len(betas), 1)]]
    directions = utils.to_tensor(model["shapedirs"][..., : len(padded[0])])
    vertices = utils.to_tensor(model["v_template"]) + lbs.blend_shapes(utils.to_tensor(padded), directions)
    joints = lbs.vertices2joints(utils.to_tensor(model["J_regressor"]), vertices)
    return vertices[0].double().numpy(), joints[0].double().numpy()


def _read(path: Path) -> dict[str, Array]:
    """Only the arrays that are needed. `smplx.SMPLX` would unpickle the whole file, which can run code."""
    if path.is_dir() or path.suffix.lower() == ".pkl":
        raise InputError(f"The body {path} is {'a folder' if path.is_dir() else 'a pickle'}. {_WANTED}")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            if missing := [name for name in _ARRAYS if name not in stored]:
                hint = " For its shape, give it as --betas." if "betas" in stored else ""
                raise InputError(f"{path} is not a body model: it has no `{missing[0]}`. {_WANTED}{hint}")
            model = {name: stored[name] for name in _ARRAYS}
    except DAMAGE as error:
        raise InputError(f"The body {path} cannot be read ({type(error).__name__}: {error}). {_WANTED}") from error
    if fault := _fault(model):
        raise InputError(f"{path} is not an SMPL-X model: {fault}. {_WANTED}")
    return model


def _fault(model: dict[str, Array]) -> str | None:
    if (tree := model["kintree_table"]).ndim == 2 and tree.shape[1] != MODEL_JOINTS:
        return f"it has {tree.shape[1]} joints, not {MODEL_JOINTS} (SMPL has 24, and SMPL-H 52)"
    count = model["v_template"].size // 3
    shapes = (count, 3), (count, 3, None), (MODEL_JOINTS, count), (count, MODEL_JOINTS), (2, MODEL_JOINTS), (None, 3)
    for (name, array), shape in zip(model.items(), shapes):
        fits = array.ndim == len(shape) and all(wanted in (None, size) for size, wanted in zip(array.shape, shape))
        if not (fits and array.size and array.dtype.kind in "iuf" and np.isfinite(array).all()):
            return f"`{name}` is {array.shape} of {array.dtype}, or not all finite"
    if tree[0, KEPT[1:]].tolist() != [KEPT[parent] for parent in sk.PARENTS[1:]]:
        return "its joints have other parents"
    if not 0 <= model["f"].min() <= model["f"].max() < count or not np.allclose(model["weights"].sum(1), 1, atol=0.01):
        return "its faces or its skin weights do not fit its vertices"
    return None


def _gender(path: Path) -> str:
    """The file does not say. Its name does, or its folder's, as in `female/model.npz`."""
    named = re.search("neutral|female|male", f"{path.name} {path.parent.name}".lower())
    return named[0] if named else "neutral"
