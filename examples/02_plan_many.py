"""Load a scene once, and find out which tasks are possible in it."""

import chois_scene

scene = chois_scene.load_scene("apartment:3")
for instruction in ("carry the stool next to the sofa", "push the sofa near the shelf"):
    try:
        (step,) = chois_scene.plan(instruction, scene=scene).to_json()["steps"]
        print(f"{instruction}: {step['frames']} frames, to {step['goal']['position']}")
    except chois_scene.ImpossibleError as error:
        print(error)
