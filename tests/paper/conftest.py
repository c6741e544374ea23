"""Stand-ins for the official downloads, written in their layouts from the real clips and small random networks."""

import json
import pickle
import string

import joblib
import numpy as np
import pytest
import torch
import trimesh
from torch import nn

from chois_scene.geometry.transforms import from_quaternion, from_rotvec, to_rotvec
from chois_scene.paper.importers.intermimic import read_intermimic

TEXT_WIDTH, WIDTH = 24, 16
NAMES = {
    "sub1_tripod_000": "sub1_tripod_000",
    "sub8_largebox_000": "sub8_largebox_000",
    "sub8_largebox_001": "sub16_largebox_001",
    "sub8_largebox_003": "sub17_largebox_003",
    "sub8_largebox_004": "sub3_mop_004",
    "sub8_largebox_002": "sub4_largebox_002",
}
"""The last has no caption."""
SCAN_SCALE, SCAN_TURN, TRANS2JOINT = 0.05, from_rotvec(np.array([0.3, -1.0, 0.5])), np.array([0.002, 0.37, -0.012])


@pytest.fixture(scope="session")
def real_clips(shared):
    return {clip.name: clip for clip in read_intermimic(shared / "data/motion/omomo")}


@pytest.fixture(scope="session")
def originals(real_clips):
    return {new: real_clips[old] for old, new in NAMES.items()}


def sequence_entry(name, clip):
    poses, rotvecs = clip.centred_poses(slice(None)), to_rotvec(from_quaternion(clip.rotations))
    return {
        "seq_name": name,
        "betas": np.zeros((1, 16)),
        "gender": np.array("male"),
        "trans": clip.pelvis + TRANS2JOINT,
        "root_orient": rotvecs[:, 0],
        "pose_body": rotvecs[:, 1:].reshape(len(clip), 63),
        "rest_offsets": clip.rest_offsets,
        "trans2joint": TRANS2JOINT,
        "obj_scale": np.full(len(clip), SCAN_SCALE),
        "obj_rot": poses[:, :3, :3] @ SCAN_TURN,
        "obj_trans": (poses[:, :3, 3] - poses[:, :3, :3] @ SCAN_TURN @ np.full(3, 3 * SCAN_SCALE))[..., None],
        "obj_com_pos": poses[:, :3, 3],
    }


@pytest.fixture(scope="session")
def processed_data(originals, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release") / "processed_data"
    geometry, scans, captions, tokens, labels = places = [
        folder / name
        for name in (
            "rest_object_geo",
            "captured_objects",
            "omomo_text_anno_json_data",
            "omomo_text_anno_txt_data",
            "contact_labels_w_semantics_npy_files",
        )
    ]
    for place in places:
        place.mkdir(parents=True)
    for part, tested in (("train", False), ("test", True)):
        own = [name for name in originals if name.startswith(("sub16", "sub17")) == tested]
        entries = {index: sequence_entry(name, originals[name]) for index, name in enumerate(own)}
        joblib.dump(entries, folder / f"{part}_diffusion_manip_seq_joints24.p")
    for name, clip in list(originals.items())[:-1]:
        kind, rest, faces = clip.prop.name, clip.prop.vertices.points, clip.prop.part.faces
        trimesh.Trimesh(rest, faces, process=False).export(geometry / f"{kind}.ply")
        scan = trimesh.Trimesh(rest @ SCAN_TURN / SCAN_SCALE + 3, faces, process=False)
        scan.export(scans / f"{kind}_cleaned_simplified.obj")
        (geometry / f"{kind}.json").write_text(json.dumps({"rest_pose_ori_obj_rot": SCAN_TURN.tolist()}))
        (captions / f"{name}.json").write_text(json.dumps({name: clip.caption}))
        (tokens / f"{name}.txt").write_text(f"{clip.caption}#push/VERB the/DET box/NOUN#0.0#0.0")
        np.save(labels / f"{name}.npy", clip.touches.astype(np.float32))
    ranges = {"obj_com_pos_min": np.array([-3.06, -4.03, 0]), "obj_com_pos_max": np.array([3.12, 2.09, 2.18])}
    ranges |= {"global_jpos_min": np.tile([-3.0, -4, -0.1], 24), "global_jpos_max": np.tile([3.0, 2, 2.2], 24)}
    joblib.dump(ranges, folder / "cano_min_max_mean_std_data_window_120_joints24.p")
    return folder


@pytest.fixture(scope="session")
def checkpoint(shared, processed_data):
    """With every entry of the real one, but narrow."""
    narrow = {512: WIDTH, 1024: 2 * WIDTH}
    with np.load(shared / "reference/denoiser_io.npz") as reference:
        shapes = {
            key: [int(size) for size in "".join(c if c.isdigit() else " " for c in shape).split()]
            for key, shape in zip(reference["state_keys"].tolist(), reference["state_shapes"].tolist())
        }
    shapes |= {key: [narrow.get(size, size) for size in shape] for key, shape in shapes.items() if "bps" not in key}
    shapes["clip_encoder.0.weight"][1], generator = TEXT_WIDTH, torch.Generator().manual_seed(0)
    averaged, online = (
        {key: 0.1 * torch.randn(shape, generator=generator) for key, shape in shapes.items()} for _ in range(2)
    )
    ema = {
        f"{part}.{key}": one[key] for part, one in (("ema_model", averaged), ("online_model", online)) for key in one
    }
    path = processed_data.parent / "pretrained_models/model-10.pt"
    path.parent.mkdir()
    ema |= {"initted": torch.tensor(True), "step": torch.tensor(400_000)}
    torch.save({"step": 400_000, "model": online, "ema": ema, "scaler": {"scale": 65536.0}}, path)
    return path


@pytest.fixture(scope="session")
def clip_folder(tmp_path_factory):
    """A whole CLIP, with an image tower, that knows single letters."""
    from transformers import CLIPConfig, CLIPModel

    folder, letters = tmp_path_factory.mktemp("clip"), string.ascii_lowercase + ",."
    words = [*letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = tower | {"vocab_size": len(words), "bos_token_id": 0, "eos_token_id": 2, "projection_dim": TEXT_WIDTH}
    torch.manual_seed(0)
    config = CLIPConfig(text_config=text, vision_config=tower | {"image_size": 32}, projection_dim=TEXT_WIDTH)
    CLIPModel(config).save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({word: number for number, word in enumerate(words)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    return folder


@pytest.fixture(autouse=True)
def small_clip(clip_folder, monkeypatch):
    monkeypatch.setenv("CHOIS_SCENE_CLIP", str(clip_folder))


def text_or_motion_encoder(given, width, out):
    encoder = nn.Module()
    encoder.input_emb, encoder.gru = nn.Linear(given, width), nn.GRU(width, width, batch_first=True, bidirectional=True)
    encoder.output_net = nn.Sequential(
        nn.Linear(2 * width, width), nn.LayerNorm(width), nn.LeakyReLU(0.2), nn.Linear(width, out)
    )
    encoder.hidden = nn.Parameter(torch.randn(2, 1, width))
    return encoder


@pytest.fixture(scope="session")
def evaluator_files(tmp_path_factory):
    """The folder, and the encoders that are in it."""
    folder, movement = tmp_path_factory.mktemp("t2m_eval"), nn.Module()
    torch.manual_seed(0)
    stages = ([nn.Conv1d(given, 12, 4, 2, 1), nn.Dropout(0.2), nn.LeakyReLU(0.2)] for given in (72, 12))
    movement.main, movement.out_net = nn.Sequential(*next(stages), *next(stages)).eval(), nn.Linear(12, 12)
    motion, text = text_or_motion_encoder(12, 20, 8), text_or_motion_encoder(30, 10, 8)
    text.pos_emb = nn.Linear(15, 30)
    encoders = {"movement_encoder": movement, "motion_encoder": motion, "text_encoder": text}
    (folder / "text_motion_features/model").mkdir(parents=True)
    states = {name: one.state_dict() for name, one in encoders.items()}
    torch.save(states | {"epoch": 9}, folder / "text_motion_features/model/finest.tar")
    joblib.dump({"jpos_mean": np.full(72, 0.5), "jpos_std": np.full(72, 2.0)}, folder / "t2m_mean_std_jpos.p")
    words = ["unk", "sos", "eos", "push", "the", "box"]
    np.save(folder / "our_vab_data.npy", np.random.default_rng(0).normal(size=(len(words), 30)))
    (folder / "our_vab_idx.pkl").write_bytes(pickle.dumps({word: words.index(word) for word in sorted(words)}))
    lists = "Loc_list = ('up',)\nBody_list = ()\nObj_List = ('box',)\nAct_list = ('push', 'box')\nDesc_list = ()\n"
    (folder / "word_vectorizer.py").write_text(f"raise SystemExit\n{lists}")
    return folder, encoders


@pytest.fixture(scope="session")
def imported(processed_data, checkpoint, tmp_path_factory):
    """The paired data's folder, and the model's file."""
    from chois_scene.paper.importers.importing import convert

    folder = tmp_path_factory.mktemp("imported")
    convert(processed_data, folder / "data", run_pickles=True)
    convert(checkpoint, folder / "published.safetensors", run_pickles=True)
    return folder / "data", folder / "published.safetensors"
