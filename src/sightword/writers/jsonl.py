"""JSON Lines: one record a line."""

import json
import re
from collections.abc import Iterable
from typing import TextIO

from sightword.records import Tags

# JSON allows these raw, but terminals obey some, and some programs end a line at others.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def write_jsonl(results: Iterable[Tags], stream: TextIO, explained: bool) -> None:
    for tags in results:
        stream.write(json_line(tags.to_dict()))


def json_line(record: object) -> str:
    line = json.dumps(record, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"
