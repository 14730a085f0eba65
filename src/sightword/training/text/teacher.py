"""The sentence encoder that the shipped word vectors are distilled from. It needs `torch`."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from sightword.arrays import Floats, unit
from sightword.vision.store import text_embeddings

REPOSITORY = "sentence-transformers/all-mpnet-base-v2"
REVISION = "e8c3b32edf5434bc2275fc9bab85f82640a19130"
MOST_TOKENS, BATCH = 28, 64


class Teacher:
    name = "words"
    recipe = f"{REPOSITORY}@{REVISION} bfloat16 {MOST_TOKENS}"

    def __init__(self) -> None:
        self._parts: tuple[Any, Any] | None = None
        self._tokenising = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> Floats:
        """(texts, 768), through the cache. Texts of like length share a batch."""
        order = np.argsort([len(text) for text in texts], kind="stable")
        return text_embeddings([texts[at] for at in order], self, BATCH)[np.argsort(order)]

    def load(self) -> tuple[Any, Any]:
        if self._parts is None:
            import torch
            from transformers import AutoModel, AutoTokenizer

            torch.set_num_threads(1)  # the cache runs a batch on each core
            self._parts = (
                AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION),
                AutoModel.from_pretrained(REPOSITORY, revision=REVISION, dtype=torch.bfloat16),
            )
        return self._parts

    def encode(self, texts: Sequence[str]) -> Floats:
        import torch

        tokenizer, model = self.load()
        with self._tokenising:
            tokens = tokenizer(
                list(texts),
                padding=True,
                truncation=True,
                max_length=MOST_TOKENS,
                return_tensors="pt",
            )
        with torch.inference_mode():
            states = model(**tokens).last_hidden_state.float()
        return unit((states * tokens["attention_mask"][..., None]).sum(dim=1).numpy())
