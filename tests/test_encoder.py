import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import CAT, EXAMPLES, records, run
from safetensors.numpy import load_file

from sightword import Picture
from sightword.arrays import unit
from sightword.vision import weights
from sightword.vision.decoding import decode
from sightword.vision.encoder import PictureEncoder, TextEncoder
from sightword.vision.graph import TowerGraph
from sightword.vision.runtime import ov
from sightword.vision.store import picture_embeddings, text_embeddings

REFERENCE = load_file(Path(__file__).parent / "data" / "reference.safetensors")
PHOTOS = sorted(EXAMPLES.glob("*.jpg"))
EXPECTED = np.stack([REFERENCE[path.name] for path in PHOTOS])


def encoded(paths, **options):
    results = PictureEncoder().encode([Picture(path) for path in paths], **options)
    return np.stack([result.vector for result in results])


def test_the_graph_in_float_is_the_model_of_transformers():
    graph = TowerGraph(weights.picture_weights(), None).pictures(224, {})
    exact = ov.compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    vectors = unit(exact(np.stack([decode(path) for path in PHOTOS]))[0])
    # Those under 448 pixels high are not reduced while decoding, so the input is the same too.
    assert (vectors * EXPECTED).sum(axis=1).max() > 0.9999
    assert (vectors * EXPECTED).sum(axis=1).min() > 0.98


def test_the_fast_encoder_stays_close_to_transformers():
    cosines = encoded(PHOTOS) @ EXPECTED.T
    assert cosines.diagonal().min() > 0.93
    assert cosines.diagonal().mean() > 0.96
    assert cosines.argmax(axis=1).tolist() == list(range(len(PHOTOS)))


def test_the_text_encoder_stays_close_to_transformers():
    texts = [key.removeprefix("text:") for key in REFERENCE if key.startswith("text:")]
    vectors = TextEncoder().encode([text.upper() for text in texts])
    for text, vector in zip(texts, vectors, strict=True):
        assert vector @ REFERENCE[f"text:{text}"] > 0.98


def test_a_picture_does_not_depend_on_its_batch():
    alone = np.concatenate([encoded([path], alone=True) for path in PHOTOS])
    assert (alone * encoded(PHOTOS)).sum(axis=1).min() > 0.995


def test_stored_embeddings_are_not_encoded_again(monkeypatch, tmp_path):
    copy = tmp_path / "renamed.jpg"
    copy.write_bytes(CAT.read_bytes())
    first = picture_embeddings([Picture(CAT)])[0], text_embeddings(["a zither"])
    monkeypatch.delattr(PictureEncoder, "encode")
    monkeypatch.delattr(TextEncoder, "encode")
    assert np.array_equal(picture_embeddings([Picture(copy)])[0], first[0])
    assert np.array_equal(text_embeddings(["A Zither"]), first[1])


@pytest.fixture
def home(tmp_path):
    """A new cache that has the weights, but nothing compiled."""
    weights.picture_weights()
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / weights.VISION.path.parent.name).symlink_to(weights.VISION.path.parent)
    return tmp_path


def test_a_damaged_compiled_model_is_compiled_again(home):
    assert run("download", SIGHTWORD_HOME=home).returncode == 0
    (blob,) = (path for path in (home / "cache/compiled").iterdir() if path.suffix != ".lock")
    blob.write_bytes(blob.read_bytes()[:5000])
    (record,) = records(run("tag", CAT, SIGHTWORD_HOME=home).stdout)
    assert record["terms"][0]["term"] == "cat"


def test_a_processor_without_vnni_names_rightly(home):
    (record,) = records(run("tag", CAT, SIGHTWORD_HOME=home, ONEDNN_MAX_CPU_ISA="AVX2").stdout)
    assert record["terms"][0]["term"] == "cat"


def test_no_connection_and_no_telemetry_once_the_weights_are_there(home, monkeypatch):
    weights.text_weights()
    monkeypatch.setenv("SIGHTWORD_HOME", str(home))
    monkeypatch.delenv("CI", raising=False)  # OpenVINO's telemetry is silent when this is set
    script = f"""
import sys
events = []
watched = ("socket.connect", "socket.getaddrinfo", "socket.sendto", "os.fork", "urllib.Request")
sys.addaudithook(lambda event, _: event in watched and events.append(event))
from sightword import Tagger
assert Tagger(vocabulary=["cat", "Kätzchen"]).tag({str(CAT)!r}).terms
assert not events, events
assert not {{"openvino_telemetry", "huggingface_hub", "torch", "sklearn"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
