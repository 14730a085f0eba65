"""JSON Lines: one record a line."""

import base64
import json
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TextIO

from sightword.records import Tags
from sightword.writers.layout import Layout

# JSON allows these raw, but terminals obey some, and some programs end a line at others.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_encoded = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def write_jsonl(results: Iterable[Tags], stream: TextIO, layout: Layout) -> None:
    for tags in results:
        if layout.kept:
            tags = replace(tags, kept={name: plain(tags.kept.get(name)) for name in layout.kept})
        stream.write(json_line(tags.to_dict()))


def plain(value: Any) -> Any:
    """Any value of a table, as JSON can hold it. Bytes become Base64."""
    if isinstance(value, dict):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def in_one_cell(value: object) -> str:
    value = plain(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def json_line(record: object) -> str:
    line = _encoded(record)
    if line.isascii() and "\x7f" not in line:
        return line + "\n"
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"
