import json

import pytest
import torch
from safetensors.torch import save_file

from chois_scene import InputError
from chois_scene.interaction.weights import BUNDLED, load_model, save_model


def test_the_bundled_weights_fit_in_20_mb():
    assert BUNDLED.stat().st_size <= 20_000_000


def test_weights_come_back_as_saved(denoiser, tmp_path):
    save_model(denoiser, 7, tmp_path / "model.safetensors")
    model = load_model(tmp_path / "model.safetensors")
    assert model.trained_steps == 7
    torch.testing.assert_close(model.denoiser.state_dict(), denoiser.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("header", "cause"), [({}, "not a model"), ({"chois_scene": json.dumps({"format": 9})}, "Upgrade")]
)
def test_other_files_are_refused(tmp_path, header, cause):
    save_file({"x": torch.ones(1)}, tmp_path / "other.safetensors", header)
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "other.safetensors")


def test_an_unusable_device_is_refused():
    with pytest.raises(InputError, match="'abacus'"):
        load_model(device="abacus")
