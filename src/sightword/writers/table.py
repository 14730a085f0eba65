"""A table for people to read."""

import shutil
from collections.abc import Iterable
from typing import TextIO

from rich.cells import cell_len

from sightword.progress import printable
from sightword.records import Tags, Term
from sightword.writers.jsonl import in_one_cell
from sightword.writers.layout import Layout

# Rows are written as they come, so the widths cannot depend on later ones.
PICTURE_WIDTH, KIND_WIDTH = 26, 12
INDENT = " " * (PICTURE_WIDTH + KIND_WIDTH)


def write_table(results: Iterable[Tags], stream: TextIO, layout: Layout) -> None:
    room = shutil.get_terminal_size().columns - len(INDENT) if stream.isatty() else 10**6
    for number, tags in enumerate(results):
        if not number:
            stream.write("PICTURE".ljust(PICTURE_WIDTH) + "KIND".ljust(KIND_WIDTH) + "TERMS\n")
        name = printable(tags.id or "")
        gap = PICTURE_WIDTH - cell_len(name)
        stream.write(name + (" " * gap if gap > 1 else "\n" + " " * PICTURE_WIDTH))
        if tags.error:
            cause = printable(tags.error.removeprefix(f"{tags.id}: "))
            stream.write("error".ljust(KIND_WIDTH) + cause + "\n")
        else:
            terms = _explained(tags.terms) if layout.explained else _wrapped(tags.terms, room)
            stream.write((tags.kind or "").ljust(KIND_WIDTH) + (terms or "(no terms)") + "\n")
        for column, value in tags.kept.items():
            stream.write(f"{INDENT}{printable(f'{column}: {in_one_cell(value)}')}\n")
        if tags.categories:
            stream.write(f"{INDENT}Categories: {printable('; '.join(tags.categories))}\n")


def _wrapped(terms: list[Term], room: int) -> str:
    lines: list[str] = []
    for entry in map(_entry, terms):
        if lines and cell_len(f"{lines[-1]}, {entry},") <= room:
            lines[-1] += f", {entry}"
        else:
            lines.append(entry)
    return f",\n{INDENT}".join(lines)


def _entry(term: Term) -> str:
    specific = f" ({term.specific})" if term.specific else ""
    keyword = "" if term.keyword is None else f"/{term.keyword:.2f}"
    return f"{printable(term.term)}{specific} {term.visible:.2f}{keyword}"


def _explained(terms: list[Term]) -> str:
    """Starts on a line of its own, to leave room."""
    lines = []
    for term in terms:
        lines.append(f"  {_entry(term)}  {term.concept or ''}".rstrip())
        for part, scores in vars(term.explanation).items():
            listed = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
            lines += [f"    {part:<14}{printable(listed)}"] if scores else []
    return "".join(f"\n{line}" for line in lines)
