"""Runs a decoder in a process of its own, since native decoders can crash on a damaged file, or fill the memory.

The process is watched, and ended if it passes a limit, until it has counted what the file holds.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from ...errors import InputError, MissingExtraError, how_it_ended

MEMORY_BYTES = 750_000_000
CPU_S = 60.0
POLL_S = 0.01
WATCH, REQUEST, RESULT = "watch", "request", "result"
"""Files in the decoder's working folder. The first holds its deadline in CPU seconds while it is watched."""


def require(subject: str, module: str) -> None:
    if find_spec(module) is None:
        raise MissingExtraError.of(subject, "formats", ", or export a plain .glb")


def decode_apart(source: Path, decoder: str, *arguments: object) -> Any:
    """What a function returns, given as `module:name` within this package."""
    command = [sys.executable, "-P", "-m", __name__]
    paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    environment = os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "1"}
    return run_watched(source, command, environment, (decoder, arguments))


def run_watched(source: Path, command: Sequence[str], environment: Mapping[str, str], request: object) -> Any:
    """What the command leaves in its result file. If that is an exception, it is raised."""
    with TemporaryDirectory(prefix="chois-scene-") as name:
        folder = Path(name)
        (folder / WATCH).write_text(str(CPU_S), "ascii")
        (folder / REQUEST).write_bytes(pickle.dumps(request))
        with (folder / "log").open("wb") as log:
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            _watch(source, process, folder / WATCH)
        finally:
            process.kill()
            process.wait()
        if process.returncode or not (folder / RESULT).exists():
            lines = (folder / "log").read_text("utf-8", errors="replace").splitlines()
            cause = next((line.strip() for line in reversed(lines) if "Error: " in line[1:]), None)
            raise RuntimeError(cause or f"its decoder failed: {how_it_ended(process.returncode)}")
        with (folder / RESULT).open("rb") as file:
            result = pickle.load(file)
    if isinstance(result, Exception):
        raise result
    return result


def allow_seconds(seconds: float = CPU_S) -> None:
    """For a decoder: the CPU time that it may take from now on."""
    Path(WATCH).write_text(str(time.process_time() + seconds), "ascii")


def counted() -> None:
    """For a decoder: the file is within the limits, so the rest may take what it needs."""
    Path(WATCH).unlink(missing_ok=True)


def _watch(source: Path, process: subprocess.Popen[bytes], watch: Path) -> None:
    advice = "If it is not damaged, export the part that you need as a .glb."
    while process.poll() is None:
        time.sleep(POLL_S)
        with suppress(psutil.NoSuchProcess, OSError, ValueError):  # it has ended, or has counted, or is writing
            usage = psutil.Process(process.pid)
            memory, seconds = usage.memory_info().rss, sum(usage.cpu_times()[:2])
            deadline = float(watch.read_text("ascii"))
            if memory > MEMORY_BYTES:
                raise InputError(f"{source} needs over the limit of {MEMORY_BYTES // 10**6} MB to open. {advice}")
            if seconds > deadline:
                raise InputError(f"{source} expands into more than can be opened within the time limit. {advice}")


def _serve() -> None:
    decoder, arguments = pickle.loads(Path(REQUEST).read_bytes())
    module, _, name = decoder.partition(":")
    try:
        function: Callable[..., object] = getattr(import_module(f"{__package__}.{module}"), name)
        result = function(*arguments)
    except InputError as error:
        result = error
    except ImportError as error:
        result = MissingExtraError.of("This format", "formats", f" ({error})")
    except Exception as error:  # a library's own exceptions would make the parent import it
        result = RuntimeError(" ".join(str(error).split())[:300] or type(error).__name__)
    with Path(RESULT).open("wb") as file:
        pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
    os._exit(0)  # ufbx can crash as its objects are freed


if __name__ == "__main__":
    _serve()
