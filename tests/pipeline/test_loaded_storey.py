import chois_scene
from chois_scene.io.exports.gltf import scene_glb


def test_a_plan_records_the_storey_of_a_scene_that_came_loaded():
    plan = chois_scene.plan("wait 1 second", scene=chois_scene.load_scene("house", storey=1))
    assert plan.to_json()["options"]["storey"] == 1


def test_a_plan_records_how_a_scene_that_came_loaded_was_read(room, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "room.glb").write_bytes(scene_glb(room(sofa=(5.5, 2, 180), box=(2.5, 2), stool=(1, 1))))
    (tmp_path / "labels.csv").write_text("name,label\nstool,chair")
    reading = {"up": "y", "unit": "m", "labels": "labels.csv", "ignore": ("box",)}
    loaded = chois_scene.plan("walk to the chair", scene=chois_scene.load_scene("room.glb", **reading)).to_json()
    assert loaded["options"] == chois_scene.plan("walk to the chair", scene="room.glb", **reading).to_json()["options"]
    assert loaded["options"]["labels"] == str(tmp_path / "labels.csv")
