"""What all tables share: their lines of text, and the meaning of a row's fields."""

import gzip
import json
import os
from collections.abc import Iterator, Mapping
from typing import IO, Any

from sightword.errors import InputError, UsageError
from sightword.records import Picture
from sightword.words.wordlist import split_cell

MAX_LINE = 10_000_000
LABELS = ("nouns", "concepts", "names", "label", "alt", "visible", "keywords")
FIELDS = ("id", "image", "box", "caption", "context", "candidates", *LABELS)
NOT_UTF8 = "the text is not UTF-8; please save the file as UTF-8"


def open_text(path: str) -> IO[str]:
    """Bytes that are not UTF-8 are kept as lone surrogates, so that they spoil one row only."""
    opener: Any = gzip.open if path.lower().endswith(".gz") else open
    return opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="")


def numbered_lines(path: str) -> Iterator[tuple[int, str]]:
    with open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if number == 1 and "\0" in line:
                raise InputError(NOT_UTF8)
            if len(line) > MAX_LINE:
                raise InputError(
                    f"line {number} is over the limit of {MAX_LINE:,} characters, "
                    "so the rest of the file was not read"
                )
            yield number, line


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from error
    except RecursionError as error:
        raise InputError("the JSON is nested too deeply") from error


def bad_row(table: str, place: str, cause: object, row_id: str | None = None) -> Picture:
    return Picture(id=row_id or f"{table}, {place}", error=f"{table}, {place}: {cause}")


def to_picture(row: object, table: str, place: str) -> Picture:
    """`place` is where the row is in the table, such as "line 3"."""
    if not isinstance(row, Mapping):
        return bad_row(table, place, 'a row must be an object, such as {"image": "dog.jpg"}')
    fields = {key.strip().lower(): value for key, value in row.items() if value not in (None, "")}
    row_id = str(fields["id"]) if "id" in fields else None
    try:
        image = fields.get("image")
        return Picture(
            None if image is None else _image_path(table, image),
            id=row_id,
            box=fields.get("box"),
            caption=_texts(fields, "caption"),
            context=_texts(fields, "context") or (),
            labels={name: fields[name] for name in LABELS if name in fields},
            origin=f"{table}, {place}",
            candidates=_candidates(fields),
            **_publication(fields),
        )
    except (InputError, UsageError) as error:
        return bad_row(table, place, error, row_id)


def _image_path(table: str, image: object) -> str:
    if not isinstance(image, str) or "\0" in image:
        raise InputError("image must be the path of a file")
    if image.lower().startswith(("http://", "https://")):
        raise InputError("image is a URL, and sightword reads only local files")
    return os.path.join(os.path.dirname(table), image)  # noqa: PTH118, PTH120 (as spelled)


def _texts(fields: Mapping[str, Any], name: str) -> str | list[str] | None:
    value = fields.get(name)
    if isinstance(value, list):
        value = [text for text in value if text is not None]
    texts = value if isinstance(value, list) else [value]
    if value is not None and not all(isinstance(text, str) for text in texts):
        raise InputError(f"{name} must be a text or a list of texts")
    return value


def _candidates(fields: Mapping[str, Any]) -> list[str] | None:
    given = _texts(fields, "candidates")
    return split_cell(given) if isinstance(given, str) else given


def _publication(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Tables use these names for many things, so a value of another type is just left out."""
    known = {n: fields[n] for n in ("title", "doi", "licence") if isinstance(fields.get(n), str)}
    authors = fields.get("authors")
    if isinstance(authors, str) or (
        isinstance(authors, list) and all(isinstance(a, str) for a in authors)
    ):
        known["authors"] = authors
    return known


def check_utf8(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(NOT_UTF8) from error
