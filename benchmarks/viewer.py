"""How soon a minute-long take in a large home opens in the viewer, and what its `.html` export costs.

    python benchmarks/viewer.py ../shared/data/scenes/homes/4-bedroom-house.glb [--keep FOLDER]

Times run from the start of `chois-scene view RUN`. Chromium is already open, as a user's is, with a window of 1280 by
720. It draws in software, which is most of the time after `served`. With `--keep`, the take is made only once.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright
from tables import print_table

import chois_scene

INSTRUCTION = (
    "Slide the floor uplight near the chest closest to the sofa, then put the stool closest to the washer near the "
    "coffee table, then walk to the fridge"
)
ARRIVED = """() => {
    const nodes = window.__viserMutable?.nodeRefFromName ?? {};
    return nodes["/world/take/person/0"] && ["floors", "fitted", "loose"].every(layer =>
        nodes[`/world/${layer}/meshes`]?.getObjectByProperty("isMesh", true));
}"""
DRAWN = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def drawing_s() -> float:
    """The CPU time so far of the process in which Chromium stands in for a GPU."""
    drawers = [one for one in psutil.Process().children(True) if "--type=gpu-process" in " ".join(one.cmdline())]
    return sum(sum(one.cpu_times()[:2]) for one in drawers)


def opening(browser: Browser, folder: Path) -> list[float]:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(120_000)
    drawn_s, began = drawing_s(), time.perf_counter()
    command = [sys.executable, "-m", "chois_scene", "view", str(folder), "--no-browser"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stderr.readline())[0]
            figures = [sum(process.cpu_times()[:2]), time.perf_counter() - began]
            page.goto(address)
            page.wait_for_function(ARRIVED, polling=50)
            figures.append(time.perf_counter() - began)
            page.evaluate(DRAWN)
            return [*figures, time.perf_counter() - began, drawing_s() - drawn_s]
        finally:
            page.close()
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch) / "run"
        if not folder.exists():
            chois_scene.run(INSTRUCTION, scene=given.scene, out=folder)
        motion = chois_scene.load_run(folder).motion
        with sync_playwright() as playwright:
            flags = ["--disable-quic", "--enable-unsafe-swiftshader"]
            with playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags) as browser:
                medians = map(statistics.median, zip(*(opening(browser, folder) for _ in range(given.repeats))))
        began = time.process_time()
        (page,) = chois_scene.export(folder, Path(scratch) / "take.html")
        figures = len(motion.joints) / motion.fps, *medians, time.process_time() - began, page.stat().st_size / 1e6
    names = ["take, s", "served, CPU s", "served, s", "in the page, s", "drawn, s", "software drawing, CPU s"]
    names += ["`.html`, CPU s", "`.html`, MB"]
    print_table(names, [[f"{figure:.1f}" for figure in figures]])


if __name__ == "__main__":
    main()
