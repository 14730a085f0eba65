"""CSV: one row a record. The columns about terms hold lists that run in step."""

import csv
import json
import re
from collections.abc import Iterable
from typing import TextIO

from sightword.progress import printable
from sightword.records import Tags, kept_name
from sightword.writers.jsonl import in_one_cell
from sightword.writers.layout import Layout

BETWEEN = "; "
_IS_NEGATIVE = re.compile(r"-[\d.]+(?:e[+-]?\d+)?").fullmatch


def write_csv(results: Iterable[Tags], stream: TextIO, layout: Layout) -> None:
    writer = csv.writer(stream)
    shown = printable if stream.isatty() else str
    columns = tuple(_cells(Tags(), layout.explained))
    # These hold results here, and not in the other formats.
    taken = set(columns) - {"label", "title", "authors", "doi", "licence"}
    kept = {f"input_{name}" if name in taken else kept_name(name): name for name in layout.kept}
    columns = tuple(dict.fromkeys((*columns, *kept)))
    writer.writerow(map(as_text, columns))
    for tags in results:
        cells = _cells(tags, layout.explained)
        texts = {column: as_text(cell or "") for column, cell in cells.items()}
        texts |= {column: _kept(tags.kept.get(name)) for column, name in kept.items()}
        writer.writerow(shown(texts[column]) for column in columns)


def _cells(tags: Tags, explained: bool) -> dict[str, str | None]:
    terms = tags.terms
    captions = [tags.caption] if isinstance(tags.caption, str) else tags.caption or []
    return {
        "id": tags.id,
        "image": tags.image,
        "kind": tags.kind,
        "terms": BETWEEN.join(term.term for term in terms),
        "visible": BETWEEN.join(_number(term.visible) for term in terms),
        "concepts": BETWEEN.join(term.concept or "" for term in terms),
        "specific": _in_step([term.specific for term in terms]),
        "caption": " | ".join(captions),
        "error": tags.error,
        "keyword": _in_step([_number(term.keyword) for term in terms]),
        "evidence": BETWEEN.join("+".join(term.evidence) for term in terms),
        "label": tags.label,
        "title": tags.title,
        "authors": BETWEEN.join(tags.authors or ()),
        "doi": tags.doi,
        "licence": tags.licence,
        "concreteness": _number(tags.concreteness),
        "confirmed": _number(tags.confirmed),
        "wikidata": _in_step([term.wikidata for term in terms]),
        "titles": _in_step([term.title for term in terms]),
        "categories": BETWEEN.join(tags.categories or ()),
    } | (
        {"explanation": json.dumps([t.to_dict().get("explanation") for t in terms])}
        if explained
        else {}
    )


def _kept(value: object) -> str:
    return "" if value is None else as_text(in_one_cell(value))


def _in_step(values: list[str | None]) -> str:
    return BETWEEN.join(value or "" for value in values) if any(values) else ""


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    is_formula = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + cell if is_formula and not _IS_NEGATIVE(cell) else cell
