"""Forgets the pictures that are gone, but never those that are only out of reach."""

import os
from collections.abc import Iterator
from pathlib import Path

from sightword.library.database import DISPLACED, under
from sightword.library.entries import Entries
from sightword.library.moves import has_files
from sightword.progress import say

_UNSEEN = """
SELECT id, source, part, EXISTS (
    SELECT 1 FROM pictures AS other JOIN seen ON other.id = seen.picture
    WHERE other.source = pictures.source AND other.part != ''
) FROM pictures
WHERE (source = ? OR source >= ? AND source < ?) AND id > ? AND id NOT IN seen
ORDER BY id LIMIT 2000
"""


def prune(entries: Entries, root: str) -> Iterator[str]:
    """After a scan of `root`, forget what it no longer has, and give each one's id."""
    if Path(root).is_dir() and not has_files(Path(root)):
        say(f"Nothing is forgotten under {root}: it is empty, as an unplugged drive's folder is.")
        return
    database, last = entries.database, 0
    while rows := database.connection.execute(
        _UNSEEN, (os.fsencode(root), *under(root), last)
    ).fetchall():
        last = rows[-1][0]
        # A figure is also gone if its article was read, and has only others now.
        gone = [
            number
            for number, source, part, was_read in rows
            if (part and was_read)
            or part.startswith(DISPLACED)
            or _is_gone(Path(os.fsdecode(source)))
        ]
        names = [place.id.partition(f"#{DISPLACED}")[0] for place in entries.places(gone)]
        with database.changing():
            for number in gone:
                entries.forget(number)
        yield from names


def _is_gone(source: Path) -> bool:
    try:
        source.lstat()
    except FileNotFoundError:
        # Behind a link that leads nowhere, there may be a drive.
        return not any(above.is_symlink() and not above.exists() for above in source.parents)
    except OSError:  # it may be inside a package, or in a folder that we may not read
        return False
    return False
