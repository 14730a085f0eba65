"""A user's list of terms."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from sightword.errors import UsageError

MAX_BYTES = 10_000_000
MAX_TERM_LENGTH = 200
# Scripts write a list or a mapping into a cell as Python prints it.
AROUND = "[]{}'\" \t\r\n\xa0"


def keyword_paths(source: str | os.PathLike[str] | Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Each term of a list, or of its file, with the path to its keyword.

    As in Lightroom's export, tabs indent a keyword under its parent, [brackets] mark one that only
    groups others, and {braces} a synonym of the keyword above.
    """
    if isinstance(source, str | os.PathLike):
        lines, name = _read_lines(source), f"the vocabulary {source}"
    else:
        lines, name = list(source), "the vocabulary"
    clean_terms(lines, name)
    paths: dict[str, tuple[str, ...]] = {}
    above: list[tuple[int, str]] = []
    for line in filter(str.strip, lines):
        term, depth = line.strip(), len(line) - len(line.lstrip("\t"))
        marks = term[0] + term[-1]
        term = term[1:-1].strip() if marks in ("[]", "{}") else term
        if marks != "{}" or not above:
            above = [step for step in above if step[0] < depth] + [(depth, term)]
        if marks != "[]" and term:
            paths.setdefault(term, tuple(step for _, step in above))
    if not paths:
        raise UsageError(f"{name} has no terms")
    return paths


def main_terms(paths: Mapping[str, tuple[str, ...]]) -> list[str]:
    """Less the synonyms."""
    return [term for term, path in paths.items() if path[-1] == term]


def _read_lines(path: str | os.PathLike[str]) -> list[str]:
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
    return text.splitlines()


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
