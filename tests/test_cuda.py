"""The code for a GPU, run on the CPU."""

import numpy as np
import pytest
from conftest import CAT, run

from sightword import Tagger, read
from sightword.vision.encoder import TextEncoder


def test_a_device_that_is_not_there_is_refused():
    for device, cause in (("gpu", "must be cpu, cuda"), ("cuda:99", "orch")):
        done = run("tag", CAT, "--device", device)
        assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.slow
def test_torch_names_as_well(data):
    pytest.importorskip("transformers")
    pictures = [p for p in read(data / "photos/flickr8k-dev.jsonl") if p.labels.get("nouns")]

    def precision(device):
        results = Tagger(top=8, min_score=0, use="pixels", device=device).tag_all(pictures)
        hits = 0
        for picture, tags in zip(pictures, results, strict=True):
            first = list(dict.fromkeys(term.term.split()[-1] for term in tags.terms))[:5]
            hits += len({noun.split()[-1] for noun in picture.labels["nouns"]} & set(first))
        return hits / 5 / len(pictures)

    assert precision("torch") == pytest.approx(precision("cpu"), abs=0.01)


@pytest.mark.slow
def test_torch_encodes_texts_alike():
    pytest.importorskip("transformers")
    texts = ["this is a photo of xylem cell.", "Hund am Strand"]
    assert np.vecdot(TextEncoder("torch").encode(texts), TextEncoder().encode(texts)).min() > 0.98
