"""Where sightword keeps its cache, and how it replaces a file or folder without half-writes."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from sightword.errors import ModelError


def cache_folder(name: str) -> Path:
    """A folder of the cache, made if missing. Everything in it can be fetched or computed again."""
    home = os.environ.get("SIGHTWORD_HOME")
    root = Path(home).expanduser() / "cache" if home else platformdirs.user_cache_path("sightword")
    try:
        (root / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(
            f"cannot use the cache folder {root}: {error.strerror}. "
            "Set SIGHTWORD_HOME to a folder that you can write to."
        ) from error
    return root / name


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` only if the block ends without an error."""
    path = path.resolve()  # write through a link, not over it
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
