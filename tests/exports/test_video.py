import json
import shutil
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe
from PIL import Image, ImageSequence

from chois_scene import InputError, export

WALK = Path(__file__).parents[1] / "stored/format_1/walk"


def shirt(picture):
    """Where the picture has the blue that only the person wears."""
    red, green, blue = np.moveaxis(np.asarray(picture, int), -1, 0)
    return (blue > red + 80) & (blue > green + 20)


def test_an_mp4_lasts_as_long_as_the_run_and_follows_the_person(short_run, tmp_path):
    reports, name = [], "-100% é.MP4"
    export(short_run, tmp_path / name, fps=3, size="192x108", progress=lambda *report: reports.append(report))
    facts, *frames = imageio_ffmpeg.read_frames(tmp_path / name)
    assert (facts["codec"], facts["size"], facts["fps"]) == ("h264", (192, 108), 3)
    assert len(frames) == pytest.approx(len(short_run.motion.joints) / 10 + 1, abs=1)
    assert [report[1:] for report in reports if report[0] == "Drawing"] == [
        (k, len(frames)) for k in range(len(frames) + 1)
    ]
    assert all(shirt(np.frombuffer(frame, np.uint8).reshape(108, 192, 3)).sum() > 10 for frame in frames)


def test_a_gif_of_an_old_walk_loops_and_keeps_time(tmp_path):
    with Image.open(export(WALK, tmp_path / "walk.gif", fps=3, size="160x120")[0]) as gif:
        assert gif.info["loop"] == 0
        frames = [(frame.info["duration"], shirt(frame.convert("RGB")).sum()) for frame in ImageSequence.Iterator(gif)]
    durations_ms, seen = np.transpose(frames)
    assert durations_ms.sum() / 1000 == pytest.approx(len(np.load(WALK / "motion.npz")["joints"]) / 30 + 0.5, abs=0.25)
    assert seen.min() > 5


def test_a_png_shows_its_moment_and_any_instruction_or_none(short_run, tmp_path):
    odd = shutil.copytree(short_run.folder, tmp_path / "odd")
    (odd / "run.json").write_text(json.dumps(short_run.record | {"instruction": "箱を押す\n\x1b{0} %s " * 40}))
    cases = [(short_run, {}), (short_run, {"at": 0}), (short_run, {"no_caption": True}), (odd, {})]
    middle, first, bare, other = (
        np.asarray(Image.open(export(run, tmp_path / f"{number}.png", size="240x160", **options)[0]))
        for number, (run, options) in enumerate(cases)
    )
    assert middle.shape == (160, 240, 3) and (shirt(middle) != shirt(first)).sum() > 50
    assert (middle[:130] == other[:130]).all() and (middle[130:] != other[130:]).any()
    assert np.median(middle[135:148, 12:120]) < 100 < np.median(bare[135:148, 12:120])


def test_a_failing_encoder_is_quoted_and_leaves_nothing(short_run, tmp_path, monkeypatch):
    (program := tmp_path / "ffmpeg").write_text("#!/bin/sh\necho No space left on device >&2\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(program))
    with pytest.raises(InputError, match="No space left"):
        export(short_run, tmp_path / "take.mp4", fps=2, size="192x128")
    assert list(tmp_path.iterdir()) == [program]


@pytest.mark.parametrize("limit", ["ulimit -f 1", "trap '' XFSZ; ulimit -f 1"])
def test_a_video_that_has_no_room_says_so_and_leaves_nothing(short_run, tmp_path, monkeypatch, limit):
    """The real ffmpeg, ended by a signal or refused its write."""
    (program := tmp_path / "ffmpeg").write_text(f'#!/bin/sh\n{limit}\nexec "{get_ffmpeg_exe()}" "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(program))
    with pytest.raises(InputError, match=r"take\.mp4: .*(no room for its file|File too large)"):
        export(short_run, tmp_path / "take.mp4", fps=1, size="96x64")
    assert list(tmp_path.iterdir()) == [program]
