"""Parquet: the fields of JSON Lines, with `terms` as a list of structs."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any, BinaryIO, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from sightword import storage
from sightword.parallel import batched, map_in_order
from sightword.records import Rating, Tags, kept_name
from sightword.writers.jsonl import in_one_cell, plain
from sightword.writers.layout import Layout

Row = dict[str, Any]
ROWS_A_GROUP = 2000
# Rows that pass pictures through are large.
KEPT_ROWS_A_GROUP = 250

_TEXT, _NUMBER = pa.string(), pa.float64()
_TEXTS, _SCORES = pa.list_(_TEXT), pa.map_(_TEXT, _NUMBER)
_TERM = {"term": _TEXT, "visible": _NUMBER, "keyword": _NUMBER, "concept": _TEXT}
_TERM |= {"specific": _TEXT, "wikidata": _TEXT, "evidence": _TEXTS}
_EXPLANATION = pa.struct(dict.fromkeys(("concepts", "alternatives", "scores"), _SCORES))
_REFUSED = (pa.ArrowException, OverflowError, UnicodeEncodeError)


def write_parquet(results: Iterable[Tags], stream: TextIO, layout: Layout) -> None:
    term = _TERM | {"title": _TEXT} if layout.categorised else _TERM
    term = term | {"explanation": _EXPLANATION} if layout.explained else term
    types = {"id": _TEXT, "image": _TEXT, "box": pa.list_(_NUMBER), "caption": _TEXT}
    types |= {"context": _TEXTS, "kind": _TEXT, "error": _TEXT, "terms": pa.list_(pa.struct(term))}
    types |= {"label": _TEXT, "title": _TEXT, "authors": _TEXTS, "doi": _TEXT, "licence": _TEXT}
    types |= {"concreteness": _NUMBER, "confirmed": _NUMBER}
    types |= {"categories": _TEXTS} if layout.categorised else {}
    kept = {kept_name(name): kind for name, kind in layout.kept.items()}
    # A column's type is known only once all its values are. Meanwhile the rows wait on disk.
    seen: dict[str, Any] = {"caption": _TEXT} | kept
    with tempfile.TemporaryFile() as waiting:
        count = 0
        for group in batched(results, KEPT_ROWS_A_GROUP if kept else ROWS_A_GROUP):
            rows = [tags.to_dict() for tags in group]
            seen = {name: _widened(kind, name, rows) for name, kind in seen.items()}
            pickle.dump(rows, waiting)
            count += 1

        def groups() -> Iterator[list[Row]]:
            waiting.seek(0)
            return (pickle.load(waiting) for _ in range(count))

        types |= {name: _settled(kind, name, groups) for name, kind in seen.items()}
        _write(groups(), types, stream.buffer)


def give_one_schema(paths: Sequence[str]) -> None:
    """Write those files anew in which a column's type is narrower than in others."""

    def types_of(path: str) -> dict[str, Any]:
        with storage.open_binary(path) as file:
            return {field.name: field.type for field in pq.read_schema(file)}

    def groups(some: Iterable[str]) -> Iterator[list[Row]]:
        for path in some:
            with storage.open_binary(path) as file:
                batches = pq.ParquetFile(file).iter_batches(KEPT_ROWS_A_GROUP)
                yield from (batch.to_pylist() for batch in batches)

    first, *others = schemas = list(map_in_order(types_of, paths, 16)) or [{}]
    types = dict(first)
    for name in (name for name in first if any(other[name] != first[name] for other in others)):
        kind = reduce(partial(_joined, name), (schema[name] for schema in schemas))
        whole = [p for p, s in zip(paths, schemas, strict=True) if pa.types.is_integer(s[name])]
        types[name] = _settled(kind, name, partial(groups, whole))
    for path, schema in zip(paths, schemas, strict=False):
        if schema != types:
            with storage.replacing(path) as draft, draft.open("wb") as target:
                _write(groups([path]), types, target)


def write_ratings(ratings: Iterable[Rating], stream: TextIO) -> None:
    types = {"word": _TEXT, "concreteness": _NUMBER, "source": _TEXT, "error": _TEXT}
    _write(batched(map(vars, ratings), ROWS_A_GROUP), types, stream.buffer)


def _widened(kind: Any, name: str, rows: list[Row]) -> Any:
    """The type that holds the earlier values and these."""
    values = [row.get(name) for row in rows]
    if name == "caption":
        return _TEXTS if any(isinstance(value, list | tuple) for value in values) else kind
    try:
        own = pa.array(values).type
    except _REFUSED:
        return kind if kind is not None and _fits(values, kind) else _TEXT
    if kind is None or kind == own:
        return own
    is_alike = pa.types.is_floating(own) == pa.types.is_floating(kind)
    return kind if is_alike and _fits(values, kind) else _joined(name, kind, own)


def _joined(name: str, *kinds: Any) -> Any:
    """Text holds any value, as JSON."""
    if name == "caption":
        return _TEXTS if _TEXTS in kinds else _TEXT
    try:
        schemas = [pa.schema({name: kind}) for kind in kinds]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except _REFUSED:
        return _TEXT


def _fits(values: list[Any], kind: Any) -> bool:
    """Arrow would drop a struct's further fields in silence, so the way back is checked."""
    try:
        return plain(pa.array(values, kind).to_pylist()) == plain(values)
    except _REFUSED:
        return False


def _settled(kind: Any, name: str, groups: Callable[[], Iterator[list[Row]]]) -> Any:
    """Parquet has no empty struct, and a float cannot hold the largest whole numbers."""
    if kind is None:
        return pa.null()
    columns = ([row.get(name) for row in rows] for rows in groups())
    is_lossy = pa.types.is_floating(kind) and not all(_fits(values, kind) for values in columns)
    return _TEXT if is_lossy or "struct<>" in str(kind) else kind


def _write(groups: Iterator[list[Row]], types: Mapping[str, Any], file: BinaryIO) -> None:
    with pq.ParquetWriter(file, pa.schema(types), compression="zstd") as writer:
        for rows in groups:
            columns = [_array([row.get(n) for row in rows], kind) for n, kind in types.items()]
            writer.write_table(pa.table(columns, schema=writer.schema))


def _array(values: list[Any], kind: Any) -> Any:
    if kind == _TEXT:
        values = [value if value is None else in_one_cell(value) for value in values]
    elif kind == _TEXTS:
        values = [[value] if isinstance(value, str) else value for value in values]
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:  # a file's name need not be text
        return pa.array(_encodable(values), kind)


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _encodable(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_encodable, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
