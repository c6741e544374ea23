"""From a home to a PyTorch data set of images and keypoints.

python examples/04_images.py apartment data
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader, Dataset

import chois_scene


class Keypoints(Dataset):
    """Each item is a picture, and the person's 17 keypoints in it as x, y and a visibility flag."""

    def __init__(self, folders: list[Path]) -> None:
        self.items = []
        for path in (path for folder in folders for path in sorted(folder.glob("cam*/annotations.json"))):
            coco = json.loads(path.read_text())
            files = {image["id"]: path.parent / image["file_name"] for image in coco["images"]}
            people = [one for one in coco["annotations"] if one["num_keypoints"]]
            self.items += [(files[one["image_id"]], one["keypoints"]) for one in people]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        file, keypoints = self.items[index]
        picture = torch.tensor(np.asarray(Image.open(file))).permute(2, 0, 1) / 255
        return picture, torch.tensor(keypoints).reshape(17, 3)


if __name__ == "__main__":
    home, out = sys.argv[1], Path(sys.argv[2])
    print(chois_scene.populate(home, 4, out / "runs"))
    folders = chois_scene.render(out / "runs", out / "images", camera=["follow", "robot"], size="320x240", every=30)
    data = Keypoints(folders)
    pictures, keypoints = next(iter(DataLoader(data, batch_size=8, shuffle=True)))
    print(f"{len(data)} pictures", pictures.shape, keypoints.shape)
