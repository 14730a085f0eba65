"""Writes reference.safetensors: what transformers makes of the example photos and a few texts.

Needs the `torch` extra. Run it from the root of the checkout.
"""

from pathlib import Path

import torch
from PIL import Image
from safetensors.numpy import save_file
from transformers import AutoModel, AutoProcessor

from sightword.vision.weights import REPOSITORY, REVISION

TEXTS = ["this is a photo of cat.", "eine tasse kaffee", "a rocket on its launch pad at dusk"]

model = AutoModel.from_pretrained(REPOSITORY, revision=REVISION)
processor = AutoProcessor.from_pretrained(REPOSITORY, revision=REVISION)
paths = sorted(Path("examples").glob("*.jpg"))
images = [Image.open(path).convert("RGB") for path in paths]
inputs = processor(
    text=TEXTS, images=images, padding="max_length", max_length=64, return_tensors="pt"
)
with torch.inference_mode():
    output = model(**inputs)
vectors = dict(zip((path.name for path in paths), output.image_embeds.numpy(), strict=True))
vectors |= {f"text:{t}": v for t, v in zip(TEXTS, output.text_embeds.numpy(), strict=True)}
save_file(vectors, Path(__file__).with_name("reference.safetensors"))
