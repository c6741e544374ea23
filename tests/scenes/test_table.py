import csv
import re

import pytest
from PIL import Image

from chois_scene import InputError, load_scene
from chois_scene.pipeline.survey import survey
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.readers.table import read_table, table_csv
from chois_scene.scenes.scene import Instance, Scene


@pytest.fixture(scope="module")
def room(artists_room, tmp_path_factory):
    return artists_room(tmp_path_factory.mktemp("room") / "room.glb")


def labelled(room, folder, content):
    (folder / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_scene(room, labels=folder / "labels.csv")


def test_an_exported_table_is_filled_in_and_read_back(room, tmp_path):
    written = survey(load_scene(room), (), 0, tmp_path / "labels.csv", False)["written"]
    assert written == [str(tmp_path / "labels.csv"), str(tmp_path / "labels.png")]
    assert Image.open(written[1]).size == (1400, 1400)
    text = (tmp_path / "labels.csv").read_text("utf-8-sig")
    rows = [(row["number"], row["name"], row["label"]) for row in csv.DictReader(text.splitlines())]
    assert rows[:2] == [("1", "Cube.003", "wall"), ("2", "Cube.004", "")]
    scene = labelled(room, tmp_path, text.replace("Cylinder.001,", "Cylinder.001,Floor lamp"))
    assert [one.kind for one in scene.instances] == ["wall", "floor", "ceiling", "cube", "cube", "cube", "lamp"]


def test_a_shell_is_taken_apart_whatever_the_table_calls_it(room, tmp_path):
    scene = labelled(room, tmp_path, "name,label\nCube.003,floor\n")
    assert [one.kind for one in scene.instances[:3]] == ["wall", "floor", "ceiling"]


def test_nothing_is_written_if_the_map_is_in_the_way(room, tmp_path):
    (tmp_path / "labels.png").write_text("mine")
    with pytest.raises(InputError, match=r"labels\.png already exists"):
        survey(load_scene(room), (), 0, tmp_path / "labels.csv", False)
    assert [path.name for path in tmp_path.iterdir()] == ["labels.png"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffname;label\r\nCube.004;Küchen box\r\n;\r\n",
        "My room\t\n\t\nLABEL \t Name\nKüchen box\t Cube.004 \n",
        'sep=,\n"number", "name", "label"\n1, "Cube.004", "Küchen box"\n2,Cube.005\n',
    ],
)
def test_a_table_as_spreadsheets_save_it(room, tmp_path, text):
    scene = labelled(room, tmp_path, text)
    assert [scene[name].label for name in ("Cube.004", "Cube.005")] == ["küchen box", "cube"]


def test_rows_with_one_object_are_joined_and_exported_as_they_were(room, tmp_path):
    scene = labelled(room, tmp_path, "name,label,object\nCube.004,box,pair\nCube.005,,pair\n")
    survey(scene, (), 0, tmp_path / "again.csv", False)
    for one in (scene, load_scene(room, labels=tmp_path / "again.csv")):
        assert (one["pair"].label, one["pair"].members, len(one["pair"].parts)) == ("box", ("Cube.004", "Cube.005"), 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("node,class\nCube.004,box\n", "no row of headings"),
        ("name,label\nCube.04,box\n", r"'Cube.04', which is not in the scene. Near names are 'Cube.004'"),
        ("name,label\nCube.004,box\nCube.004,bin\n", "line 3"),
        ("name,label\n,box\n", "line 2"),
        ("name,label,object\nCube.004,box,a\nCube.005,bin,a\n", "bin and box"),
        ("name,label\n".encode("utf-16"), "CSV in UTF-8"),
    ],
)
def test_a_table_that_cannot_be_followed_is_refused(room, tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        labelled(room, tmp_path, content)


@pytest.mark.parametrize("name", ["=1+1", "a;=1+1", "a;\t@b", "\x1b[2Jbox", "'=box"])
def test_a_name_is_harmless_in_the_table_and_still_finds_its_instance(tmp_path, name):
    scene = Scene("room", (Instance(name, "box", (block((0, 1), (0, 1), (0, 1), WHITE),)),))
    (tmp_path / "labels.csv").write_bytes(content := table_csv(scene))
    row = content.decode("utf-8-sig").split("\r\n")[1]
    assert row.isprintable() and not re.search(r'[,;]"?[=@]', row)
    assert list(read_table(tmp_path / "labels.csv")) == [name]
