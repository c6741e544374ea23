import json
import socket
import sys
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from chois_scene.viewer.server import serving


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    """In place of a browser: fetches the page, notes where this process listens, and presses Ctrl-C."""
    seen = {}

    def fetch(address):
        with build_opener(ProxyHandler({})).open(address) as answer:
            seen["page"] = answer.read().decode()
        port, sockets = int(address.rpartition(":")[2]), psutil.Process().net_connections()
        seen["hosts"] = [one.laddr.ip for one in sockets if one.status == "LISTEN" and one.laddr.port == port]
        raise KeyboardInterrupt

    monkeypatch.setattr("webbrowser.open", fetch)
    return seen


def refusal(result):
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (2, "")
    return line


@pytest.mark.parametrize("what", ["", "run.json", ".."])
def test_a_run_or_a_folder_of_runs_is_served_to_this_machine_alone(cli, opened, odd_run, what):
    result = cli("view", odd_run.folder / what)
    assert (result.exit_code, result.stdout, opened["hosts"]) == (0, "", ["127.0.0.1"])
    assert "<html" in opened["page"]


def test_run_opens_its_result_and_still_prints_one_json_value(cli, opened, odd_room):
    result = cli("run", "walk to the sofa", "--scene", odd_room, "--view", "--json")
    assert result.exit_code == (0 if json.loads(result.stdout)["passed"] else 4)
    assert opened["hosts"] == ["127.0.0.1"]


def test_a_port_in_use_is_refused_and_by_default_passed_over(cli, odd_run, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        line = refusal(cli("view", odd_run.folder, "--port", port))
        monkeypatch.setattr("chois_scene.viewer.server.USUAL_PORT", port)
        with serving(None) as server:
            assert server.get_port() > port
    assert f"port {port}" in line and "in use" in line and "--port" in line


@pytest.mark.parametrize("command", ["view RUN", "view", "export RUN take.html", "run walk --view"])
def test_without_the_extra_nothing_is_done_and_its_name_is_given(cli, odd_run, tmp_path, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "viser", None)
    assert "pip install '.[viewer]'" in refusal(cli(*(odd_run.folder if w == "RUN" else w for w in command.split())))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cut"], "not a readable run folder"),
        (["newer"], "Upgrade"),
        (["lost"], "--scene"),
        (["nowhere"], "not a folder"),
        (["room.glb"], "--scene room.glb"),
        (["lost", "--seed", "3"], "--seed is for making new takes"),
        (["lost", "--add", "box"], "--add is for making new takes"),
        (["--scene", "nowhere.glb"], "does not exist"),
        (["--model", "room.glb"], "not a model"),
        (["--out", "room.glb"], "not a writable folder"),
    ],
)
def test_bad_input_is_refused_before_a_page_opens(cli, opened, edited, tmp_path, arguments, cause):
    (edited("cut") / "motion.npz").write_bytes(b"PK\x03\x04")
    edited("newer", format=2)
    edited("lost", scene="gone.glb", scene_path="gone.glb")
    (tmp_path / "room.glb").touch()
    assert cause in refusal(cli("view", *arguments))
    assert not opened


def test_a_scene_that_has_been_moved_can_be_given(cli, opened, edited, odd_room):
    assert cli("view", edited(scene="gone.glb", scene_path="gone.glb"), "--scene", odd_room).exit_code == 0
    assert opened
