"""Measures what the int8 encoder needs to know: the range of each linear layer's input.

python -m sightword.training.calibration --data DIR PHOTO
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from sightword.arrays import Array, unit
from sightword.files import replacing
from sightword.model import Model
from sightword.training.sources import Sources
from sightword.vision.decoding import decode
from sightword.vision.encoder import CALIBRATION, PictureEncoder, TextEncoder
from sightword.vision.recipe import prompt
from sightword.vision.runtime import ops, ov

BATCH, PICTURES, TEXTS = 4, 72, 192


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path, help="a public-domain one, to be stored as the probe")
    parser.add_argument("--data", type=Path, required=True, help="see docs/development.md")
    parser.add_argument("-o", "--output", type=Path, default=CALIBRATION)
    arguments = parser.parse_args()
    sources, random = Sources(arguments.data), np.random.default_rng(0)

    photos = sources.coco + sources.figures + sources.model_labelled
    paths = [str(photos[at].path) for at in random.permutation(len(photos))[:PICTURES]]
    sample = [decode(path, None) for path in paths]
    calibrate(PictureEncoder(), sample, decode(arguments.photo, None), arguments.output)

    names = random.choice(Model().naming.method.knowledge.lexicon.names, TEXTS // 2).tolist()
    texts = [*map(prompt, names), *(photo.captions[0] for photo in sources.coco[: TEXTS // 2])]
    encoder = TextEncoder()
    *sample, probe = encoder.token_vectors([*texts, prompt("a cup of coffee")])
    calibrate(encoder, sample, probe, arguments.output)


def calibrate(
    encoder: PictureEncoder | TextEncoder, sample: Sequence[Array], probe: Array, folder: Path
) -> None:
    """Write the tower's calibration file.

    `probe` is one more input. It is stored with its float32 answer, as a check on compiled towers.
    """
    builder, model = encoder.graph(None)
    reductions = (ops.reduce_min, ops.reduce_max, ops.reduce_mean)
    statistics = [
        ops.concat([ops.unsqueeze(reduce(node, [0, 1], False), 0) for reduce in reductions], 0)
        for node in builder.probes.values()
    ]
    exact = {"INFERENCE_PRECISION_HINT": "f32"}
    observe = ov.compile_model(ov.Model(statistics, model.get_parameters()), "CPU", exact)
    batches = [
        observe(np.stack(sample[at : at + BATCH])).to_tuple() for at in range(0, len(sample), BATCH)
    ]
    stored = {"input": probe[None]}
    stored["output"] = unit(ov.compile_model(model, "CPU", exact)(stored["input"])[0])
    for name, seen in zip(builder.probes, zip(*batches, strict=True), strict=True):
        low, high, mean = np.stack(seen, axis=1)
        stored[name] = np.stack([low.min(axis=0), high.max(axis=0), mean.mean(axis=0)])
    folder.mkdir(exist_ok=True)
    with replacing(folder / f"{encoder.name}.safetensors") as draft:
        save_file(stored, draft)


if __name__ == "__main__":
    main()
