"""A user's list of terms."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from sightword.errors import UsageError

MAX_BYTES = 10_000_000
MAX_TERM_LENGTH = 200
# Scripts write a list or a mapping into a cell as Python prints it.
AROUND = "[]{}'\" \t\r\n\xa0"


def read_terms(path: str | os.PathLike[str]) -> list[str]:
    """The terms of a UTF-8 file that has one a line."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the vocabulary {path}: {error.strerror}") from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UsageError(f"the vocabulary {path} is not UTF-8 text; please save it as UTF-8")
    if len(text) > MAX_BYTES:
        raise UsageError(f"the vocabulary {path} is over the limit of {MAX_BYTES // 10**6} MB")
    return clean_terms(text.splitlines(), f"the vocabulary {path}")


def split_cell(cell: str) -> list[str]:
    """A spreadsheet holds a list of words as "dog; grass" or "dog, grass"."""
    return [word for item in re.split("[,;|]", cell) if (word := item.strip(AROUND))]


def clean_terms(lines: Iterable[str], source: str = "the vocabulary") -> list[str]:
    """Without surrounding space, empty lines and repeats."""
    terms = list(dict.fromkeys(filter(None, map(str.strip, lines))))
    if not terms:
        raise UsageError(f"{source} has no terms")
    if len(longest := max(terms, key=len)) > MAX_TERM_LENGTH:
        raise UsageError(
            f"{source} must have one term a line, of at most {MAX_TERM_LENGTH} characters, "
            f"but has {longest[:40]!r}..."
        )
    return terms
