"""The page as its reader meets it: on a wide screen, on a narrow one, and on paper."""

import re
import shlex
from base64 import b64decode
from collections import Counter
from io import BytesIO
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import chois_scene
from chois_scene.checks.limits import DRAFT_LIMITS
from chois_scene.checks.wording import WORDS
from chois_scene.io.runs.index import RULED_OUT, Entry, append_entry
from chois_scene.io.runs.replay import load_replay

FIRST, SECOND, OTHER = "it's  #1 <b>", "guidance_0.5_steps_1000_seed_7_second_try", "other"
HEMMED_IN = {"cause": "it is hemmed in", "reason": "Cannot pull 'lamp'. 'lamp': it is hemmed in (at 1.0,2.0)."}
LONG_SCENE = {"scene": "x" * 80 + ".glb", "reason": "There is no 'piano' in " + "y" * 120}
TEXTS = """() => {
    const found = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode, owner = node.parentElement, range = document.createRange();
        range.selectNodeContents(node);
        const box = range.getBoundingClientRect(), scale = owner.getScreenCTM?.();
        if (!node.data.trim() || !box.width) continue;
        const px = parseFloat(getComputedStyle(owner).fontSize) * (scale ? Math.hypot(scale.a, scale.b) : 1);
        found.push({text: node.data, px, left: box.left, right: box.right});
    }
    return found;
}"""


@pytest.fixture(scope="module")
def adrift(headline_run):
    """The frames in which the lamp leaves the hands, and its track."""
    poses = headline_run.motion.object_poses.copy()
    moving = np.flatnonzero(np.linalg.norm(np.diff(poses[:, 0, :3, 3], axis=0), axis=1) > 0.005)
    frames = moving[len(moving) // 2] + np.arange(-25, 26)
    away = poses[frames, 0, :2, 3] - headline_run.motion.joints[frames, 0, :2]
    poses[frames, 0, :2, 3] += 0.6 * np.hanning(len(frames))[:, None] * away
    return frames, poses


@pytest.fixture(scope="module")
def report(tmp_path_factory, copy_run, write_batch, adrift):
    """Of a batch from `populate`, one that shares four of its tasks, and one that shares none."""
    top = tmp_path_factory.mktemp("page")
    copy_run(top / FIRST / "runs/0", sampled=True)
    copy_run(top / FIRST / "runs/1", object_poses=adrift[1])
    copy_run(top / SECOND / "runs/1")
    drawn = [HEMMED_IN | {"instruction": f"draw number {k}"} for k in range(5)] + [{"cause": "it is fixed"}]
    jobs = [("a", "passed"), ("b", "passed"), ("c", "error", LONG_SCENE), ("d", "error")]
    write_batch(top / FIRST, jobs, discarded=drawn)
    hopeless = Entry("10", "lie on it", "apartment", 0, "", [], "impossible", cause="it has no room to lie on")
    append_entry(top / FIRST, hopeless, RULED_OUT)
    write_batch(top / SECOND, [("a", "impossible"), ("b", "passed"), ("c", "refused", LONG_SCENE), ("d", "error")])
    write_batch(top / OTHER, [("z", "refused")])
    chois_scene.evaluate([top / FIRST, top / SECOND, top / OTHER], top / "out")
    return top / "out/report.html"


@pytest.fixture
def page(browser, report):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto(report.as_uri())
    yield page
    page.close()


def rows_of(table):
    return [row.split("\t") for row in table.locator("tr").all_inner_texts()]


def test_it_opens_with_the_answer_and_the_causes_of_the_rest(page):
    tally = page.locator(".tally").first
    assert tally.locator(".answer").inner_text() == "Of 11 tasks drawn, 2 were planned and 1 passed (9%)."
    rows = rows_of(tally)
    assert rows[:3] == [["1", "Passed within the final limits"], ["1", "Failed"], ["1", WORDS["unheld_pct"].fault]]
    assert rows[-5:-2] == [["6", "No plan"], ["5", "It is hemmed in"], ["1", "It is fixed"]]
    assert rows[-2:] == [["1", "Ruled out before planning"], ["1", "It has no room to lie on"]]
    assert tally.locator(".answer").bounding_box()["y"] < 500
    tally.get_by_text("It is hemmed in").click()
    cause = page.locator(":target")
    assert cause.get_by_text("(at 1.0,2.0)").first.is_visible() and not cause.get_by_text("draw number 4").is_visible()
    cause.get_by_text("2 more").click()
    assert cause.get_by_text("draw number 4").is_visible()


def test_the_worst_run_gives_its_deciding_measure_and_shows_that_moment(page, adrift):
    entry = page.locator(".worst").first
    text = " ".join(entry.inner_text().split())
    found = re.search(r"Object unheld: ([\d.]+)%, over the draft limit of 10%.*Worst at ([\d.]+) s \(frame (\d+)", text)
    assert WORDS["unheld_pct"].fault in text and float(found[1]) > 10
    assert int(found[3]) in adrift[0] and float(found[2]) == round(int(found[3]) / 30, 1)
    assert f"At {found[2]} s. The ring marks the hand" in text
    for image in entry.locator("img").all():
        red, green, _ = np.asarray(Image.open(BytesIO(b64decode(image.get_attribute("src").split(",")[1]))), int).T
        assert image.evaluate("image => image.naturalWidth") and np.sum((red > 180) & (green < 70)) > 150
    assert entry.locator("img").count() == 2
    assert re.search(r"No limit is missed.*within the .*limit of", page.locator(".worst").nth(1).inner_text(), re.S)


def test_a_run_leads_to_its_folder_and_to_the_command_that_plays_it(page, report):
    entry, folder = page.locator(".worst").first, report.parents[1] / FIRST / "runs/1"
    *command, path = shlex.split(entry.locator("code").inner_text())
    assert command == ["chois-scene", "view"] and Path(path) == folder and load_replay(path).record.steps
    link = entry.get_by_role("link", name="folder", exact=True)
    assert Path(url2pathname(urlparse(link.evaluate("link => link.href")).path)) == folder.resolve()
    link.click()
    page.get_by_text("motion.npz").wait_for()


def test_a_failure_is_in_words_and_leads_to_its_definition(page):
    assert not re.search("|".join(DRAFT_LIMITS), " ".join(page.locator(".cause, .tally, .worst").all_inner_texts()))
    page.locator(".cause").get_by_role("link", name="Object unheld").click()
    assert WORDS["unheld_pct"].definition in page.locator(":target").inner_text()
    defined = " ".join(page.locator(".definitions").all_inner_texts())
    assert all(name in defined and WORDS[name].definition in defined for name in DRAFT_LIMITS)
    assert all(WORDS[name].fault.lower() in defined for name in DRAFT_LIMITS)
    targets = (
        "[...document.querySelectorAll('a[href^=\"#\"]')].map(a => a.hash).filter(h => !document.querySelector(h))"
    )
    assert page.evaluate(targets) == []


def test_the_better_batch_is_named_and_marked(page, write_batch, tmp_path):
    for name, outcome in (("old", "error"), ("new", "planned")):
        write_batch(tmp_path / name, [(task, outcome) for task in "abcdefgh"])
    chois_scene.evaluate([tmp_path / "old", tmp_path / "new"], tmp_path / "out")
    page.goto((tmp_path / "out/report.html").as_uri())
    assert page.locator(".answer").first.inner_text() == "“new” is clearly better than “old” in tasks planned."
    cells = page.locator(".figures").first.locator("span")
    header = ["Measure", "Better", "Pairs", "old", "new", "new \N{MINUS SIGN} old"]
    assert cells.all_inner_texts() == [*header, "Planned (%)", "new", "8", "0.0", "100.0", "+100.0"]
    bold = cells.evaluate_all(
        "all => all.filter(one => getComputedStyle(one).fontWeight > 500).map(one => one.innerText)"
    )
    assert bold == [*header, "new", "100.0"]


def test_four_pairs_are_warned_of_and_unpaired_batches_are_told_how_to_pair(page, report):
    paired, unpaired = page.locator(".verdict").all()
    assert "is shown to be better" in paired.inner_text() and "Only 4 pairs: too few" in paired.inner_text()
    assert re.search(rf"1 ended better in .*#1.*, 1 in {SECOND}, and 2 alike", paired.inner_text())
    assert "share no task" in unpaired.inner_text()
    assert shlex.split(unpaired.locator("code").inner_text())[:3] == [
        "chois-scene",
        "batch",
        str(report.parents[1] / FIRST),
    ]
    page.locator("summary", has_text="no difference shown").click()
    header, *rows = rows_of(page.locator("table:visible", has_text="Better").filter(has_text="Measure"))
    assert " ".join(" ".join(header).split()).endswith(f"{SECOND} \N{MINUS SIGN} it's #1 <b>") and len(rows) > 20


@pytest.mark.parametrize("width", [420, 700, 980, 1280])
def test_all_its_text_is_legible_and_on_the_screen(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    texts = page.evaluate(TEXTS)
    assert len(texts) > 1000 and page.evaluate("document.documentElement.scrollWidth") == width
    assert [one for one in texts if one["px"] < 11 or one["left"] < 0 or one["right"] > width] == []


def test_on_a_narrow_screen_each_figure_has_its_heading(page):
    page.set_viewport_size({"width": 420, "height": 800})
    figure = page.locator("td[data-label='Phand (cm)']").first
    assert figure.evaluate("cell => getComputedStyle(cell, '::before').content") == '"Phand (cm)"'


def test_every_figure_is_printed_whole_on_a4_and_folded_lists_too(page):
    def figures(text):
        return Counter(re.findall(r"\d+\.\d+", text))

    cells = page.locator(".figures td.figure > *").all_text_contents()
    printed, beyond, sizes = "", [], set()
    for sheet in pypdfium2.PdfDocument(page.pdf(format="A4")):
        text = sheet.get_textpage()
        printed += text.get_text_range() + "\n"
        beyond += [box for box in map(text.get_rect, range(text.count_rects())) if box[2] > sheet.get_width() - 30]
        if (heading := text.search("Definitions", match_case=True).get_next()) is not None:
            _, bottom, _, top = text.get_charbox(heading[0])
            sizes.add(top - bottom)
    assert len(cells) > 500 and not figures(" ".join(cells)) - figures(printed) and not beyond
    assert "draw number 4" in printed and "The clean-up by relation" in printed
    assert min(sizes) > 8.5  # points; Chromium shrinks a page that is too wide
