"""The command, on two batches of the same tasks."""

import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from typer.testing import CliRunner

from chois_scene.cli.app import app
from chois_scene.geometry.transforms import X
from chois_scene.io.runs import stored_scene as settings

SCRIPT, FORMULA, LATEX = "<script>alert(1)</script>", "=1+1", r"[a]_b&c%d#e$f{g}$~^\input"


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)])


@pytest.fixture(scope="module")
def report(tmp_path_factory, copy_run, write_batch, headline_run):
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
    assert all(source.startswith(("#", "./../", "data:image/jpeg;base64,")) for source in page.sources)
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
    assert [Path(row["run_folder"]).parent.parent.parent for row in rows if row["run_folder"]] == [report.parent] * 3
    assert Path(rows[5]["run_folder"], "motion.npz").is_file()
    deciding = [rows[5][f"deciding_{name}"] for name in ("measure", "value", "limit", "time_s")]
    assert deciding[0] == "goal_error_cm"
    assert list(map(float, deciding[1:])) == pytest.approx([12, 10, float(rows[5]["duration_s"])], abs=0.05)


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
    assert "Of 1 task asked, 1 was planned. 1 could not be judged." in result.stdout
    overall = json.loads((out / "report.json").read_text())["folders"][0]["overall"]
    assert "fs_cm" in overall and "task_success" not in overall
    assert (out / "plots/mine.svg").exists() and not (out / "plots/map-1.svg").exists()


def test_plans_alone_have_no_success_rate(tmp_path, write_batch, headline_run):
    (tmp_path / "batch/runs/0").mkdir(parents=True)
    (tmp_path / "batch/runs/0/plan.json").write_text(json.dumps(headline_run.record))
    batch = write_batch(tmp_path / "batch", [("a", "planned"), ("b", "impossible")])
    (folder,) = json.loads(evaluate(batch, "--out", tmp_path / "out", "--json").stdout)["folders"]
    overall = folder["overall"]
    assert folder["answer"]["in_words"] == "Of 2 tasks asked, 1 was planned. No motion was asked for."
    assert overall.keys() == {"planned", "seconds"} and overall["planned"]["mean"] == 0.5


def test_scenes_and_folders_of_one_name_are_told_apart(tmp_path, write_batch):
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
def test_bad_folders(tmp_path, write_batch, names, message):
    (tmp_path / "empty").mkdir()
    write_batch(tmp_path / "batch", [("a", "refused")])
    result = evaluate(*(tmp_path / name for name in names), "--out", tmp_path / "out")
    assert result.exit_code == 2 and message in result.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize("newer", ["run.json", "motion.npz", "sampled.npz", "reader"])
def test_a_run_of_a_newer_format_is_refused_and_not_counted_as_failed(copy_run, write_batch, tmp_path, newer):
    record = {"run.json": {"format": 2}, "reader": {"options": {"reader": 99}}}.get(newer, {})
    run = copy_run(tmp_path / "batch/runs/1", record)
    if newer.endswith(".npz"):
        np.savez(run / newer, format=2)
    batch = write_batch(tmp_path / "batch", [("a", "refused"), ("b", "passed")])
    result = evaluate(batch, "--out", tmp_path / "out")
    assert result.exit_code == 2 and not (tmp_path / "out").exists()
    assert re.search(r"(format 2|reader 99); this release .* Upgrade", result.stderr)


def test_a_batch_whose_every_draw_got_no_plan_says_why(write_batch, tmp_path):
    batch = write_batch(tmp_path / "batch", [], discarded=[{"cause": "it is hemmed in"}] * 2)
    result = evaluate(batch, "--out", tmp_path / "out")
    assert result.exit_code == 2 and "none of its 2 draws got a plan (2: it is hemmed in)" in result.stderr
