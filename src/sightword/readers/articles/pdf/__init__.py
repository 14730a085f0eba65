"""Articles in PDF, which says only where each letter and picture is on the page."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import lru_cache

from sightword.errors import InputError
from sightword.readers.articles.article import Article, Figure, free_id
from sightword.readers.articles.mentions import Link, Paragraph, add_context
from sightword.readers.articles.pdf.blocks import Page, body_size
from sightword.readers.articles.pdf.captions import Caption, credit_lines, find_captions
from sightword.readers.articles.pdf.document import Document
from sightword.readers.articles.pdf.front import Front
from sightword.readers.articles.pdf.prose import Joiner, paragraphs
from sightword.readers.articles.pdf.regions import find_regions
from sightword.readers.reading import Reading
from sightword.records import Picture

# A scan may have this much text on each page, such as a library's stamp.
_STAMP = 150


def read_pdf(path: str, reading: Reading, known: Collection[str]) -> Iterator[Picture]:
    """`known` are the DOIs of articles that were read in a better form."""
    with closing(Document(path)) as document:
        pages = document.pages()
        body = body_size(pages)
        captions = find_captions(pages, body)
        if not captions:
            _check_text(document, pages)
        article = _article(document, pages, captions, body)
        if article.doi and article.doi.lower() in known:
            return
        reading.saw(article)
        regions = (
            find_regions(captions, pages, body, lru_cache(2)(document.ink))
            if reading.images
            else []
        )
        by_id = {
            f.id: region for f, region in zip(article.figures, regions, strict=False) if region
        }
        yield from article.pictures(
            path, lambda i: document.picture(by_id[i]) if i in by_id else None
        )


def _check_text(document: Document, pages: Sequence[Page]) -> None:
    most = max((sum(len(block.text) for block in page.blocks) for page in pages), default=0)
    if pages and most < _STAMP and document.has_bitmap():
        raise InputError("the PDF is a scan without text; it needs OCR first")
    if not most:
        raise InputError("the PDF has no text")


def _article(
    document: Document, pages: Sequence[Page], captions: Sequence[Caption], body: float
) -> Article:
    blocks = [block for page in pages for block in page.blocks]
    join, taken = Joiner(blocks), set[str]()
    in_captions = {block for caption in captions for block in (*caption.blocks, *caption.anchors)}
    prose = list(map(join, paragraphs(blocks, in_captions, body)))
    figures = [
        Figure(
            free_id(_id(c.label), taken), c.label, join(c.lines) or None, [], credit=credit or None
        )
        for c, credit in zip(captions, credit_lines(captions, pages, body), strict=True)
    ]
    add_context(figures, _linked(prose, figures))
    notes = [
        join(b.texts) for b in blocks if (b.is_drawn or not b.is_prose) and b not in in_captions
    ]
    front = Front(pages, document.metadata(), join)
    return Article(
        figures,
        front.title(),
        front.authors(),
        front.doi(),
        front.licence([*prose, *notes]),
        [],
        lambda: prose,
    )


def _id(label: str) -> str:
    return "-".join(
        re.findall(r"[\w.]+", re.sub(r"f ?i ?g(?: ?u ?r ?[ea])?s?\.?", "figure ", label.lower()))
    )


def _linked(prose: Sequence[str], figures: Sequence[Figure]) -> Iterator[Paragraph]:
    """Plain numbers are known in any format. "Scheme 1" and "Figure A2" need links."""
    odd = [figure.id for figure in figures if not re.fullmatch(r"figure-\d+", figure.id)]
    names = (
        re.escape(name).replace("figure", r"fig(?:ure|\.)?").replace(r"\-", r"\W{1,3}")
        for name in odd
    )
    patterns = [re.compile(rf"\b{name}(?![.-]?\d|[a-z]{{2}})", re.IGNORECASE) for name in names]
    for text in prose:
        found = (
            (at, name) for name, p in zip(odd, patterns, strict=True) for at in p.finditer(text)
        )
        yield Paragraph(text, [Link(*at.span(), [name]) for at, name in found])
