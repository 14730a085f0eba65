"""A file that holds keywords, opened for a change: a sidecar, or the picture itself."""

import base64
import hashlib
import shutil
import zlib
from pathlib import Path

from sightword.keywords.additions import Additions
from sightword.keywords.exiftool import ExifTool
from sightword.keywords.fields import Keywords
from sightword.keywords.sidecars import read_sidecar
from sightword.keywords.xmp import Xmp
from sightword.library.journal import Step, state_of


class Target:
    """Change `keywords` and `additions` together, and then ask for the `step` that saves both."""

    def __init__(self, path: str, additions: Additions | None) -> None:
        self.path = path
        self.additions = additions or Additions()
        self._state = state_of(path)
        self._start({})

    def _start(self, keywords: Keywords) -> None:
        self._read = keywords
        self.keywords = {name: list(items) for name, items in keywords.items()}

    @property
    def exists(self) -> bool:
        return bool(self._state)

    def step(self) -> Step | None:
        """None if the file is to stay as it is."""
        raise NotImplementedError


class Inside(Target):
    def __init__(self, path: str, additions: Additions | None, exiftool: ExifTool) -> None:
        super().__init__(path, additions)
        self._exiftool = exiftool
        self._start(exiftool.keywords(path) if self.exists else {})

    def step(self) -> Step | None:
        def fill(draft: Path) -> None:
            shutil.copyfile(self.path, draft)
            self._exiftool.change(str(draft), self._read, self.keywords)

        before, after = ({n: i for n, i in own.items() if i} for own in (self._read, self.keywords))
        return Step(self.path, self._state, fill, self.additions) if before != after else None


class Sidecar(Target):
    def __init__(self, path: str, additions: Additions | None) -> None:
        super().__init__(path, additions)
        self._content = read_sidecar(path)
        self._document = Xmp(self._content)
        self._start(self._document.keywords)
        if self._content is None:  # whatever we had added went with it
            self.additions = Additions()
        self._original = self._before_us()

    def seed(self, document: Xmp) -> None:
        """What a sidecar that does not exist yet is to start with."""
        self._document, self.additions.seed = document, document.digest()
        self._start(document.keywords)

    def step(self) -> Step | None:
        additions, document = self.additions, self._document
        is_all_undone = self.exists and not additions.keywords
        if self.keywords == self._read and not (is_all_undone and additions.seed):
            return None
        document.keywords = self.keywords
        if is_all_undone and additions.seed == document.digest():
            return Step(self.path, self._state, None, additions)
        if self.keywords == self._read:
            return None
        content = self._original if is_all_undone and self._original else bytes(document)
        additions.written = additions.original = None
        if self._original and additions.keywords:
            # Packed against the new content, which is nearly the same, it takes little room.
            packer = zlib.compressobj(zdict=content)
            additions.original = base64.b85encode(
                packer.compress(self._original) + packer.flush()
            ).decode()
            additions.written = _digest(content)
        return Step(self.path, self._state, lambda draft: _fill(draft, content), additions)

    def _before_us(self) -> bytes | None:
        """The file's bytes before our first change, unless someone else has changed it since."""
        additions, content = self.additions, self._content
        if content is None or not additions.keywords:
            return content
        if additions.original and additions.written == _digest(content):
            return zlib.decompressobj(zdict=content).decompress(
                base64.b85decode(additions.original)
            )
        return None


def _fill(draft: Path, content: bytes) -> None:
    draft.write_bytes(content)


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=12).hexdigest()
