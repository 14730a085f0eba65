"""The concreteness of words, in each format."""

import csv
from collections.abc import Callable, Iterable
from typing import TextIO

from sightword.options import Format
from sightword.progress import printable
from sightword.records import Rating
from sightword.writers.csv import as_text
from sightword.writers.jsonl import json_line


def _write_table(ratings: Iterable[Rating], stream: TextIO) -> None:
    stream.write("CONCRETENESS  SOURCE     WORD\n")
    for rating in ratings:
        value = "" if rating.concreteness is None else f"{rating.concreteness:.2f}"
        cause = f"  ({rating.error})" if rating.error else ""
        stream.write(f"{value:<14}{rating.source or 'error':<11}{printable(rating.word)}{cause}\n")


def _write_jsonl(ratings: Iterable[Rating], stream: TextIO) -> None:
    stream.writelines(json_line(rating.to_dict()) for rating in ratings)


def _write_csv(ratings: Iterable[Rating], stream: TextIO) -> None:
    shown = printable if stream.isatty() else str
    writer = csv.writer(stream)
    writer.writerow(("word", "concreteness", "source", "error"))
    writer.writerows((shown(as_text(r.word)), r.concreteness, r.source, r.error) for r in ratings)


def _write_parquet(ratings: Iterable[Rating], stream: TextIO) -> None:
    from sightword.writers.parquet import write_ratings

    write_ratings(ratings, stream)


WRITERS: dict[Format, Callable[[Iterable[Rating], TextIO], None]] = {
    "table": _write_table,
    "jsonl": _write_jsonl,
    "csv": _write_csv,
    "parquet": _write_parquet,
}
