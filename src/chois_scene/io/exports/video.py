"""`.mp4`, `.gif` and `.png`: a run as a camera sees it, with the instruction as a caption."""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ...errors import InputError, MissingExtraError, how_it_ended
from ...progress import Report
from ...rendering.film import film
from ...rendering.lettering import fitted, text_length, write
from ...rendering.shots import FilmConfig
from ...rendering.subject import FilmSubject
from ..runs.replay import Replay
from .options import ExportOptions
from .retiming import retimed

SIZE, GIF_SIZE, GIF_FPS = (1280, 720), (720, 406), 15
MOST_GIF_FPS, MOST_GIF_PIXELS = 50, 5e8
"""Browsers slow a faster GIF down, and all its frames are held in memory."""
PALETTE_FRAMES = 12
H264 = "-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -movflags +faststart"
BT709 = "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc bt709"


def write_mp4(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    width, height = size = options.pixels or SIZE
    if width % 2 or height % 2:
        raise InputError(f"The sides of an .mp4 must be even, as in --size {width + width % 2}x{height + height % 2}.")
    ffmpeg, subject = _ffmpeg(), _subject(replay, options.fps)
    raw = f"-v error -xerror -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {subject.fps} -i -"
    command = [ffmpeg, *raw.split(), *BT709.split(), *H264.split(), str(path.absolute())]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for picture in _pictures(_caption(replay, options), subject, FilmConfig(size), progress):
            try:
                encoder.stdin.write(picture.tobytes())
            except OSError:  # it has given up, and says why. On Windows this is no BrokenPipeError
                break
        complaint = encoder.communicate()[1].decode(errors="replace").strip()
    if encoder.returncode:
        cause = complaint.removesuffix(".") or how_it_ended(encoder.returncode)
        raise InputError(f"ffmpeg could not write {path.name}: {cause}.")


def write_gif(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    size, fps = options.pixels or GIF_SIZE, options.fps or GIF_FPS
    if fps > MOST_GIF_FPS:
        raise InputError(f"A .gif plays at most {MOST_GIF_FPS} frames a second. Lower --fps, or export an .mp4.")
    subject = _subject(replay, fps)
    count = len(subject.step)
    if count * size[0] * size[1] > MOST_GIF_PIXELS:
        raise InputError(
            f"{count} frames of {size[0]}x{size[1]} are too much for a .gif. Lower --fps or --size, or export an .mp4."
        )
    pictures = list(_pictures(_caption(replay, options), subject, FilmConfig(size, pans=False), progress))
    some = [np.asarray(picture) for picture in pictures[:: count // PALETTE_FRAMES + 1]]
    # With one palette and no dither, what stands still is stored only once.
    palette = _palette(Image.fromarray(np.vstack(some)[::2, ::2]))
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    delays_ms = 10 * np.diff(np.rint(100 * np.arange(count + 1) / fps).astype(int))  # a GIF counts hundredths
    first.save(path, "GIF", save_all=True, append_images=rest, duration=delays_ms.tolist(), loop=0)


def write_png(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    subject = _subject(replay, None)
    last, held = len(subject.step) - 1, np.flatnonzero(subject.holding)
    if options.at is not None and options.at > round(last / subject.fps, 1) + 0.05:
        raise InputError(f"--at {options.at:g} is past the end: the run lasts {last / subject.fps:.1f} s.")
    middle = int(held[len(held) // 2]) if len(held) else last // 2
    frame = middle if options.at is None else min(round(options.at * subject.fps), last)
    (picture,) = _pictures(_caption(replay, options), subject, FilmConfig(options.pixels or SIZE), progress, [frame])
    picture.save(path, "PNG")


def _palette(sample: Image.Image) -> Image.Image:
    """Fine steps for the broad floor and walls, and the rest spread evenly for what is small, such as a face."""
    shares, palette = {Image.Quantize.MEDIANCUT: 85, Image.Quantize.MAXCOVERAGE: 170}, Image.new("P", (1, 1))
    palette.putpalette(
        [value for way, count in shares.items() for value in sample.quantize(count, way, kmeans=200).getpalette() or []]
    )
    return palette


def _ffmpeg() -> str:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe
    except ImportError as error:
        raise MissingExtraError.of("An .mp4", "video", ", or export a .gif") from error
    try:
        return get_ffmpeg_exe()
    except RuntimeError as error:
        raise InputError(f"An .mp4 needs ffmpeg. {error}") from error


def _subject(replay: Replay, fps: int | None) -> FilmSubject:
    tracks = retimed(replay.tracks, fps)
    first, *others = (
        (one.body, retimed(one.tracks, fps).part(slice(None), one.body.skeleton, ()).poses) for one in replay.people
    )
    objects = dict(zip(replay.object_poses, tracks.object_poses.swapaxes(0, 1)))
    landmarks = frozenset(name for one in replay.record.people for step in one.steps for name in step.landmarks)
    holding = np.any(tracks.hand_contact, axis=1)
    return FilmSubject(replay.scene, *first, objects, tracks.step, holding, tracks.fps, landmarks, tuple(others))


def _pictures(
    caption: str, subject: FilmSubject, config: FilmConfig, progress: Report, frames: Sequence[int] = ()
) -> Iterator[Image.Image]:
    """Of some frames, or else of all."""
    label, frames = _label(caption, config.size), frames or range(len(subject.step))
    progress("Drawing", 0, len(frames))
    for done, pixels in enumerate(film(subject, replace(config, footer_px=label.height), frames), 1):
        picture = Image.fromarray(pixels)
        picture.paste(label, (label.height // 2, picture.height - 3 * label.height // 2), label)
        yield picture
        progress("Drawing", done, len(frames))


def _caption(replay: Replay, options: ExportOptions) -> str:
    return "" if options.no_caption else replay.record.title


def _label(caption: str, size: tuple[int, int]) -> Image.Image:
    """As many words as fit on a line. With none, it has no size."""
    points = max(11, min(size) // 26)
    if not (text := fitted(caption, points, size[0] - 3 * points)):
        return Image.new("RGBA", (0, 0))
    label = Image.new("RGBA", (round(text_length(text, points)) + points, round(1.7 * points)))
    draw = ImageDraw.Draw(label)
    draw.rounded_rectangle((0, 0, label.width - 1, label.height - 1), points // 3, (30, 32, 38, 205))
    write(draw, (label.width / 2, label.height / 2), text, "white", points, "mm")
    return label
