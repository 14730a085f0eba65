"""CSV and TSV, as spreadsheets and scripts write them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any

from sightword.errors import InputError
from sightword.readers import rows
from sightword.readers.reading import Reading
from sightword.records import Picture

SEPARATORS = ",\t;|"
# A title or notes may stand above the header.
HEADER_WITHIN = 50

_USUAL = "an 'image' or 'caption' column (`tag` also takes --image-column and --caption-column)"

Lines = Iterator[tuple[int, str]]


def read_delimited(path: str, reading: Reading) -> Iterator[Picture]:
    columns = reading.columns
    named = [columns.renamed[field] for field in ("image", "caption") if field in columns.renamed]

    def is_header(names: Collection[str]) -> bool:
        """A table of names for `fit` needs no pictures."""
        usual = "image" in names or "caption" in names or {"label", "names"} <= set(names)
        return set(named) <= set(names) if named else usual

    wanted = " and ".join(f"a column {name!r}" for name in named)
    for number, row in read_rows(path, is_header, wanted or _USUAL):
        if isinstance(row, InputError):
            yield rows.bad_row(path, f"line {number}", row)
        else:
            yield rows.to_picture(row, path, f"line {number}", columns)


def read_rows(
    path: str, is_header: Callable[[list[str]], bool], wanted: str
) -> Iterator[tuple[int, dict[str, Any] | InputError]]:
    """Each row by its lower-case column names, or what is wrong with it; with its line number."""
    lines = rows.numbered_lines(path)
    columns, separator = _header(lines, is_header, wanted)
    for number, cells in _records(lines, separator):
        try:
            if isinstance(cells, csv.Error):
                raise InputError(
                    f"a quotation mark is out of place or a cell is too long ({cells})"
                )
            if any(cell.strip() for cell in cells):
                yield number, _row(columns, cells, separator)
        except InputError as error:
            yield number, error


def _header(
    lines: Lines, is_header: Callable[[list[str]], bool], wanted: str
) -> tuple[list[str], str]:
    """The first line that is a header, and the separator under which it is."""
    first = ""
    for _, line in islice(lines, HEADER_WITHIN):
        line = line[:100_000]
        first = first or line.strip()
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            columns = [cell.strip().lower() for cell in cells]
            if is_header(columns):
                if repeated := [name for name in rows.FIELDS if columns.count(name) > 1]:
                    raise InputError(f"the header has two columns named {repeated[0]!r}")
                # A lone column of captions is full of commas, and has none in its header.
                return columns, separator if len(columns) > 1 or "image" in columns else "\t"
    if not first:
        raise InputError("the file is empty")
    raise InputError(f"no header with {wanted} was found; the file begins {first[:80]!r}")


def _records(lines: Lines, separator: str) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """A quote left open would swallow the rows after it, so those lines are read again."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, None)):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=True, strict=True
            ):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error as error:
            number, text = taken[0]
            # In most TSV files a quotation mark is just a character.
            yield number, text.rstrip("\r\n").split("\t") if separator == "\t" else error
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _row(columns: list[str], cells: list[str], separator: str) -> dict[str, Any]:
    if any(cell.strip() for cell in cells[len(columns) :]):
        raise InputError(
            f"the row has {len(cells)} cells and the header {len(columns)}; "
            f"a cell that contains {separator!r} needs quotation marks"
        )
    rows.check_utf8("".join(cells))
    return {
        column: _value(column, cell.strip()) for column, cell in zip(columns, cells, strict=False)
    }


def _value(column: str, cell: str) -> Any:
    """A cell holds a list as JSON. A box may also be four plain numbers."""
    if column == "box" and cell:
        numbers = cell.strip("[]() ")
        spaced = re.split(r",?[;\s]+", numbers)
        return [n.replace(",", ".") for n in spaced] if len(spaced) == 4 else numbers.split(",")
    if (
        column in rows.FIELDS
        and column not in ("id", "image")
        and re.match(r'[\[{]\s*["\[\]]', cell)
    ):
        try:
            return rows.parse_json(cell)
        except InputError:
            pass  # a caption may begin with a bracket
    return cell
