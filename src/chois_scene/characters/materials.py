"""How a rigged file's primitives look: their base colours and textures, and what of them is cut out."""

import base64
import io
from contextlib import suppress

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8
from numpy import ndarray as Array
from PIL import Image

from ..geometry.textures import Texture
from ..scenes.colours import GAMMA
from ..scenes.readers.gltf.document import GltfDocument, Json
from ..scenes.readers.gltf.primitives import base_texture, base_uv

LEAST_ALPHA = 0.3
"""Nothing is drawn half clear, so a material that blends is cut out where it is clearer than this."""
LARGEST_PX = 2048


class Materials:
    def __init__(self, document: GltfDocument) -> None:
        self._document, self._pictures = document, dict[tuple[int, float], Image.Image | None]()

    def colours(self, primitive: Json) -> UInt8[Array, "vertices 3"]:
        """In sRGB."""
        return np.rint(255 * self._factors(primitive)[:, :3] ** (1 / GAMMA)).astype(np.uint8)

    def shown(self, primitive: Json) -> Bool[Array, "vertices"]:
        """As far as the colours say. A texture may cut out more."""
        return self._factors(primitive)[:, 3] >= self._cutoff(primitive)

    def texture(self, primitive: Json, faces: Int[Array, "faces 3"]) -> Texture:
        info, uv = base_texture(self._material(primitive)), base_uv(self._document, primitive)
        if not info or uv is None:
            return Texture.plain(len(faces))
        if (key := (info["index"], self._cutoff(primitive))) not in self._pictures:
            self._pictures[key] = self._picture(*key)
        picture = self._pictures[key]
        return Texture(uv[faces] * [1, -1] + [0, 1], picture, bool(picture and picture.mode == "RGBA"))

    def _material(self, primitive: Json) -> Json:
        return self._document["materials"][primitive["material"]] if "material" in primitive else {}

    def _cutoff(self, primitive: Json) -> float:
        material = self._material(primitive)
        return {"MASK": material.get("alphaCutoff", 0.5), "BLEND": LEAST_ALPHA}.get(material.get("alphaMode", ""), 0.0)

    def _factors(self, primitive: Json) -> Float[Array, "vertices 4"]:
        """The material's base colour times the vertices' own, in linear light."""
        attributes, pbr = primitive["attributes"], self._material(primitive).get("pbrMetallicRoughness", {})
        count = self._document["accessors"][attributes["POSITION"]]["count"]
        linear = np.tile(np.array(pbr.get("baseColorFactor", [1.0] * 4), float), (count, 1))
        if "COLOR_0" in attributes:
            own = self._document.values(attributes["COLOR_0"])
            linear[:, : own.shape[1]] *= own
        return linear.clip(0, 1)

    def _picture(self, number: int, cutoff: float) -> Image.Image | None:
        """With an alpha only if it cuts something out. None if it is missing, or is of a kind such as KTX2."""
        document, texture = self._document, self._document["textures"][number]
        sources = [one["source"] for one in (texture, *texture.get("extensions", {}).values()) if "source" in one]
        for image in (document["images"][source] for source in sources):
            if "bufferView" in image:
                data = bytes(document.bytes_of(document["bufferViews"][image["bufferView"]]))
            else:
                data = base64.b64decode(image["uri"].partition("base64,")[2])
            with suppress(OSError, Image.DecompressionBombError):
                picture = Image.open(io.BytesIO(data)).convert("RGBA" if cutoff else "RGB")
                picture.thumbnail((LARGEST_PX, LARGEST_PX))
                if cutoff:
                    picture.putalpha(picture.getchannel("A").point(lambda alpha: 255 * (alpha >= 255 * cutoff)))
                return picture if cutoff and not np.asarray(picture)[..., 3].all() else picture.convert("RGB")
        return None
