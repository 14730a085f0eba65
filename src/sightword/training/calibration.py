"""Measures what the int8 encoder needs to know: the range of each linear layer's input."""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import save_file

from sightword.arrays import Array, unit
from sightword.files import replacing
from sightword.vision.encoder import CALIBRATION, PictureEncoder, TextEncoder
from sightword.vision.runtime import ops, ov

BATCH = 4


def calibrate(encoder: PictureEncoder | TextEncoder, sample: Sequence[Array], probe: Array) -> None:
    """Write the tower's calibration file into the package.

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
    CALIBRATION.mkdir(exist_ok=True)
    with replacing(CALIBRATION / f"{encoder.name}.safetensors") as draft:
        save_file(stored, draft)
