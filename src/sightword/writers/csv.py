"""CSV: one row a record. The columns about terms hold lists that run in step."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from sightword.progress import printable
from sightword.records import Tags

COLUMNS: tuple[str, ...] = (
    "id",
    "image",
    "kind",
    "terms",
    "visible",
    "concepts",
    "specific",
    "caption",
    "error",
)
COLUMNS += ("keyword", "evidence", "label", "title", "authors", "doi", "licence")
COLUMNS += ("concreteness", "confirmed", "wikidata", "titles", "categories")
BETWEEN = "; "


def write_csv(results: Iterable[Tags], stream: TextIO, explained: bool) -> None:
    writer = csv.writer(stream)
    shown = printable if stream.isatty() else str
    writer.writerow(COLUMNS + ("explanation",) * explained)
    for tags in results:
        captions = [tags.caption] if isinstance(tags.caption, str) else tags.caption or []
        cells = (
            tags.id,
            tags.image,
            tags.kind,
            BETWEEN.join(term.term for term in tags.terms),
            BETWEEN.join(_number(term.visible) for term in tags.terms),
            BETWEEN.join(term.concept or "" for term in tags.terms),
            _in_step([term.specific for term in tags.terms]),
            " | ".join(captions),
            tags.error,
            _in_step([_number(term.keyword) for term in tags.terms]),
            BETWEEN.join("+".join(term.evidence) for term in tags.terms),
            tags.label,
            tags.title,
            BETWEEN.join(tags.authors or ()),
            tags.doi,
            tags.licence,
            _number(tags.concreteness),
            _number(tags.confirmed),
            _in_step([term.wikidata for term in tags.terms]),
            _in_step([term.title for term in tags.terms]),
            BETWEEN.join(tags.categories or ()),
            *(
                [json.dumps([term.to_dict()["explanation"] for term in tags.terms])]
                if explained
                else []
            ),
        )
        writer.writerow(shown(as_text(cell or "")) for cell in cells)


def _in_step(values: list[str | None]) -> str:
    return BETWEEN.join(value or "" for value in values) if any(values) else ""


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    is_formula = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + cell if is_formula else cell
