"""Writes `Tags` as they come. Each format has a module of its own."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from sightword.options import Format
from sightword.records import Tags
from sightword.writers.layout import Layout

EXTENSIONS: dict[Format, str] = {
    "table": ".txt",
    "jsonl": ".jsonl",
    "csv": ".csv",
    "parquet": ".parquet",
}


def write(results: Iterable[Tags], stream: TextIO, form: Format, layout: Layout) -> None:
    if form == "parquet":
        from sightword.writers.parquet import write_parquet as writer
    elif form == "csv":
        from sightword.writers.csv import write_csv as writer
    elif form == "table":
        from sightword.writers.table import write_table as writer
    else:
        from sightword.writers.jsonl import write_jsonl as writer
    writer(results, stream, layout)


def open_output(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")
