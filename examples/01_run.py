"""Animate a sentence, and read the motion."""

import chois_scene

run = chois_scene.run("put the box on the table", seed=1)
box = run.motion.object_poses[:, 0, :3, 3]
print(f"{run.folder}: {len(box)} frames, passed={run.passed}; the box ends at {box[-1].round(2)}")
