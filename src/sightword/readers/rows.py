"""What all tables share: their lines of text, and the meaning of a row's fields."""

import gzip
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import IO, Any

from sightword import storage
from sightword.errors import InputError, UsageError
from sightword.readers.columns import Columns, folded
from sightword.records import Packed, Picture
from sightword.words.wordlist import split_cell

MAX_LINE = 10_000_000
LABELS = ("nouns", "concepts", "names", "label", "alt", "visible", "keywords")
FIELDS = ("id", "image", "box", "caption", "context", "candidates", *LABELS)
PUBLICATION = ("title", "doi", "licence", "authors")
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
    origin = f"{storage.public(table)}, {place}"
    return Picture(id=row_id or origin, error=f"{origin}: {cause}")


def to_picture(
    row: object, table: str, place: str, columns: Columns, known: Mapping[str, Any] | None = None
) -> Picture:
    """`place` is where the row is in the table, such as "line 3".

    `known` has the fields that the format itself gives, in place of the row's.
    """
    if not isinstance(row, dict):
        return bad_row(table, place, 'a row must be an object, such as {"image": "dog.jpg"}')
    cells = {folded(name): value for name, value in row.items()}
    kept = columns.kept(cells) if columns.keep else {}
    if known or columns.renamed:
        cells |= {field: cells.get(name) for field, name in columns.renamed.items()}
        cells |= known or {}
    fields = {name: value for name, value in cells.items() if value not in (None, "")}
    row_id = str(fields["id"]) if "id" in fields else None
    try:
        return Picture(
            _image(table, fields.get("image")),
            id=row_id,
            box=fields.get("box"),
            caption=_texts(fields, "caption"),
            context=_texts(fields, "context") or (),
            labels={name: fields[name] for name in LABELS if name in fields},
            origin=f"{storage.public(table)}, {place}",
            candidates=_candidates(fields),
            kept=kept,
            **_publication(fields),
        )
    except (InputError, UsageError) as error:
        return replace(bad_row(table, place, error, row_id), kept=kept)


def _image(table: str, image: object) -> str | bytes | None:
    if image is None or isinstance(image, bytes):
        return image
    if not isinstance(image, str) or "\0" in image:
        raise InputError("image must be the path of a file")
    if storage.is_url(image.lower()):
        raise InputError("image is a URL, and sightword reads only local files")
    path = storage.joined(storage.parent(table), image)
    if not storage.is_url(table):
        return path
    try:
        with storage.open_binary(path) as file:
            return Packed(file.read(), storage.public(path))
    except OSError as error:
        raise InputError(f"cannot read {storage.public(path)}") from error


def _texts(fields: Mapping[str, Any], name: str) -> str | list[str] | None:
    value = fields.get(name)
    if value is None or isinstance(value, str):
        return value
    if not isinstance(value, list) or not all(isinstance(text, str | None) for text in value):
        raise InputError(f"{name} must be a text or a list of texts")
    return [text for text in value if text is not None]


def _candidates(fields: Mapping[str, Any]) -> list[str] | None:
    given = _texts(fields, "candidates")
    return split_cell(given) if isinstance(given, str) else given


def _publication(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Tables use these names for many things, so a value of another type is just left out."""
    known = {n: fields[n] for n in PUBLICATION if isinstance(fields.get(n), str)}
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
