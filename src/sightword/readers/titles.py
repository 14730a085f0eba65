"""A list of Wikipedia's titles: its dump, or a table with a column of them."""

import zlib
from collections.abc import Iterator

from sightword.errors import InputError, UsageError
from sightword.readers.delimited import read_rows
from sightword.readers.reading import failure
from sightword.readers.rows import check_utf8, numbered_lines

_COLUMNS = ("page_title", "title", "article")


def read_titles(path: str) -> Iterator[str]:
    """A list that is cut short would quietly lose terms, so any fault ends it with `UsageError`."""
    is_table = path.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    try:
        for title in _in_table(path) if is_table else _in_dump(path):
            if not title.isascii():
                check_utf8(title)
            if title := title.replace("_", " ").strip():
                yield title
    except (InputError, OSError, EOFError, zlib.error) as error:
        raise UsageError(failure(path, error).error) from error


def _in_dump(path: str) -> Iterator[str]:
    """That of all pages has a namespace before each title; articles are in 0."""
    for number, line in numbered_lines(path):
        namespace, tab, title = line.rpartition("\t")
        if (not tab or namespace == "0") and (number > 1 or title.strip() != "page_title"):
            yield title


def _in_table(path: str) -> Iterator[str]:
    for number, row in read_rows(
        path, lambda own: any(c in own for c in _COLUMNS), "a 'title' column"
    ):
        if isinstance(row, InputError):
            raise InputError(f"line {number}: {row}")
        yield next((row[column] for column in _COLUMNS if column in row), "")
