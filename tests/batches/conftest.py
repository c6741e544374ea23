import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from chois_scene.batches import running
from chois_scene.cli.app import app


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def here(monkeypatch):
    """Jobs are done in this process, which starts sooner and can be patched."""

    @contextmanager
    def hired(workers, scheduler):
        with ThreadPoolExecutor(workers) as pool:
            yield SimpleNamespace(size=lambda: workers, submit=pool.submit, death=threading.BrokenBarrierError)

    monkeypatch.setattr(running, "hired", hired)
