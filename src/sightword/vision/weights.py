"""Fetches the encoder's weights from the Hugging Face hub, one tower at a time.

The hub has both towers in one 1.5 GB file. Each is a single run of bytes in it, so we ask for that
range alone, and check it against a pinned digest.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sightword.arrays import Array
from sightword.errors import ModelError
from sightword.files import cache_folder

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
ATTEMPTS = 3


@dataclass(frozen=True)
class Part:
    """A range of bytes of one file on the hub."""

    name: str
    source: str
    start: int
    end: int
    sha256: str

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def path(self) -> Path:
        return cache_folder(f"siglip2-{REVISION[:12]}") / self.name

    @property
    def is_fetched(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size == self.size


# fmt: off
HEADER = Part("header.bin", "model.safetensors", 0, 49_024,
              "167617e55db5fb474d2078c2644c8cf53bc326a7a79b738054dd1f6acdd00777")
TEXT = Part("text_model.bin", "model.safetensors", 49_032, 1_129_264_008,
            "3603bc231e76de98d0788015815ef63dc1e893dea80c742c1b8e5e7565a5ff5a")
VISION = Part("vision_model.bin", "model.safetensors", 1_129_264_008, 1_500_800_904,
              "18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5")
TOKENIZER = Part("tokenizer.json", "tokenizer.json", 0, 34_363_039,
                 "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322")
# fmt: on


def picture_weights() -> dict[str, Array]:
    fetch("the picture encoder", HEADER, VISION)
    return _tensors(VISION, "vision_model.")


def text_weights() -> dict[str, Array]:
    fetch("the text encoder", HEADER, TOKENIZER, TEXT)
    return _tensors(TEXT, "text_model.")


def _tensors(tower: Part, prefix: str) -> dict[str, Array]:
    """The tower's tensors, mapped from disk rather than read."""
    numbers = np.asarray(np.memmap(tower.path, "<f4", "r"))
    tensors = {}
    for name, entry in json.loads(HEADER.path.read_bytes()[8:]).items():
        if name.startswith(prefix):
            start, end = ((HEADER.end + at - tower.start) // 4 for at in entry["data_offsets"])
            tensors[name.removeprefix(prefix)] = numbers[start:end].reshape(entry["shape"])
    return tensors


def fetch(what: str, *parts: Part) -> None:
    """Download those of `parts` that the cache lacks. With none lacking, no connection is made."""
    if all(part.is_fetched for part in parts):
        return
    from filelock import FileLock

    from sightword import progress

    lock = FileLock(parts[-1].path.with_name("download.lock"))
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        progress.say("Waiting for another sightword process to finish its download.")
        lock.acquire()
    try:
        missing = [part for part in parts if not part.is_fetched]
        if not missing:
            return
        megabytes = sum(part.size - _received(part) for part in missing) / 1e6
        progress.say(
            f"Downloading {what} once: {megabytes:,.0f} MB of {REPOSITORY}, "
            f"to {missing[0].path.parent}"
        )
        with progress.bar("Downloading", "MB", megabytes) as bar:
            for part in missing:
                for count in _download(what, part):
                    bar.advance(count / 1e6)
    finally:
        lock.release()


def _partial(part: Part) -> Path:
    return part.path.with_name(part.name + ".partial")


def _received(part: Part) -> int:
    return _partial(part).stat().st_size if _partial(part).exists() else 0


def _download(what: str, part: Part) -> Iterator[int]:
    """Complete the part's file, and yield the size of each piece as it arrives."""
    failures = 0
    while (before := _received(part)) < part.size:
        try:
            yield from _append(part)
            cause = "the server sent too little"
        except Exception as error:  # the hub's HTTP client, and its errors, differ by version
            cause = str(error).partition("\n")[0] or type(error).__name__
        failures = 0 if _received(part) > before else failures + 1
        if failures == ATTEMPTS:
            raise ModelError(
                f"could not download {what}: {cause.rstrip('.')}. `sightword download` tries "
                "again, and keeps what has arrived. `--use text` needs no download."
            )
    with _partial(part).open("rb") as file:
        intact = hashlib.file_digest(file, "sha256").hexdigest() == part.sha256
    if not intact:
        _partial(part).unlink()
        raise ModelError(f"the download of {what} was damaged, and is deleted. Please try again.")
    _partial(part).replace(part.path)


def _append(part: Part) -> Iterator[int]:
    from huggingface_hub import get_session, hf_hub_url

    url = hf_hub_url(REPOSITORY, part.source, revision=REVISION)
    start = part.start + _received(part)
    # The hub's own headers would describe this machine and carry the user's token.
    headers = {
        "Range": f"bytes={start}-{part.end - 1}",
        "Accept-Encoding": "identity",
        "User-Agent": "sightword",
    }
    with (
        get_session().stream("GET", url, headers=headers, timeout=120) as response,
        _partial(part).open("ab") as file,
    ):
        response.raise_for_status()
        # A mirror that ignores the range sends the file from its first byte.
        at = start if response.status_code == 206 else 0
        for chunk in response.iter_bytes():
            yield file.write(chunk[max(start - at, 0) : part.end - at])
            at += len(chunk)
            if at >= part.end:
                break
