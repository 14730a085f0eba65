"""Writes `Tags` as they come. Each format has a module of its own."""

from collections.abc import Callable, Iterable
from typing import TextIO

from sightword.options import Format
from sightword.records import Tags
from sightword.writers.csv import write_csv
from sightword.writers.jsonl import write_jsonl
from sightword.writers.table import write_table

# Each also takes whether the terms come with explanations.
WRITERS: dict[Format, Callable[[Iterable[Tags], TextIO, bool], None]] = {
    "table": write_table,
    "jsonl": write_jsonl,
    "csv": write_csv,
}
