"""The scene in the page. Nodes are never named for instances, since viser reads a name as a path."""

from collections.abc import Collection, Mapping

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial.transform import Rotation
from viser import FrameHandle, ViserServer

from ..geometry.transforms import Z, rigid, transform, unit
from ..rendering.scenery import drawn_height
from ..scenes.scene import Instance, Scene
from .layers import POINT_SIZE_M, SceneLayer, cut_low, instances_by_layer, whole

WORLD = "/world"
"""Everything hangs from this node. To follow someone it moves, not the camera, which so stays the user's to turn."""
SUN = (-3.0, -4.5, 10.0)


class SceneGraph:
    def __init__(self, server: ViserServer, shadows: bool = True) -> None:
        self.api = api = server.scene
        api.configure_environment_map(None)
        api.configure_default_lights(False)
        api.add_light_hemisphere("/lights/sky", ground_color=(150, 140, 130), intensity=1.25, position=(0, 0, 1))
        self._sun = api.add_light_directional(
            "/lights/sun", color=(255, 246, 232), intensity=2.1, cast_shadow=shadows, position=SUN
        )
        api.add_light_directional("/lights/fill", color=(220, 230, 255), intensity=0.9, position=(5.0, 4.0, 1.0))
        self._world = api.add_frame(WORLD, show_axes=False)
        self._drawn = dict[str, tuple[tuple[Instance, ...], SceneLayer, FrameHandle]]()
        self._poses = dict[str, Array]()
        self.moved, self._in_hand = dict[str, str](), set[str]()
        """The node of each instance that can be placed, by its name."""

    def set_scene(self, scene: Scene, moved: Collection[str] = (), named: Collection[str] = ()) -> None:
        """The `moved` instances can then be placed. A layer that holds what it held before is not sent again."""
        self.scene, self.moved = scene, {name: f"objects/{number}" for number, name in enumerate(moved)}
        wanted = instances_by_layer(scene, moved, named)
        wanted |= {"low_walls": wanted["walls"]} | {node: (scene[name],) for name, node in self.moved.items()}
        for node in [node for node, (instances, *_) in self._drawn.items() if wanted.get(node) != instances]:
            self._drawn.pop(node)[2].remove()
            self._poses.pop(node, None)
        for node, instances in wanted.items():
            if node not in self._drawn:
                self._draw(node, instances)

    def show_walls(self, shown: bool) -> None:
        for node, (_, _, handle) in self._drawn.items():
            handle.visible = {"walls": shown, "low_walls": not shown}.get(node, self._is_on_storey(node))

    def _is_on_storey(self, node: str) -> bool:
        height_m = self._poses[node][2, 3] - self.scene.level_m if node in self._poses else 0.0
        return -1.0 < height_m < drawn_height(self.scene) or node in self._in_hand

    def show_shadows(self, shown: bool) -> None:
        self._sun.cast_shadow = shown

    def place(self, object_poses: Mapping[str, Float[Array, "4 4"]], in_hand: Collection[str] = ()) -> None:
        """What is on another storey is hidden, unless it is `in_hand`."""
        self._in_hand = {self.moved[name] for name in in_hand}
        for name, pose in object_poses.items():
            node = self.moved[name]
            if not np.array_equal(self._poses.get(node, ()), pose):
                self._poses[node], handle = pose, self._drawn[node][2]
                handle.position = pose[:3, 3]
                handle.wxyz = Rotation.from_matrix(pose[:3, :3]).as_quat(scalar_first=True)

    def centre_on(self, point: Float[Array, "3"]) -> None:
        self._world.position = -point

    def picked(self, origin: Float[Array, "3"], direction: Float[Array, "3"]) -> tuple[Instance, Array] | None:
        """The instance that a ray from the page's camera meets first, and where that is in the world frame."""
        origin, direction, hits = origin - self._world.position, unit(direction), list[tuple[float, str]]()
        for node, (_, layer, handle) in self._drawn.items():
            if handle.visible:
                own_from_world = np.linalg.inv(self._poses.get(node, np.eye(4)))
                hits += layer.hits(transform(own_from_world, origin[None])[0], own_from_world[:3, :3] @ direction)
        return (self.scene[min(hits)[1]], origin + min(hits)[0] * direction) if hits else None

    def hidden(self, points: Float[Array, "n 3"], eyes: Float[Array, "n 3"]) -> int:
        """How many of the points have furniture between them and their eyes."""
        rays = [self._drawn[node][1].triangles.cast(points, unit(eyes - points))[0] for node in ("fitted", "loose")]
        return int((np.minimum(*rays) < np.linalg.norm(eyes - points, axis=1)).sum())

    def _draw(self, node: str, instances: tuple[Instance, ...]) -> None:
        if node in self.moved.values():
            layer = SceneLayer([(one.name, part) for one in instances for part in one.own_parts()])
        else:
            layer = cut_low(instances) if node == "low_walls" else whole(self.scene, instances)
        path = f"{WORLD}/{node}"
        self._drawn[node] = instances, layer, self.api.add_frame(path, show_axes=False, visible=node != "walls")
        if self.scene.level_m and node not in self.moved.values():
            self._poses[node] = rigid(np.eye(3), self.scene.level_m * Z)
            self._drawn[node][2].position = self._poses[node][:3, 3]
        if layer.meshes:
            # A two-sided mesh that both cast shadows and took them would shade itself, and walls would darken rooms.
            cast, receive = node not in ("floors", "walls"), node == "floors"
            self.api.add_glb(f"{path}/meshes", layer.glb(), cast_shadow=cast, receive_shadow=receive)
        if layer.clouds:
            self.api.add_point_cloud(
                f"{path}/points", *layer.points(), point_size=POINT_SIZE_M, point_shape="circle", precision="float32"
            )
