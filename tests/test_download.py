"""Downloads, against a small stand-in for the hub on loopback."""

import hashlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from sightword import ModelError
from sightword.vision.weights import Part, fetch

FILE = random.Random(0).randbytes(3_000_000)
WANTED = FILE[500_000:2_500_000]
PART = Part(
    "tower.bin", "model.safetensors", 500_000, 2_500_000, hashlib.sha256(WANTED).hexdigest()
)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(dict(self.headers))
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        body = hub.content[first : last + 1] if hub.knows_ranges else hub.content
        self.send_response(206 if hub.knows_ranges else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: hub.allowance])
        hub.allowance = max(hub.allowance - len(body), 0)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.content, server.knows_ranges, server.allowance = [], FILE, True, 10**9
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: url)
    monkeypatch.setenv("SIGHTWORD_HOME", str(tmp_path))
    monkeypatch.setenv("HF_TOKEN", "secret")
    yield server
    server.shutdown()
    server.server_close()


def test_only_the_range_is_fetched_and_only_once(hub, capsys):
    fetch("the tower", PART)
    fetch("the tower", PART)
    assert PART.path.read_bytes() == WANTED
    assert [request["Range"] for request in hub.requests] == ["bytes=500000-2499999"]
    assert "2 MB" in capsys.readouterr().err
    assert "secret" not in str(hub.requests)
    assert hub.requests[0]["User-Agent"] == "sightword"


def test_an_interrupted_download_goes_on_from_where_it_stopped(hub):
    hub.allowance = 700_000
    with pytest.raises(ModelError, match="sightword download"):
        fetch("the tower", PART)
    assert not PART.path.exists()
    hub.allowance = 10**9
    fetch("the tower", PART)
    assert hub.requests[-1]["Range"] == "bytes=1200000-2499999"
    assert PART.path.read_bytes() == WANTED


def test_a_damaged_download_is_not_kept(hub):
    hub.content = FILE[::-1]
    with pytest.raises(ModelError, match="damaged"):
        fetch("the tower", PART)
    hub.content = FILE
    fetch("the tower", PART)
    assert PART.path.read_bytes() == WANTED


def test_first_runs_at_once_download_once(hub):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: fetch("the tower", PART), range(4)))
    assert len(hub.requests) == 1
    assert PART.path.read_bytes() == WANTED


def test_a_mirror_without_ranges_works(hub):
    hub.knows_ranges = False
    fetch("the tower", PART)
    assert PART.path.read_bytes() == WANTED
