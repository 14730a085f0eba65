"""The public data that the shipped model's text side may learn from. The card credits each part."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from sightword.readers import read
from sightword.readers.rows import open_text
from sightword.records import Picture
from sightword.training import tables


class TextSources:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _read(self, name: str) -> list[Picture]:
        return list(read(self.folder / name))

    @cached_property
    def _articles(self) -> tuple[list[Picture], list[str]]:
        paragraphs: list[str] = []
        return list(read(self.folder / "articles/jats.tar.xz", prose=paragraphs.append)), paragraphs

    @cached_property
    def _textbooks(self) -> list[Picture]:
        return self._read("figures/textbooks-described.jsonl.gz")

    @cached_property
    def seen(self) -> list[Picture]:
        """Textbook photographs, model-labelled from picture and text."""
        return self._read("figures/textbooks-labelled.jsonl")

    @cached_property
    def labelled(self) -> list[Picture]:
        """Those, and the figures of our own tables, model-labelled from text alone."""
        listed = {
            figure: {"visible": _with_heads(_terms(visible)), "keywords": _terms(keywords)}
            for table in ("textbook-terms", "article-terms")
            for figure, visible, keywords in tables.rows(table, "|")
        }
        figures = {str(figure.id): figure for figure in self._textbooks}
        figures |= {f"{f.doi}#{str(f.id).rpartition('#')[2]}": f for f in self._articles[0]}
        return self.seen + [replace(figures[name], labels=own) for name, own in listed.items()]

    @cached_property
    def described(self) -> list[Picture]:
        """Figures with people's alt text."""
        return self._textbooks + self._read("figures/wikipedia-described.jsonl.gz")

    @cached_property
    def figures(self) -> list[Picture]:
        return self._articles[0] + self.described

    def documents(self) -> Iterator[str]:
        """Running text, to learn from it which words are in use."""
        paragraphs = self._articles[1]
        # About an article's worth each, so that one author's coinage does not count as common.
        yield from (" ".join(paragraphs[at : at + 60]) for at in range(0, len(paragraphs), 60))
        for figure in self.described + self._read("captions/conceptual.jsonl.gz"):
            yield " ".join([*figure.captions, *figure.context])

    def sensory(self) -> dict[str, list[float]]:
        with open_text(str(self.folder / "words/lancaster.csv.gz")) as file:
            return {
                row[0].lower(): list(map(float, row[1:7])) for row in list(csv.reader(file))[1:]
            }


def group_of(figure: Picture) -> str:
    """What must not be on both sides of a test: a book, an article, or else the figure alone."""
    if "textbooks" in str(figure.origin):
        return str(figure.id).partition("-")[0]
    return figure.doi or str(figure.id)


def _with_heads(terms: list[str]) -> list[str]:
    """The tables leave it unsaid that with a hammerhead shark, a shark is visible."""
    return list(dict.fromkeys([*terms, *(term.split()[-1] for term in terms)]))


def _terms(cell: str) -> list[str]:
    return [] if cell == "-" else cell.split(", ")
