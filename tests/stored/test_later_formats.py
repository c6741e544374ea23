"""A plan of format 2 and a model of format 3. They are never made again."""

import gzip
import json
from pathlib import Path

from chois_scene import plan
from chois_scene.interaction.weights import load_model

STORED = Path(__file__).parent


def test_a_plan_with_events_is_kept(apartment):
    (was,) = json.loads((STORED / "format_2/plan.json").read_text())["steps"]
    again = plan(plan=STORED / "format_2/plan.json", scene=apartment)
    assert was["events"]["touch"] % 30 and was["grasp"]["slide"] and not again.warnings
    assert again.to_json()["steps"] == [was]


def test_a_model_that_names_its_layout_opens(tmp_path):
    file = tmp_path / "model.safetensors"
    file.write_bytes(gzip.decompress((STORED / "format_3/model.safetensors.gz").read_bytes()))
    model = load_model(file)
    assert (model.trained_steps, model.denoiser.config.layout, model.denoiser.out.bias[512].item()) == (7, 2, 0.5)
