"""JSON Lines: one record a line."""

from collections.abc import Iterator

from sightword.errors import InputError
from sightword.readers.reading import Reading
from sightword.readers.rows import bad_row, check_utf8, numbered_lines, parse_json, to_picture
from sightword.records import Picture


def read_jsonl(path: str, reading: Reading) -> Iterator[Picture]:
    for number, line in numbered_lines(path):
        if line := line.strip().removeprefix("\ufeff"):  # files joined with cat keep their marks
            try:
                check_utf8(line)
                yield to_picture(parse_json(line), path, f"line {number}", reading.columns)
            except InputError as error:
                yield bad_row(path, f"line {number}", error)
