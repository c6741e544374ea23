"""The command, on two batches of the same tasks."""

import csv
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from chois_scene.cli.app import app
from chois_scene.geometry.transforms import X
from chois_scene.io.runs import stored_scene as settings
from chois_scene.io.runs.index import Entry, append_entry

SCRIPT, FORMULA, LATEX = "<script>alert(1)</script>", "=1+1", r"[a]_b&c%d#e$f{g}$~^\input"
STEPS = [{"action": "pull", "object": "lamp", "relation": "near", "landmarks": ["shelf"]}]


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)])


def write_batch(folder, jobs, count=None):
    """Each job is a task's key, an outcome, and perhaps other fields of its entry."""
    folder.mkdir(exist_ok=True)
    header = {"format": 1, "command": "batch", "options": {"cleanup": True}, "seed": 7, "count": count or len(jobs)}
    (folder / "batch.json").write_text(json.dumps(header | {"versions": {"model": "weights-1"}}))
    for number, (task, outcome, *more) in enumerate(jobs):
        fields = {"instruction": "pull it", "scene": "apartment", "steps": STEPS, "folder": f"runs/{number}"}
        fields |= more[0] if more else {}
        append_entry(folder, Entry(job=str(number), seed=0, task=task, outcome=outcome, seconds=2.0, **fields))
    return folder


@pytest.fixture(scope="module")
def report(tmp_path_factory, copy_run, headline_run):
    top, loads = tmp_path_factory.mktemp("report"), []
    first, second = top / "first", top / "=2+2 <img src=x> 50%"
    copy_run(first / "runs/0", sampled=True)
    (copy_run(first / "runs/1") / "motion.npz").write_text("cut")
    odd = {"instruction": FORMULA, "scene": LATEX, "reason": f"{SCRIPT}\x00\ud800;@x", "steps": [{"action": SCRIPT}]}
    write_batch(
        first,
        [("a", "failed_check", {"instruction": SCRIPT}), ("b", "passed"), ("c", "refused", odd), ("d", "error")],
        5,
    )
    poses = headline_run.motion.object_poses.copy()
    poses[:, 0, :3, 3] += 0.12 * X
    copy_run(second / "runs/1", object_poses=poses)
    write_batch(second, [("z", "impossible"), ("a", "passed")])
    with pytest.MonkeyPatch.context() as patch:
        load = settings.load_scene
        patch.setattr(settings, "load_scene", lambda *given, **more: loads.append(given) or load(*given, **more))
        result = evaluate(first, second, "--out", top / "out", "--json")
    assert result.exit_code == 0, result.output
    assert len(loads) == 1 and "job 1 is damaged" in result.stderr
    assert json.loads(result.stdout) == json.loads((top / "out/report.json").read_text())
    return top / "out"


@pytest.fixture(scope="module")
def figures(report):
    return json.loads((report / "report.json").read_text())


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.text += data


def test_every_job_counts_and_no_claim_is_copied(figures):
    first, second = figures["folders"]
    assert first["outcomes"] == {"passed": 1, "refused": 1, "error": 1, "damaged": 1}
    assert second["outcomes"] == {"failed_check": 1, "impossible": 1}
    wilson = {"n": 4, "mean": 0.25, "low": 0.0456, "high": 0.6994, "greatest": None}
    assert first["overall"]["clean_success"] == pytest.approx(wilson, abs=1e-4)
    assert first["of_planned"]["clean_success"]["n"] == 3 and first["overall"]["fs_cm"]["n"] == 1
    assert first["by"]["object"]["lamp"]["measures"]["task_success"]["mean"] == pytest.approx(1 / 3)
    assert first["cleanup"]["change"]["te_cm"]["mean"] < 0
    assert first["by"]["action"]["pull"]["cleanup"]["change"]["fs_cm"] == first["cleanup"]["change"]["fs_cm"]
    assert first["about"]["seeds"] == [7] and "weights-1" in first["about"]["models"]
    assert "4 of 5 jobs" in first["notes"][0]


def test_folders_are_paired_by_task(figures):
    (comparison,) = figures["comparisons"]
    change = {name: estimate["mean"] for name, estimate in comparison["measures"]["change"].items()}
    assert (comparison["paired_by"], comparison["pairs"]) == ("task", 1)
    assert [change[name] for name in ("te_cm", "fs_cm", "task_success")] == pytest.approx([12, 0, -1], abs=0.02)


def test_the_page_is_whole_and_its_text_stays_text(report, figures):
    page = Page(report / "report.html")
    assert "script" not in page.tags and {"svg", "img"} <= page.tags
    assert all(source.startswith(("#", "data:image/jpeg;base64,")) for source in page.sources)
    for text in (SCRIPT, FORMULA, LATEX, "<img src=x>", "motion.npz cannot be read", "measured on other data", "9.94"):
        assert text in page.text
    assert "plots/map-2.svg" in figures["plots"]
    for name in figures["plots"]:
        assert not any(element.tag.endswith("script") for element in ElementTree.parse(report / name).iter())


def test_plots_show_users_text_as_it_is_and_name_the_job_under_the_pointer(report):
    def texts(name, tag):
        return [one.text for one in ElementTree.parse(report / "plots" / name).iterfind(f".//{{*}}{tag}")]

    assert {LATEX, "=2+2 <img src=x> 50%"} <= {*texts("success-by-scene.svg", "text")}
    assert f"0: {SCRIPT}" in texts("map-1.svg", "title")
    assert texts("te_cm-by-length.svg", "title")[1:] == ["0", "1"]


def test_the_spreadsheet_has_every_job_and_no_formula(report):
    with (report / "runs.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["outcome"] for row in rows] == ["passed", "damaged", "refused", "error", "impossible", "failed_check"]
    assert rows[2]["instruction"] == "'=1+1" and rows[2]["fs_cm"] == ""
    assert not any(re.search(r"(^|;)\s*[=+@]", cell) for row in rows for cell in row.values())
    assert float(rows[0]["sampled_foot_slip_cm_s"]) > float(rows[0]["foot_slip_cm_s"])


def test_latex_specials_stay_text(report):
    latex = (report / "tables.tex").read_text("utf-8")
    assert r"{[}a{]}\_b\&c\%d\#e\$f\{g\}\$\textasciitilde{}\textasciicircum{}\textbackslash{}input" in latex
    assert r"\input" not in latex and not re.search(r"[^\\\n]%", latex.split("\n", 1)[1])


def test_a_missing_scene_is_said_and_a_report_is_replaced_only_when_asked(copy_run, tmp_path, report):
    copy_run(tmp_path / "runs/deep/one", {"scene": "gone.glb"})
    out = tmp_path / "runs/out"
    (out / "plots").mkdir(parents=True)
    for name in ("report.json", "plots/map-1.svg"):
        (out / name).write_bytes((report / name).read_bytes())
    (out / "plots/mine.svg").write_text("kept")
    assert "--overwrite" in evaluate(tmp_path / "runs", "--out", out).stderr
    result = evaluate(tmp_path / "runs", "--out", out, "--overwrite")
    assert result.exit_code == 0 and "'gone.glb' does not exist" in result.stderr and "1 unmeasured" in result.stdout
    overall = json.loads((out / "report.json").read_text())["folders"][0]["overall"]
    assert "fs_cm" in overall and "task_success" not in overall
    assert (out / "plots/mine.svg").exists() and not (out / "plots/map-1.svg").exists()


def test_plans_alone_have_no_success_rate(tmp_path, headline_run):
    (tmp_path / "batch/runs/0").mkdir(parents=True)
    (tmp_path / "batch/runs/0/plan.json").write_text(json.dumps(headline_run.record))
    batch = write_batch(tmp_path / "batch", [("a", "planned"), ("b", "impossible")])
    overall = json.loads(evaluate(batch, "--out", tmp_path / "out", "--json").stdout)["folders"][0]["overall"]
    assert overall.keys() == {"planned", "seconds"} and overall["planned"]["mean"] == 0.5


def test_scenes_and_folders_of_one_name_are_told_apart(tmp_path):
    scenes = ["a/home.glb", "b/home.glb", "room_0/habitat/mesh_semantic.ply"]
    for name in "ab":
        (tmp_path / name).mkdir()
        write_batch(tmp_path / name / "batch", [(scene, "refused", {"scene": scene}) for scene in scenes])
    found = json.loads(evaluate(tmp_path / "a/batch", tmp_path / "b/batch", "--out", tmp_path / "out", "--json").stdout)
    assert [folder["name"] for folder in found["folders"]] == ["a/batch", "b/batch"]
    assert list(found["folders"][0]["by"]["scene"]) == ["a/home.glb", "b/home.glb", "room_0"]
    assert found["folders"][0]["overall"]["task_success"]["mean"] == 0


@pytest.mark.parametrize(
    ("names", "message"),
    [(["absent"], "not a folder"), (["empty"], "holds no"), (["batch", "batch/"], "twice"), (["."], "Name it itself")],
)
def test_bad_folders(tmp_path, names, message):
    (tmp_path / "empty").mkdir()
    write_batch(tmp_path / "batch", [("a", "refused")])
    result = evaluate(*(tmp_path / name for name in names), "--out", tmp_path / "out")
    assert result.exit_code == 2 and message in result.stderr and not (tmp_path / "out").exists()
