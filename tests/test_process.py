"""Each test has a process of its own, since tuning one cannot be undone."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest


def in_new_process(code):
    subprocess.run([sys.executable, "-c", dedent(code)], check=True)


def test_trimesh_gets_networkx_only_when_it_uses_it():
    in_new_process("""
        import gc, sys
        from chois_scene.process import lasting_objects, networkx_on_use, tune_process

        tune_process()
        with lasting_objects(), networkx_on_use():
            import trimesh
        assert "networkx" not in sys.modules and gc.isenabled() and gc.get_freeze_count()
        box = trimesh.creation.box()
        box.faces[0] = box.faces[0, ::-1]
        box.fix_normals()
        assert box.is_winding_consistent and "networkx" in sys.modules
    """)


def test_a_users_own_process_is_left_as_it_is():
    in_new_process("""
        import gc, sys, threading
        from chois_scene.process import lasting_objects, networkx_on_use, open_torch_meanwhile

        with lasting_objects(), networkx_on_use():
            open_torch_meanwhile()
            assert gc.isenabled() and "networkx" not in sys.modules and threading.active_count() == 1
        assert not gc.get_freeze_count()
    """)


@pytest.mark.parametrize(("end", "code"), [("sys.exit(4)", 4), ("sys.exit('why')", 1), ("1 / 0", 1), ("pass", 0)])
def test_a_quick_exit_loses_no_output_and_keeps_the_exit_code(end, code):
    program = f"""
        import atexit, sys, threading
        from chois_scene.process import quick_exit

        with quick_exit():
            atexit.register(print, "handler", end="")
            threading.Timer(0.05, print, ["thread"]).start()
            {end}
    """
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    ended = subprocess.run([sys.executable, "-c", dedent(program)], capture_output=True, text=True, env=buffered)
    assert (ended.returncode, ended.stdout) == (code, "thread\nhandler")
