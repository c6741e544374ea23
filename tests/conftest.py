import base64
import csv
import importlib.util
import io
import json
import os
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import chois_scene
from chois_scene.body.body import bundled_body
from chois_scene.body.kinematics import Poses
from chois_scene.body.skeleton import UPRIGHT
from chois_scene.cli.app import app
from chois_scene.geometry.transforms import Z, about, from_rotvec, rigid
from chois_scene.io.destination import Destination
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.io.exports.gltf_files import glb_bytes
from chois_scene.io.runs.stored import RECORD
from chois_scene.options import GenerationConfig, Options
from chois_scene.pipeline import run as pipeline
from chois_scene.pipeline.request import Request
from chois_scene.scenes.furniture import FURNITURE, WHITE, Sizes, block
from chois_scene.scenes.labels import label_of
from chois_scene.scenes.readers.gltf.whole import opened
from chois_scene.scenes.scene import Instance, Scene

os.environ["CUDA_VISIBLE_DEVICES"] = ""  # tests compare results with those of the CPU
SHARED = Path(__file__).parents[2] / "shared"
HEADLINE = "pull the lamp near the shelf"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real scenes and motion in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def few_captures(shared, tmp_path_factory):
    """A folder of open motion capture with a few takes of each activity, which is quick to retarget."""
    folder, lines = tmp_path_factory.mktemp("captures"), ["file\tkind"]
    wanted = {
        "motion": r"o3de/|accad/",
        "everyday_motion": r"/(69_7[0-5]|115_0[16]|143_1[138]|113_(08|15)|15_06|13_35|83_28|77_02)\."
        r"|m_sit_(down_chair_02|chair_breathe_01)",
    }
    for name, pattern in wanted.items():
        for row in csv.DictReader((shared / "data" / name / "clips.tsv").read_text().splitlines(), delimiter="\t"):
            if row["file"].startswith("open/") and re.search(pattern, row["file"]):
                (folder / row["file"]).parent.mkdir(parents=True, exist_ok=True)
                (folder / row["file"]).symlink_to(shared / "data" / name / row["file"])
                lines.append(f"{row['file']}\t{row['kind']}")
    (folder / "clips.tsv").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="session")
def judge(shared):
    """The checker that judges a run folder with none of the product's code."""
    spec = importlib.util.spec_from_file_location("check_run", shared / "tools" / "check_run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def skeleton():
    return bundled_body().skeleton


@pytest.fixture(scope="session")
def apartment():
    return chois_scene.load_scene()


@pytest.fixture(scope="session")
def lamp_step(apartment):
    return chois_scene.plan(HEADLINE, scene=apartment).steps[0]


@pytest.fixture(scope="session")
def lamp_timeline(lamp_step):
    return lamp_step.timeline


@pytest.fixture(scope="session")
def lamp_shape(apartment):
    return apartment["lamp"].shape


@pytest.fixture(scope="session")
def lamp_sampled(denoiser, lamp_timeline, skeleton):
    """With seed 0 and the usual guidance, before any clean-up."""
    import torch

    from chois_scene.interaction.chaining import sample_motion

    return sample_motion(denoiser, lamp_timeline, skeleton, torch.Generator().manual_seed(0))


@pytest.fixture(scope="session")
def denoiser():
    from chois_scene.interaction.weights import load_model

    return load_model().denoiser


@pytest.fixture(scope="session")
def headline_run(tmp_path_factory):
    return chois_scene.run(HEADLINE, out=tmp_path_factory.mktemp("headline") / "run")


@pytest.fixture(scope="session")
def make_run(tmp_path_factory):
    """A run folder with no pictures, which is quicker to write."""
    from chois_scene.interaction.weights import load_model

    def make(instruction, scene, **options):
        request = Request(instruction, scene, Options(**options))
        destination = Destination(tmp_path_factory.mktemp("made") / "run", RECORD)
        return pipeline.run(request, GenerationConfig(pictures=False), load_model, destination)

    return make


@pytest.fixture(scope="session")
def painted_run(make_run, room, tmp_path_factory):
    """Of a character whose texture is magenta, but for one white texel on which every vertex lies."""
    folder, scene = tmp_path_factory.mktemp("painted"), room()
    waiting = make_run("wait 1 second", scene, start=(3.5, 2, 0))
    rig = opened(chois_scene.export(waiting, folder / "rig.glb", names="mixamo", no_scene=True, fps=1)[0])
    picture = Image.new("RGB", (16, 16), "magenta")
    picture.putpixel((0, 0), (255, 255, 255))
    picture.save(png := io.BytesIO(), "png")
    rig.header["images"] = [{"uri": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"}]
    rig.header["textures"] = [{"source": 0}]
    ((skin,),) = (mesh["primitives"] for mesh in rig["meshes"])
    rig["materials"][skin["material"]]["pbrMetallicRoughness"]["baseColorTexture"] = {"index": 0}
    uv = np.rint(60 * rig.values(skin["attributes"]["POSITION"])[:, :2]) + 1 / 32
    skin["attributes"]["TEXCOORD_0"] = rig.add_accessor(uv.astype(np.float32))
    del skin["attributes"]["COLOR_0"]
    (folder / "painted.glb").write_bytes(glb_bytes(rig))
    (folder / "room.glb").write_bytes(scene_glb(scene))
    who = {"character": folder / "painted.glb", "start": (3.5, 2, 0)}
    return chois_scene.run("wait 1 second", scene=folder / "room.glb", out=folder / "run", **who)


@pytest.fixture(scope="session")
def magenta_share():
    def share(picture):
        red, green, blue = np.asarray(Image.open(picture).convert("RGB"), float).T
        return np.mean((red > green + 50) & (blue > green + 50))

    return share


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def random_poses(skeleton):
    rotations = from_rotvec(np.random.default_rng(0).normal(0, 0.25, (12, 52, 3)))
    rotations[:, 0] = UPRIGHT @ rotations[:, 0]
    return Poses(skeleton, np.tile([0.0, 0.0, 0.9], (12, 1)), rotations)


@pytest.fixture(scope="session")
def room():
    """Builds a floor of 7 by 4 m with furniture, given as name=(x, y[, degrees]), and perhaps a wall at x = 3.5."""

    def build(door_m=None, **furniture):
        instances = [Instance("floor", "floor", (block((0, 7), (0, 4), (-0.1, 0), WHITE),))]
        if door_m is not None:
            spans = (0, 2 - door_m / 2), (2 + door_m / 2, 4)
            instances.append(Instance("wall", "wall", tuple(block((3.45, 3.55), y, (0, 2.5), WHITE) for y in spans)))
        for name, (x, y, *degrees) in furniture.items():
            piece = Instance(name, label_of(name), tuple(FURNITURE[label_of(name).replace(" ", "_")](Sizes())))
            instances.append(piece.transformed(rigid(about(Z, np.radians(sum(degrees))), np.array([x, y, 0.0]))))
        return Scene("room", tuple(instances))

    return build


@pytest.fixture(scope="session")
def scanner():
    """The benchmark's module, which writes instances in Replica's format."""
    spec = importlib.util.spec_from_file_location("loading", Path(__file__).parents[1] / "benchmarks/loading.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="module")
def browser():
    """Chromium, which can look up no host."""
    from playwright.sync_api import sync_playwright

    program = os.environ.get("CHOIS_SCENE_CHROMIUM") or shutil.which("chromium")
    if not program:
        missing = pytest.fail if os.environ.get("CHOIS_SCENE_REQUIRE_CHROMIUM") else pytest.skip
        missing("needs `chromium` on the PATH, or its path in CHOIS_SCENE_CHROMIUM")
    flags = [
        "--disable-quic",
        "--enable-unsafe-swiftshader",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=flags) as browser:
        yield browser


@pytest.fixture
def here(monkeypatch):
    """Jobs are done in this process, which starts sooner and can be patched."""

    @contextmanager
    def open_executor(workers, scheduler, warn):
        with ThreadPoolExecutor(workers) as pool:
            yield SimpleNamespace(size=lambda: workers, submit=pool.submit, crash_error=threading.BrokenBarrierError)

    for module in ("running", "executors"):
        monkeypatch.setattr(f"chois_scene.batches.{module}.open_executor", open_executor)


@pytest.fixture(autouse=True)
def no_hosted_model(monkeypatch):
    """No test can reach a server that it has not named itself, or use a developer's key."""
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("chois_scene.language.server.HOSTED", "")


class MockModel(ThreadingHTTPServer):
    """Speaks OpenAI's chat protocol on 127.0.0.1. It gives its `replies` in turn, and the last one ever after."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Replier)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.headers = [], [], []
        self.ended = threading.Event()

    def sends(self, status, body):
        """With no status it hangs."""
        self.replies.append((status, body if isinstance(body, str) else json.dumps(body)))

    def says(self, content, finish_reason="stop", refusal=None, prompt_tokens=None):
        message = {"role": "assistant", "content": content, "refusal": refusal}
        choices = [{"index": 0, "message": message, "finish_reason": finish_reason}]
        self.sends(200, {"choices": choices, "usage": prompt_tokens and {"prompt_tokens": prompt_tokens}})

    def answers(self, *calls, refusal=None, prompt_tokens=None):
        """Each call is an action, an object, a relation, landmarks, and perhaps a speed and hands."""
        fields = "action", "object", "relation", "landmarks", "speed", "hands"
        steps = [dict(zip(fields, (*call, None, None))) for call in calls]
        self.says(json.dumps({"refusal": refusal, "steps": steps}), prompt_tokens=prompt_tokens)

    @property
    def last_told(self):
        return json.loads(self.requests[-1]["messages"][-1]["content"])


class _Replier(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        mock.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        mock.headers.append(self.headers)
        status, body = mock.replies[min(len(mock.requests), len(mock.replies)) - 1]
        if status is None:
            mock.ended.wait()
            return
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def llm_cache(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder / "chois-scene" / "llm"


@pytest.fixture
def mock_model(monkeypatch, no_hosted_model, llm_cache):
    with MockModel() as mock:
        threading.Thread(target=mock.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
        yield mock
        mock.ended.set()
        mock.shutdown()
