import pytest

from chois_scene import InputError
from chois_scene.io.destination import Destination, unused_folder, write_file


def fill(folder, text, overwrite=False, failure=None):
    with Destination(folder, "run.json", overwrite).staging() as staging:
        (staging / "run.json").write_text(text)
        if failure:
            raise failure


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def test_an_empty_folder_is_filled_and_then_replaced_only_when_asked(tmp_path):
    fill(tmp_path, "first")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        fill(tmp_path, "second")
    assert contents(tmp_path) == {"run.json": "first", "notes.txt": "mine"}
    fill(tmp_path, "third", overwrite=True)
    assert contents(tmp_path) == {"run.json": "third", "notes.txt": "mine"}


@pytest.mark.parametrize("name", [".", "notes.txt", "notes.txt/below"])
def test_what_is_not_a_run_is_never_overwritten(tmp_path, name):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="another --out"):
        fill(tmp_path / name, "new", overwrite=True)
    assert contents(tmp_path) == {"notes.txt": "mine"}


@pytest.mark.parametrize(
    ("failure", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "Full"), InputError)]
)
def test_a_failure_leaves_nothing_new_and_loses_nothing_old(tmp_path, failure, seen):
    fill(tmp_path / "old", "kept")
    for name in ("old", "new"):
        with pytest.raises(seen):
            fill(tmp_path / name, "half", overwrite=True, failure=failure)
    assert contents(tmp_path) == {"old": False, "old/run.json": "kept"}


def test_a_folder_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(InputError, match="exists"), Destination(tmp_path / "run", "run.json").staging():
        fill(tmp_path / "run", "the other's")
    assert contents(tmp_path) == {"run": False, "run/run.json": "the other's"}


def test_default_folders_are_safe_names_and_numbered(tmp_path):
    unused_folder(tmp_path, "Pull ../the lamp!").mkdir()
    assert unused_folder(tmp_path, "pull the lamp") == tmp_path / "pull-the-lamp-2"


def test_a_file_is_replaced_only_when_asked(tmp_path):
    write_file(tmp_path / "map.png", b"first", overwrite=False)
    with pytest.raises(InputError, match="--overwrite"):
        write_file(tmp_path / "map.png", b"second", overwrite=False)
    assert contents(tmp_path) == {"map.png": "first"}
