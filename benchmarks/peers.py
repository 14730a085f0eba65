"""Prints a peer's rate on a folder of pictures: python benchmarks/peers.py NAME FOLDER

The peers only decode and encode, and their imports and the loading of the model are not timed.
"""

import sys
import time
from pathlib import Path

import pi_heif
import rawpy
import torch
from PIL import Image
from transformers import AutoImageProcessor, SiglipVisionModel

from sightword.vision.formats import RAW_SUFFIXES
from sightword.vision.weights import REPOSITORY, REVISION

BATCH = 8


def decoded(path):
    if path.suffix.lower() in RAW_SUFFIXES:
        with rawpy.imread(str(path)) as raw:
            return Image.fromarray(raw.postprocess(half_size=True))
    return Image.open(path).convert("RGB")


def main(name, folder):
    pi_heif.register_heif_opener()
    model = SiglipVisionModel.from_pretrained(REPOSITORY, revision=REVISION).eval()
    processor = AutoImageProcessor.from_pretrained(REPOSITORY, revision=REVISION)
    if name == "OpenVINO":
        sys.modules["openvino_telemetry"] = None
        import openvino as ov

        example = {"pixel_values": torch.zeros(BATCH, 3, 224, 224)}
        model = ov.compile_model(ov.convert_model(model, example_input=example), "CPU")
    paths = sorted(Path(folder).iterdir())
    start = time.perf_counter()
    with torch.inference_mode():
        for at in range(0, len(paths), BATCH):
            images = list(map(decoded, paths[at : at + BATCH]))
            model(processor(images=images, return_tensors="pt")["pixel_values"])
    print(len(paths) / (time.perf_counter() - start))


if __name__ == "__main__":
    main(*sys.argv[1:])
