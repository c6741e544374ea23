import json

import pytest

from chois_scene.batches.rows import options_of
from chois_scene.batches.table import read_table
from chois_scene.errors import InputError
from chois_scene.options import Options

CLEAN = 'instruction,scene,seed,speed,start,add\n"push the box, please",a.glb,3,0.8,"2.5,-1","lamp,height=1.5|box"\n'
MEANT = Options(3, ("lamp,height=1.5", "box"), (2.5, -1.0), speed=0.8)
GERMAN = (
    "Instruction ;SCENE;Seed;speed;start;add;add\r\npush the box, please;a.glb;3,0;0,8;2,5 -1;lamp,height=1,5;box\r\n"
)
AS_JSON = {"instruction": "push the box, please", "Scene": "a.glb", "seed": 3.0, "speed": 0.8, "goal": None}
AS_JSON |= {"start": [2.5, -1], "add": ["lamp,height=1.5", "box"]}


def table_of(tmp_path, text, name="jobs.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return read_table(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CLEAN),
        ("a.csv", "\ufeff" + GERMAN),
        ("a.csv", "sep=;\r\nJobs, for May;;\r\n;;\r\n" + GERMAN + ";;;\r\n\r\n"),
        ("a.csv", "Instruction\n\n" + CLEAN.replace("\n", ",,\n")),
        ("a.tsv", GERMAN.replace(";", "\t").replace("0,8", "80%")),
        ("a.jsonl", f"\ufeff\n{json.dumps(AS_JSON)}\r\n\r\n"),
    ],
)
def test_a_table_means_the_same_however_it_was_saved(tmp_path, name, text):
    table = table_of(tmp_path, text, name)
    (row,) = table.rows
    assert (row.cells["instruction"], row.cells["scene"], row.fault) == ("push the box, please", "a.glb", None)
    assert options_of(row.cells, tmp_path, 0, table.semicolons) == MEANT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("instructions,scene\npush,a\n", "needs a row of headings"),
        ("instruction,scene\n", "no jobs"),
        ("instruction,scene,sead\npush,a,1\n", "Call it 'seed'"),
        ("instruction,scene,model\npush,a,m\n", "whole batch"),
        ('instruction,scene\npush,a\n"pull,a\ncarry,a\n', "line 3.*double quotes"),
    ],
)
def test_a_bad_table_is_refused_whole(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        table_of(tmp_path, text)


@pytest.mark.parametrize(
    ("cells", "message"),
    [({"seed": "1.000"}, "whole number"), ({"start": "2,5,1"}, "decimal commas"), ({"speed": "fast"}, "pace")],
)
def test_an_unclear_number_is_not_guessed(tmp_path, cells, message):
    with pytest.raises(InputError, match=message):
        options_of(cells, tmp_path, 0, semicolons=True)


def test_paths_are_taken_from_the_table(tmp_path):
    options = options_of({"add": ["case=things\\a.obj,up=y"], "labels": "../l.csv"}, tmp_path / "in", 0, False)
    assert options.add == (f"case={tmp_path}/in/things/a.obj,up=y",)
    assert options.reading == {"labels": f"{tmp_path}/l.csv"}
