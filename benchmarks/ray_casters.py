"""`libigl`, which casts the rays on Linux ARM, against `embreex`, in processor time.

    python benchmarks/ray_casters.py [SCENE]

The rays are those of a 640x480 picture from the middle of the scene. The run is the headline, with its preview.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from tables import print_table
from trimesh import Trimesh

import chois_scene
from chois_scene.geometry import rays


def main() -> None:
    scene = chois_scene.load_scene(*sys.argv[1:])
    meshes = [(one.vertices, one.faces) for thing in scene.instances for one in thing.parts if isinstance(one, Trimesh)]
    x, z = np.meshgrid(np.linspace(-1, 1, 640), np.linspace(-1, 0.5, 480))
    directions = np.stack([x.ravel(), np.ones(x.size), z.ravel()], axis=1)
    origins = np.tile([*np.mean([one.position for one in scene.instances], axis=0)[:2], 1.6], (x.size, 1))
    rows, joints = [], []
    with tempfile.TemporaryDirectory() as scratch:
        chois_scene.run("walk to the sofa", out=Path(scratch, "warm-up"))
        for name, caster in (("embreex", rays._Embreex), ("libigl", rays._Libigl)):
            rays.CASTER = caster
            triangles = rays.Triangles(meshes)
            triangles.cast(origins[:1], directions[:1])
            began = time.process_time()
            triangles.cast(origins, directions)
            cast = time.process_time()
            joints.append(chois_scene.run("pull the lamp near the shelf", out=Path(scratch, name)).motion.joints)
            rows.append([name, f"{x.size / (cast - began) / 1e6:.2f}", f"{time.process_time() - cast:.1f}"])
    print_table(["ray caster", "million rays a second", "seconds for the run"], rows)
    print(f"The two runs' joints differ by at most {1000 * np.abs(joints[0] - joints[1]).max():.2f} mm.")


if __name__ == "__main__":
    main()
