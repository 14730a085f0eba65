"""SigLIP 2's towers in transformers, for a GPU. They merge no tokens, and are not quantised."""

from collections.abc import Mapping
from typing import Any

import torch
from transformers import SiglipTextConfig, SiglipTextModel, SiglipVisionConfig, SiglipVisionModel

from sightword.arrays import Array, Floats, unit
from sightword.errors import ModelError, UsageError


def torch_device(name: str) -> Any:
    """The name "torch" runs the same code on the CPU."""
    device = torch.device("cpu" if name == "torch" else name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UsageError(f"PyTorch finds no GPU {name!r} on this machine")
    return device


class TorchTower:
    """Takes and gives what a `CompiledTower` does. Any number of threads may call it."""

    def __init__(self, name: str, weights: Mapping[str, Array], device: str) -> None:
        self._device, self._is_text = torch_device(device), name == "texts"
        # Few processors are quick in float16.
        self._type = torch.float16 if self._device.type == "cuda" else torch.float32
        if self._is_text:  # its token table stays on disk
            model = SiglipTextModel(SiglipTextConfig(vocab_size=1, **_NO_SPECIAL_TOKENS))
        else:
            model = SiglipVisionModel(SiglipVisionConfig())
        tower = getattr(model, "text_model" if self._is_text else "vision_model", model)
        tower.load_state_dict(
            {
                key: own if "token_embedding" in key else torch.tensor(weights[key])
                for key, own in tower.state_dict().items()
            }
        )
        self._tower = tower.eval().to(self._device, self._type)

    def __call__(self, batch: Array) -> Floats:
        try:
            with torch.inference_mode():
                given = torch.from_numpy(batch).to(self._device)
                vectors = self._texts(given) if self._is_text else self._pictures(given)
                return unit(vectors.float().cpu().numpy())
        except torch.cuda.OutOfMemoryError as error:
            raise ModelError("the GPU is out of memory; try fewer --threads") from error

    def _pictures(self, pixels: Any) -> Any:
        scaled = pixels.permute(0, 3, 1, 2) / 127.5 - 1
        return self._tower(pixel_values=scaled.to(self._type)).pooler_output

    def _texts(self, tokens: Any) -> Any:
        tower = self._tower
        hidden = tokens.to(self._type) + tower.embeddings.position_embedding.weight
        last = tower.encoder(inputs_embeds=hidden).last_hidden_state[:, -1]
        return tower.head(tower.final_layer_norm(last))


_NO_SPECIAL_TOKENS = dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"))
