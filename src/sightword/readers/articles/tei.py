"""TEI, as GROBID makes it from a PDF."""

import re
from collections.abc import Iterator

from sightword.licences import notice_in
from sightword.markup import Element, parse_xml, without_namespace
from sightword.readers.articles.article import Article, Figure, free_id
from sightword.readers.articles.mentions import Link, Paragraph, add_context

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_LABEL = re.compile(r"\W*((?:fig(?:ure|ura)?\.?|scheme) ?[A-Z]?\d+)(?:\s*[.:|])*\s*", re.IGNORECASE)


def parse_tei(content: bytes) -> list[Article]:
    root, taken = without_namespace(parse_xml(content)), set[str]()
    return [_article(article, taken) for article in root.iter("TEI")]


def _article(root: Element, taken: set[str]) -> Article:
    elements = [element for element in root.iter("figure") if element.get("type") != "table"]
    figures = [_figure(element, free_id(element.get(_ID), taken)) for element in elements]
    ids = {f"#{e.get(_ID)}": figure.id for e, figure in zip(elements, figures, strict=True)}
    blocks = [p for p in root.iterfind("text//p") if next(p.iterancestors("figure"), None) is None]
    prose = [_paragraph(block, ids) for block in blocks]
    add_context(figures, prose)
    about = "teiHeader/fileDesc"
    people = root.iterfind(f"{about}/sourceDesc/biblStruct/analytic/author/persName")
    dois = (i for i in root.iterfind(f"{about}//idno") if i.get("type", "").upper() == "DOI")
    return Article(
        figures,
        title=_text(root.find(f"{about}/titleStmt/title")) or None,
        authors=list(filter(None, map(_name, people))),
        doi=_text(next(dois, None)) or None,
        licence=_licence(root),
        links=[link for figure in figures for link in figure.links],
        paragraphs=lambda: (paragraph.text for paragraph in prose),
    )


def _figure(element: Element, figure_id: str) -> Figure:
    """GROBID cuts between heading and description at any place, and may repeat the label."""
    head, description = _text(element.find("head")), _text(element.find("figDesc"))
    number, label = _text(element.find("label")), None
    parts = []
    for text in (head, description):
        while found := _LABEL.match(text):
            label, text = label or found[1], text[found.end() :]
        parts.append(text)
    if parts[1].startswith(parts[0]):
        parts[0] = ""
    caption = ("" if parts[1].startswith("-") else " ").join(parts).strip()
    links = [url for graphic in element.iter("graphic") if (url := graphic.get("url"))]
    return Figure(
        figure_id,
        label or (f"Figure {number}" if number.isdigit() else None),
        caption or None,
        links,
        has_more_images=len(links) > 1,
    )


def _paragraph(block: Element, ids: dict[str, str]) -> Paragraph:
    text, links = "", []
    for piece, target in _pieces(block):
        if figures := [ids[name] for name in target.split() if name in ids]:
            links.append(Link(len(text), len(text) + len(piece), figures))
        text += piece
    return Paragraph(text, links)


def _pieces(element: Element) -> Iterator[tuple[str, str]]:
    """Its running text, each piece with the figures that it points at."""
    yield element.text or "", element.get("target", "") if element.get("type") == "figure" else ""
    for child in element:
        if child.tag not in ("figure", "note"):
            yield from _pieces(child)
        yield " " * (child.tag in ("s", "p", "lb")) + (child.tail or ""), ""


def _text(element: Element | None) -> str:
    pieces = () if element is None else _pieces(element)
    return " ".join("".join(piece for piece, _ in pieces).split())


def _name(person: Element) -> str:
    parts = [_text(part) for part in person.iter("forename", "surname")]
    return " ".join(filter(None, parts)) or _text(person)


def _licence(root: Element) -> str | None:
    for licence in root.iterfind("teiHeader//availability/licence"):
        if stated := licence.get("target") or _text(licence):
            return stated
    places = (
        *root.iterfind("teiHeader//availability"),
        *root.iter("note"),
        *root.iterfind("text/back//p"),
    )
    return notice_in(list(map(_text, places)))
