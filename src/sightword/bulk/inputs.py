"""Which of a run's inputs are shards, each to have an output of its own."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sightword import storage
from sightword.errors import UsageError
from sightword.readers import is_table
from sightword.readers.articles.files import PDF
from sightword.readers.articles.files import SUFFIXES as ARTICLES
from sightword.readers.folder import folders, suffix_of
from sightword.readers.parquet import SUFFIX as PARQUET
from sightword.readers.shards import is_shard
from sightword.vision.formats import PICTURE_SUFFIXES

_WALKED = {*PICTURE_SUFFIXES, *ARTICLES, PDF}


def shards_among(
    paths: Sequence[str], skipped: Counter[str], tables: bool
) -> list[tuple[str, str]]:
    """Each shard's path, and the end of it that is to name its output.

    Parquet counts as a shard. Any other table does beside shards, or with `tables`.
    """
    found, others = [], []
    for path in paths:
        if storage.is_url(path) or not Path(path).is_dir():
            is_wanted = is_table(path) or is_shard(path, if_damaged=True)
            found += [(path, Path(storage.public(path)).name)] * is_wanted
            others += [path] * (not is_wanted)
            tables |= is_wanted and (
                not is_table(path) or storage.public(path).lower().endswith(PARQUET)
            )
            continue
        for folder in folders(path, skipped):
            if folder.error:
                others.append(folder.path)
            for file in folder.files:
                if is_shard(file, if_damaged=True):
                    found.append((file, Path(file).relative_to(path).as_posix()))
                    tables = True
                else:
                    skipped[suffix_of(file)] += 1
    if found and tables and others:
        raise UsageError(f"{others[0]} is not a shard that can be read, so -o must name one file")
    if not found and PARQUET in skipped and skipped.keys().isdisjoint(_WALKED):
        raise UsageError(
            f"Parquet is read only when you name it, as in {Path(paths[0]) / '*.parquet'}"
        )
    return found if tables else []
