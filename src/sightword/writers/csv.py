"""CSV: one row a record. The columns about terms hold lists that run in step."""

import csv
from collections.abc import Iterable
from typing import TextIO

from sightword.progress import printable
from sightword.records import Tags

COLUMNS = ("id", "image", "kind", "terms", "visible", "concepts", "specific", "caption", "error")
BETWEEN = "; "


def write_csv(results: Iterable[Tags], stream: TextIO) -> None:
    writer = csv.writer(stream)
    shown = printable if stream.isatty() else str
    writer.writerow(COLUMNS)
    for tags in results:
        captions = [tags.caption] if isinstance(tags.caption, str) else tags.caption or []
        specifics = [term.specific or "" for term in tags.terms]
        cells = (
            tags.id,
            tags.image,
            tags.kind,
            BETWEEN.join(term.term for term in tags.terms),
            BETWEEN.join(f"{term.visible:.3f}" for term in tags.terms),
            BETWEEN.join(term.concept or "" for term in tags.terms),
            BETWEEN.join(specifics) if any(specifics) else "",
            " | ".join(captions),
            tags.error,
        )
        writer.writerow(shown(_as_text(cell or "")) for cell in cells)
        stream.flush()


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    is_formula = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + cell if is_formula else cell
