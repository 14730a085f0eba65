"""JATS, the XML of PubMed Central and of most open-access publishers."""

import re
from collections.abc import Iterator
from itertools import accumulate

from sightword.markup import Element, parse_xml, without_namespace
from sightword.readers.articles.article import Article, Figure, free_id
from sightword.readers.articles.mentions import LEADING_LABEL, Link, Paragraph, add_context

_HREF = "{http://www.w3.org/1999/xlink}href"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
# What stands inside a paragraph without being part of its sentences.
_FLOATS = {"fig", "fig-group", "table-wrap", "table-wrap-group", "supplementary-material", "media"}
_BLOCKS = {"p", "title", "list", "def-list", "disp-quote", "boxed-text", "fn", "sec", "license-p"}
_SILENT = {"object-id", "alt-text", "graphic", "inline-graphic", "annotation", "disp-formula"}
_INLINE = {"bold", "italic", "sup", "sub", "sc", "underline", "xref", "named-content"}
_LICENCE_URL = re.compile(r"https?://creativecommons\.org/[\w./-]*[\w/]")


def parse_jats(content: bytes) -> list[Article]:
    """PubMed Central's API wraps any number of articles in one file."""
    root = without_namespace(parse_xml(content))  # JATS has none, but some exports give it one
    taken: set[str] = set()
    return [_article(article, taken) for article in root.iter("article")]


def _article(root: Element, taken: set[str]) -> Article:
    figures: list[Figure] = []
    members: dict[str, list[str]] = {}  # what each id of the file stands for
    for element in root.iter("fig"):
        figures.append(_figure(element, free_id(element.get("id"), taken)))
        for holder in (element, *element.iterancestors("fig-group")):
            members.setdefault(holder.get("id", ""), []).append(figures[-1].id)
    if figures:
        add_context(figures, (_paragraph(block, members) for block in _mentioning(root)))
    about = root.find("front/article-meta")
    about = root if about is None else about
    graphics = root.iter("graphic", "inline-graphic", "media", "self-uri")
    return Article(
        figures,
        title=_text(about.find("title-group/article-title")),
        authors=_authors(about),
        doi=_text(about.find("article-id[@pub-id-type='doi']")),
        licence=_licence(about),
        links=[link for graphic in graphics if (link := graphic.get(_HREF))],
        paragraphs=lambda: filter(None, map(_text, root.iter("p"))),
        is_from_publisher=True,
    )


def _figure(element: Element, figure_id: str) -> Figure:
    holders = [element, *element.iterancestors("fig-group")]
    label = next(filter(None, (_text(holder.find("label")) for holder in holders)), None)
    parts = (part for holder in holders[::-1] for part in _in_english(holder.findall("caption")))
    caption = " ".join(_as_sentences([text for part in parts for text in _blocks(part)]))
    if repeated := LEADING_LABEL.match(caption):
        label, caption = label or repeated[1], caption[repeated.end() :]
    graphics = [*element.iterfind("graphic"), *element.iterfind("alternatives/graphic")]
    # Journals in other languages put the English caption here.
    credits = [text for holder in holders for text in map(_text, holder.iterfind("attrib")) if text]
    return Figure(
        figure_id,
        label and label.rstrip(".: "),
        caption or None,
        [link for graphic in graphics if (link := graphic.get(_HREF))],
        licence=next(filter(None, map(_licence, [*graphics, *holders])), None),
        context=[text for text in credits if LEADING_LABEL.match(text)],
        credit=" ".join(t for t in credits if not LEADING_LABEL.match(t)) or None,
        has_more_images=len(element.findall("graphic")) > 1,
    )


def _in_english(versions: list[Element]) -> list[Element]:
    """Or else all of them."""
    return [v for v in versions if v.get(_LANGUAGE, "").lower().startswith("en")] or versions


def _blocks(caption: Element) -> list[str]:
    """Its title and paragraphs, less those of any source-data file that it holds."""
    blocks = (caption, *caption.iter("title", "p"))
    return [text for b in blocks if _float_of(b) is _float_of(caption) and (text := _text(b))]


def _as_sentences(texts: list[str]) -> list[str]:
    """A title has no full stop, and would run into the text after it."""
    return [t + "." if t[-1] not in ".!?:;," else t for t in texts[:-1]] + texts[-1:]


def _float_of(element: Element) -> Element | None:
    return next(element.iterancestors(*_FLOATS), None)


def _mentioning(root: Element) -> Iterator[Element]:
    """The paragraphs and headings, outside floats, that may refer to a figure."""
    linking = {
        next(block for block in link.iterancestors() if block.tag not in _INLINE): None
        for link in root.iter("xref")
        if link.get("ref-type") != "bibr"
    }
    for block in root.iter("p", "title", "{*}nomenclature"):
        if (block in linking or "fig" in "".join(block.itertext()).lower()) and _float_of(
            block
        ) is None:
            yield block


def _paragraph(block: Element, members: dict[str, list[str]]) -> Paragraph:
    pieces: list[str] = []
    spans: list[tuple[int, int, str]] = []
    _gather(block, pieces, spans)
    offsets = [0, *accumulate(map(len, pieces))]
    links = [
        Link(offsets[start], offsets[end], [f for i in ids.split() for f in members.get(i, ())])
        for start, end, ids in spans
    ]
    return Paragraph("".join(pieces), links)


def _text(element: Element | None) -> str | None:
    pieces: list[str] = []
    if element is not None:
        _gather(element, pieces, [])
    return " ".join("".join(pieces).split()) or None


def _gather(element: Element, pieces: list[str], links: list[tuple[int, int, str]]) -> None:
    """Add the element's running text, and for each link the pieces that it spans and its ids."""
    pieces.append(element.text or "")
    for child in element:
        tag, start = child.tag.rpartition("}")[2], len(pieces)
        if tag in _FLOATS or tag in _BLOCKS or tag in _SILENT or tag == "break":
            pieces.append(" ")
        elif tag == "tex-math":
            is_repeat = element.find("{*}math") is not None
            pieces.append("" if is_repeat else _without_preamble(child.text or ""))
        elif not _is_raised_citation(child):
            _gather(child, pieces, links)
            if tag == "xref" and child.get("ref-type") != "bibr":
                links.append((start, len(pieces), child.get("rid", "")))
        pieces.append(child.tail or "")


def _is_raised_citation(element: Element) -> bool:
    """Left in, it would make "cells" into "cells12"."""
    if element.tag == "sup":
        return element.find("xref[@ref-type='bibr']") is not None
    return element.get("ref-type") == "bibr" and element.find("sup") is not None


def _without_preamble(tex: str) -> str:
    return tex.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0].strip("$ \n")


def _authors(about: Element) -> list[str]:
    """Two may share a name, but a later group only lists them again."""
    names: list[str] = []
    for group in about:
        names += [n for n in map(_author, group.iterfind("contrib")) if n and n not in names]
    return names


def _author(contributor: Element) -> str | None:
    if contributor.get("contrib-type", "author") != "author":
        return None
    for group in contributor.iterfind("collab"):
        return " ".join((group.text or "").split()) or _text(group)
    name = (_text(contributor.find(f".//{part}")) for part in ("given-names", "surname"))
    return " ".join(filter(None, name)) or _text(contributor.find(".//string-name"))


def _licence(holder: Element) -> str | None:
    """Its address if there is one, or else what the notice says."""
    licences = [*holder.iterfind("permissions/license"), *holder.iterfind("license")]
    for licence in licences:
        if address := licence.get(_HREF) or licence.findtext("{*}license_ref"):
            return address.strip()
        for part in licence.iter():
            if found := _LICENCE_URL.search(f"{part.get(_HREF)} {part.text} {part.tail}"):
                return found[0]
    notices = [*holder.iterfind("permissions/*"), *holder.iterfind("copyright-statement")]
    stated = [n for n in notices if n.tag in ("copyright-statement", "license")] or notices
    return " ".join(" ".join("".join(n.itertext()).split()) for n in stated).strip() or None
