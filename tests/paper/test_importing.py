import json
import pickle
import shutil
import tracemalloc
import zipfile

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from chois_scene import InputError
from chois_scene.geometry.transforms import transform
from chois_scene.paper.importers import word_vectors
from chois_scene.paper.importers.importing import convert
from chois_scene.paper.importers.intermimic import JOINTS
from chois_scene.paper.importers.sources import Sources
from chois_scene.paper.model.loading import load_model
from chois_scene.paper.paired_folder import PairedData
from chois_scene.paper.tables.evaluator import Evaluator
from chois_scene.paper.task import paper_joints

TRUST = "--let-pickles-run-code"


def in_world(clip):
    return paper_joints(clip.poses(slice(None))), transform(clip.object_poses[::20], clip.prop.part.vertices[::50])


def test_the_real_clips_keep_their_joints_and_every_fifth_is_held_out(shared, cli):
    source = shared / "data/motion/omomo"
    assert json.loads(cli("import", source, "--out", "data", "--json").stdout)["clips"] == 63
    data = PairedData.read(type(source)("data"))
    assert data.held_out == sorted(path.stem for path in source.glob("clips/*.npz"))[4::5]
    for clip in data.clips(data.held_out):
        with np.load(source / "clips" / f"{clip.name}.npz") as stored:
            rows = [stored["joint_names"].tolist().index(name) for name in JOINTS.split()]
            np.testing.assert_allclose(in_world(clip)[0], stored["joints"][:, rows], atol=2e-3)
        assert 1.5 < clip.skeleton.height_m < 2


def test_a_mirrored_clip_is_the_mirror_image(real_clips):
    clip = real_clips["sub1_tripod_000"]
    (joints, vertices), (other_joints, other_vertices) = map(in_world, (clip, clip.mirrored(clip.prop.mirrored())))
    np.testing.assert_allclose(other_vertices, vertices * [-1, 1, 1], atol=1e-6)
    np.testing.assert_allclose(other_joints[:, [7, 15, 22]], joints[:, [8, 15, 23]] * [-1, 1, 1], atol=1e-6)


@pytest.fixture
def raw(processed_data, tmp_path):
    shutil.copytree(processed_data / "captured_objects", tmp_path / "omomo/data/captured_objects")
    for path in processed_data.glob("*_seq_joints24.p"):
        shutil.copy(path, tmp_path / "omomo/data")
    with zipfile.ZipFile(tmp_path / "omomo_text_anno.zip", "w") as archive:
        for path in processed_data.glob("omomo_text_anno_json_data/*"):
            archive.write(path, f"omomo_text_anno_json_data/{path.name}")
            archive.writestr(f"__MACOSX/._{path.name}", b"\x00\x05")
    return tmp_path / "omomo"


def test_processed_and_raw_data_give_the_captures_with_the_subject_split(imported, raw, originals, tmp_path):
    with pytest.raises(InputError, match=r"no omomo_text_anno_json_data.*omomo_text_anno\.zip.*--with"):
        convert(raw, tmp_path / "data", run_pickles=True)
    convert(raw, tmp_path / "data", [tmp_path / "omomo_text_anno.zip"], run_pickles=True)
    for data in map(PairedData.read, (imported[0], tmp_path / "data")):
        assert data.training == ["sub1_tripod_000", "sub8_largebox_000"]
        assert data.held_out == ["sub16_largebox_001", "sub17_largebox_003"]
        for clip in data.clips(data.training + data.held_out):
            original = originals[clip.name]
            for made, true in zip(in_world(clip), in_world(original)):
                np.testing.assert_allclose(made, true, atol=1e-4)
            assert (clip.caption, clip.gender) == (original.caption, "male")
            assert clip.centring == pytest.approx((0.002, 0.37, -0.012))
            assert np.array_equal(clip.touches, original.touches)


def test_the_averaged_weights_and_the_ranges_are_imported(imported, checkpoint):
    model, stored = load_model(imported[1]), torch.load(checkpoint)["ema"]
    assert torch.equal(model.denoiser.out.weight, stored["ema_model.denoise_fn.linear_out.weight"])
    assert model.trained_steps == 400_000
    assert model.denoiser.scale.low[[0, 1, 2, 3, 12, 83, 84]].tolist() == pytest.approx(
        [-3.06, -4.03, 0, -1, -3, -0.1, -1]
    )


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_no_pickle_runs_without_the_flag(cli, checkpoint, processed_data, tmp_path):
    for source in (checkpoint, processed_data):
        result = cli("import", source, "--out", "made")
        assert result.exit_code == 2 and TRUST in result.stderr and "runs any code" in result.stderr
    torch.save({"ema": Trap(tmp_path / "sprung")}, "trap.pt")
    assert cli("import", "trap.pt", "--out", "made", TRUST).exit_code == 2
    assert {path.name for path in tmp_path.iterdir()} == {"trap.pt"}


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda path, _: path.write_bytes(path.read_bytes()[:100_000]), "cut off"),
        (lambda path, _: path.write_text("<html>Too many downloads</html>"), "not a checkpoint"),
        (
            lambda path, _: torch.save(torch.nn.Linear(2, 2).state_dict(), path),
            "not a CHOIS checkpoint: it has no 'ema'",
        ),
        (lambda path, _: torch.save([torch.ones(2)], path), "not a CHOIS checkpoint"),
        (lambda path, state: torch.save(state | {"ema": state["model"]}, path), "has no 'clip_encoder.0.weight'"),
        (
            lambda path, state: torch.save(
                state | {"ema": state["ema"] | {"ema_model.denoise_fn.linear_out.bias": torch.ones(216)}}, path
            ),
            "size mismatch",
        ),
        (lambda *_: None, "no cano_min_max_mean_std_data_window_120_joints24.p"),
    ],
)
def test_a_cut_off_foreign_or_lonely_checkpoint_is_refused(cli, checkpoint, tmp_path, damage, words):
    (tmp_path / "weights").mkdir()
    path = shutil.copy(checkpoint, tmp_path / "weights/model.pt")
    damage(path, torch.load(path))
    result = cli("import", path, "--out", "model.safetensors", TRUST)
    assert result.exit_code == 2 and words in result.stderr
    assert not (tmp_path / "model.safetensors").exists()


def test_an_unconverted_checkpoint_is_sent_to_import(checkpoint):
    with pytest.raises(InputError, match="`chois-scene import` first"):
        load_model(checkpoint)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda clip: {"pelvis": 100 * clip["pelvis"]}, "in metres, with z up"),
        (lambda clip: {"rest_offsets": 100 * clip["rest_offsets"]}, "in metres, with y up"),
        (lambda clip: {"rotations": clip["rotations"][..., :3]}, "`rotations` has the shape"),
        (lambda clip: {"object_poses": clip["object_poses"] * [2, 2, 2, 1]}, "scale or mirror"),
        (lambda clip: {"object_poses": clip["object_poses"].mT}, "transposed"),
        (lambda clip: {"pelvis": np.nan * clip["pelvis"]}, "not finite"),
        (lambda clip: {"object": "piano"}, "piano.ply"),
    ],
)
def test_a_users_clip_is_checked(imported, tmp_path, change, words):
    path = shutil.copytree(imported[0], tmp_path / "own") / "clips/sub1_tripod_000.npz"
    clip = dict(np.load(path))
    np.savez(path, **clip | change(clip))
    with pytest.raises(InputError, match=f"sub1_tripod_000.*{words}"):
        PairedData.read(tmp_path / "own").clips([path.stem])


@torch.no_grad()
def test_the_evaluator_embeds_as_its_encoders_do(evaluator_files, tmp_path):
    folder, encoders = evaluator_files
    convert(folder / "text_motion_features/model/finest.tar", tmp_path / "e.safetensors", [folder], run_pickles=True)
    evaluator, (movement, motion, text) = Evaluator.load(tmp_path / "e.safetensors"), encoders.values()

    def read(encoder, sequence):
        forward, backward = encoder.gru(encoder.input_emb(sequence), encoder.hidden)[1]
        return encoder.output_net(torch.cat([forward, backward], dim=1))[0]

    joints = torch.randn(120, 24, 3)
    steps = movement.out_net(movement.main((joints.reshape(1, 120, 72).mT - 0.5) / 2).mT)
    torch.testing.assert_close(evaluator.of_motion(joints), read(motion, steps))
    vectors = torch.tensor(np.load(folder / "our_vab_data.npy")).float()[[1, 3, 4, 0, 5, 2]]
    sentence = vectors + text.pos_emb(torch.eye(15)[[14, 12, 2, 14, 11, 14]])
    torch.testing.assert_close(evaluator.of_text("push/VERB the/DET odd/ADJ box/NOUN"), read(text, sentence[None]))


@pytest.mark.parametrize("as_text", [False, True])
def test_of_all_gloves_words_only_the_common_and_the_needed_are_read(evaluator_files, tmp_path, monkeypatch, as_text):
    monkeypatch.setattr(word_vectors, "COMMON_WORDS", 2)
    folder, glove = evaluator_files[0], tmp_path / "glove"
    words = ["the", "a", "rare", "unk", "sos", "eos", "box", "tripod", "tripod"]
    vectors = np.random.default_rng(0).normal(size=(len(words), 30)).round(5)
    (glove / "omomo_text_anno_txt_data").mkdir(parents=True)
    (glove / "omomo_text_anno_txt_data/sub1.txt").write_text("Lift it.#tripod/NOUN floorlamp/NOUN#0.0#0.0\n")
    if as_text:
        lines = [f"{word} {' '.join(map(str, vector))}\n" for word, vector in zip(words, vectors)]
        file = glove / word_vectors.GLOVE
        file.write_text("".join([*lines, f"box {lines[0]}", lines[2] * 100_000]))
    else:
        np.save(file := glove / word_vectors.VECTORS, np.pad(vectors, ((0, 100_000), (0, 0))))
        (glove / word_vectors.ROWS).write_bytes(pickle.dumps({word: row for row, word in enumerate(words)}))
    places = [glove, folder / "t2m_mean_std_jpos.p", folder / "word_vectorizer.py"]
    convert(*folder.rglob("finest.tar"), tmp_path / "e.safetensors", places, run_pickles=True)

    evaluator = Evaluator.load(tmp_path / "e.safetensors")
    kept = dict(zip(evaluator.vocabulary.words, load_file(tmp_path / "e.safetensors")["vectors"].tolist()))
    assert kept == {word: pytest.approx(vector) for word, vector in zip(words, vectors) if word != "rare"}
    assert evaluator.vocabulary.left_out(["the", "tripod", "floorlamp", "rare"]) == ["rare"]
    tracemalloc.start()
    word_vectors.read_word_vectors(Sources((glove,), run_pickles=True), {"tripod"})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < file.stat().st_size / 10
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(InputError, match=f"{file.name} is not"):
        convert(*folder.rglob("finest.tar"), tmp_path / "cut.safetensors", places, run_pickles=True)
