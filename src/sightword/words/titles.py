"""The store of Wikipedia's titles: a sorted table of their hashes, mapped from disk."""

import hashlib
import mmap
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sightword.errors import ModelError, UsageError
from sightword.files import data_folder, replacing

LONGEST = 6
_START = b"sgwdttl1"  # the last is the format


def store_path() -> Path:
    return data_folder() / "wikipedia-titles.bin"


def _hashed(title: str) -> int:
    """Wikipedia tells two titles apart by the case of any letter but the first."""
    text = (title[:1].upper() + title[1:]).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "little")


def build_store(titles: Iterable[str]) -> int:
    """Replace the store, and return how many titles it has. "Phase (matter)" is one for "phase"."""
    plain = (title.partition(" (")[0] for title in titles)
    listed = array("Q", (_hashed(title) for title in plain if title.count(" ") < LONGEST))
    if not listed:
        raise UsageError("the file has no titles")
    hashes = np.frombuffer(listed, np.uint64)
    hashes.sort()
    is_new = np.append(True, hashes[1:] != hashes[:-1])
    store_path().parent.mkdir(parents=True, exist_ok=True)
    with replacing(store_path()) as draft, draft.open("wb") as file:
        file.write(_START)
        for at in range(0, len(hashes), 10**6):
            file.write(hashes[at : at + 10**6][is_new[at : at + 10**6]].tobytes())
    return int(is_new.sum())


class Titles:
    def __init__(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                if file.read(len(_START)) != _START:
                    raise ValueError("it is damaged, or of a newer format")
                content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._hashes = memoryview(content)[len(_START) :].cast("Q")
        except (OSError, ValueError, TypeError) as error:
            raise ModelError(
                f"cannot use the titles in {path}: {error}. Run `sightword wikipedia` again, with "
                "the titles or with --remove."
            ) from error

    def __len__(self) -> int:
        return len(self._hashes)

    def __contains__(self, title: str) -> bool:
        at = bisect_left(self._hashes, hashed := _hashed(title))
        return at < len(self._hashes) and self._hashes[at] == hashed


def stored_titles() -> Titles | None:
    return Titles(store_path()) if store_path().exists() else None
