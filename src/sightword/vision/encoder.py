"""SigLIP 2: pictures and texts to unit vectors in one space."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors.numpy import load_file

from sightword.arrays import Array, Floats
from sightword.errors import InputError
from sightword.records import Picture
from sightword.vision import recipe, weights
from sightword.vision.decoding import decode, is_blank, look_of

# OpenVINO is imported with the first tower, so that work on text alone never waits for it.
if TYPE_CHECKING:
    from sightword.vision.graph import TowerGraph

CALIBRATION = Path(__file__).with_name("calibration")
TEXT_TOKENS = 64
BATCH, GPU_BATCH = 8, 32

# From a batch of inputs to their unit vectors.
Tower = Callable[[Array], Floats]


@dataclass
class Encoded:
    """A picture's embedding, or why it has none. `look` is the same for the same pixels."""

    vector: Floats | None = None
    blank: bool = False
    error: str | None = None
    look: bytes | None = None


class _Encoder:
    """Nothing is fetched, compiled or loaded before it is needed."""

    name: str
    recipe: str

    def __init__(self, device: str = "cpu") -> None:
        self.batch = BATCH if device == "cpu" else GPU_BATCH
        self._device = device
        self._towers: dict[bool, Tower] = {}
        self._loading = threading.Lock()

    def check(self) -> None:
        """Refuse a device that is not there, before any work is done."""
        if self._device != "cpu":
            from sightword.vision.cuda import torch_device

            torch_device(self._device)

    def weights(self) -> dict[str, Array]:
        raise NotImplementedError

    def graph(self, ranges: dict[str, Array] | None) -> tuple["TowerGraph", Any]:
        """The builder and the model that it built: int8 with `ranges`, float without."""
        raise NotImplementedError

    def load(self, alone: bool = False) -> Tower:
        alone = alone and self._device == "cpu"
        with self._loading:
            if alone not in self._towers:
                self._towers[alone] = self._tower(alone)
            return self._towers[alone]

    def _tower(self, alone: bool) -> Tower:
        if self._device != "cpu":
            from sightword.vision.cuda import TorchTower

            return TorchTower(self.name, self.weights(), self._device)
        from sightword.vision import compiled

        stored = load_file(CALIBRATION / f"{self.name}.safetensors")
        return compiled.load(
            self.recipe, lambda int8: self.graph(stored if int8 else None)[1], stored, alone
        )


class PictureEncoder(_Encoder):
    name = "pictures"
    recipe = recipe.PICTURES
    weights = staticmethod(weights.picture_weights)

    def graph(self, ranges: dict[str, Array] | None) -> tuple["TowerGraph", Any]:
        from sightword.vision.graph import TowerGraph

        builder = TowerGraph(self.weights(), ranges)
        return builder, builder.pictures(recipe.SIDE, recipe.MERGES)

    def encode(self, pictures: Sequence[Picture], alone: bool = False) -> list[Encoded]:
        """Decode and encode a few pictures. One that cannot be read does not stop the others."""
        results, good = [], []
        for picture in pictures:
            try:
                pixels = _pixels(picture)
            except InputError as error:
                results.append(Encoded(error=str(error)))
            else:
                results.append(Encoded(blank=is_blank(pixels), look=look_of(pixels)))
                good.append((results[-1], pixels))
        if good:
            vectors = self.load(alone)(np.stack([pixels for _, pixels in good]))
            for (result, _), vector in zip(good, vectors, strict=True):
                result.vector = vector
        return results


def _pixels(picture: Picture) -> Array:
    if picture.error:
        raise InputError(picture.error)
    if picture.image is None:
        raise InputError(picture.located("has no image"))
    try:
        return decode(picture.image, picture.box)
    except InputError as error:
        name = picture.image_name
        raise InputError(f"{name}: {error}" if name else str(error)) from error


class TextEncoder(_Encoder):
    name = "texts"
    recipe = recipe.TEXTS
    weights = staticmethod(weights.text_weights)

    def graph(self, ranges: dict[str, Array] | None) -> tuple["TowerGraph", Any]:
        from sightword.vision.graph import TowerGraph

        builder = TowerGraph(self.weights(), ranges)
        return builder, builder.texts()

    def encode(self, texts: Sequence[str]) -> Floats:
        """Texts, each cut to 64 tokens -> (texts, 768)."""
        return self.load()(self.token_vectors(texts))

    def token_vectors(self, texts: Sequence[str]) -> Floats:
        # The 786 MB token table stays on disk, outside the graph; only these rows are read.
        with self._loading:
            table, tokenizer = self._vocabulary
        return table[[tokenizer.encode(text.lower()).ids for text in texts]]

    @cached_property
    def _vocabulary(self) -> tuple[Floats, Any]:
        from tokenizers import Tokenizer

        table = self.weights()["embeddings.token_embedding.weight"]
        tokenizer = Tokenizer.from_file(str(weights.TOKENIZER.path))
        tokenizer.enable_truncation(TEXT_TOKENS)
        tokenizer.enable_padding(length=TEXT_TOKENS)
        return table, tokenizer
