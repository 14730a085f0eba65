"""Parquet, with pictures as bytes or paths, as img2dataset and Hugging Face data sets write it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sightword import storage
from sightword.errors import InputError
from sightword.extras import has, lack
from sightword.readers import columns as named
from sightword.readers.columns import Columns, first_of, folded
from sightword.readers.reading import Reading
from sightword.readers.rows import FIELDS, PUBLICATION, to_picture
from sightword.records import Picture

SUFFIX = ".parquet"
ROWS_AT_ONCE = 16


def read_parquet(path: str, reading: Reading) -> Iterator[Picture]:
    table = storage.public(path)
    with _opened(path) as file:
        types = _types(file)
        columns = _with_usual_names(reading.columns, types, file.schema_arrow.names)
        wanted = {*FIELDS, *PUBLICATION, "key", *columns.renamed.values()}
        image = columns.renamed.get("image")
        is_unread = not reading.images and image and columns.caption and _holds_bytes(types[image])
        wanted = wanted - {image if is_unread else None} | set(map(folded, columns.keep))
        names = [name for name in file.schema_arrow.names if folded(name) in wanted]
        batches = file.iter_batches(ROWS_AT_ONCE, columns=names, use_threads=False)
        for number, cells in enumerate(row for batch in batches for row in batch.to_pylist()):
            row = {folded(name): value for name, value in cells.items()}
            fields = {"image": b"" if is_unread else _image(row.get(image or ""))}
            is_named = row.get(columns.renamed.get("id", "id")) is not None
            key, is_path = row.get("key"), isinstance(fields["image"], str)
            if not is_named and (key is not None or not is_path):
                fields["id"] = f"{table}#{number if key is None else key}"
            if is_path and not reading.images and storage.is_url(str(fields["image"])):
                fields["image"] = None
            yield to_picture(row, path, f"row {number}", columns, fields)


def column_types(paths: Iterable[str]) -> dict[str, Any]:
    """Those of the first that is Parquet, by folded name."""
    for path in paths:
        if storage.public(path).lower().endswith(SUFFIX):
            with suppress(InputError, OSError), _opened(path) as file:  # reported when it is read
                return _types(file)
    return {}


def _types(file: Any) -> dict[str, Any]:
    return {folded(field.name): field.type for field in file.schema_arrow}


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    if not has("data"):
        raise InputError(lack("data", "Parquet"))
    import pyarrow as pa
    import pyarrow.parquet as pq

    with storage.open_binary(path) as source:
        try:
            # A page at a time: a file may be one row group of gigabytes.
            yield pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
        except (pa.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"the file is truncated, damaged or not Parquet ({cause})") from error


def _with_usual_names(given: Columns, types: dict[str, Any], header: list[str]) -> Columns:
    given.check(header)
    structs = (name for name, kind in types.items() if _is_picture_struct(kind))
    present = [name for name in (*named.USUAL_IMAGES, *structs) if name in types]
    image = given.image or max(present, key=lambda name: _holds_bytes(types[name]), default=None)
    caption = given.caption or first_of(named.USUAL_CAPTIONS, types)
    if not (image or caption or {"label", "names"} <= types.keys()):
        raise InputError(
            f"no column of pictures or captions is among {named.listed(header)}. "
            "Name them with --image-column and --caption-column"
        )
    return Columns(image, caption, given.id, given.keep)


def _is_picture_struct(kind: Any) -> bool:
    return {field.name for field in getattr(kind, "fields", ())} == {"bytes", "path"}


def _holds_bytes(kind: Any) -> bool:
    return _is_picture_struct(kind) or "binary" in str(kind)


def _image(cell: Any) -> Any:
    """Hugging Face has both bytes and a path, of which either may be null."""
    if isinstance(cell, dict) and cell.keys() & {"bytes", "path"}:
        return cell.get("path") if cell.get("bytes") is None else cell["bytes"]
    return cell
