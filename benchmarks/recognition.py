"""How many kinds of furniture `--recognise` names rightly in the shared homes, once their names are taken away.

    python benchmarks/recognition.py ../shared/data/scenes/homes/*.glb [--misses]

A kind of furniture is one model of a home's library, such as "Corner sofa", whose name has a class in the catalogue.
Each is guessed once for each home, as it stands there. A guess is right if it is of the same kind as the name, so
that the name's plain word finds it: "desk" for a table is right, and "cabinet" for a wardrobe is not.
To time it, point XDG_CACHE_HOME at an empty folder and HF_HOME at the model's.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from tables import print_table

from chois_scene import load_scene
from chois_scene.scenes.catalogue import usual_for
from chois_scene.scenes.labels import UNLABELLED, kind_of
from chois_scene.scenes.readers.options import ReaderOptions
from chois_scene.scenes.recognition.naming import guesses_for


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()

    rows, outcomes, guessed, start = [], [], 0, time.process_time()
    for file in args.scenes:
        scene = load_scene(file)
        kinds = {one.label: one for one in reversed(scene.instances) if usual_for(one.label)}
        asked = [one for one in scene.instances if one in kinds.values() or one.kind == "bed"]
        unnamed = (
            replace(one, label=UNLABELLED, fixed=False) if one in asked else replace(one, fixed=True)
            for one in scene.instances
        )
        guesses = guesses_for(replace(scene, instances=tuple(unnamed)), ReaderOptions())
        right = {one: kind_of(guesses.get(one.name, "")) == one.kind for one in kinds.values()}
        for one in (one for one in right if args.misses and not right[one]):
            print(f"{file.stem}: {one.name} ({one.extent.round(2)} m) is guessed as {guesses.get(one.name)}")
        rows.append([file.stem, f"{sum(right.values())}/{len(right)}"])
        outcomes, guessed = [*outcomes, *right.values()], guessed + len(asked)
    print_table(["scene", "right"], [*rows, ["all", f"{sum(outcomes)}/{len(outcomes)}"]])
    print(f"{sum(outcomes) / len(outcomes):.0%} right, in {(time.process_time() - start) / guessed:.1f} s of CPU each.")


if __name__ == "__main__":
    main()
