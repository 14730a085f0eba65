"""Edits the keywords of an XMP document, and leaves all else in it as it is."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from sightword.errors import InputError
from sightword.keywords.fields import FIELDS, FLAT, Field, Keywords
from sightword.markup import Element, parse_document

MAX_BYTES = 50_000_000

_RDF_NAMESPACE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RDF = f"{{{_RDF_NAMESPACE}}}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_EMPTY = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{_RDF_NAMESPACE}">\n'
    '  <rdf:Description rdf:about=""/>\n </rdf:RDF>\n</x:xmpmeta>\n'
).encode()
# What a program changes just by saving the file.
_STAMPS = ("}MetadataDate", "}InstanceID", "}about", "}parseType")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Xmp:
    """With no content, an empty document."""

    def __init__(self, content: bytes | None = None) -> None:
        content = _EMPTY if content is None else content
        if len(content) > MAX_BYTES:
            raise InputError(f"the XMP is over the limit of {MAX_BYTES // 10**6} MB")
        self._is_declared = content.lstrip(b"\xef\xbb\xbf").startswith(b"<?xml ")
        is_padded = content.endswith(b"\0") and b"\0" not in content[:4]
        self._root = parse_document(content.rstrip(b"\0") if is_padded else content)
        rdf = next(self._root.iter(f"{_RDF}RDF"), None)
        if rdf is None or self._root.getroottree().docinfo.doctype:
            raise InputError("it is XML, but not XMP")
        self._rdf = rdf

    def __bytes__(self) -> bytes:
        around = [*self._root.itersiblings(preceding=True)][::-1], self._root.itersiblings()
        parts = [
            etree.tostring(part, encoding="utf-8") for part in (*around[0], self._root, *around[1])
        ]
        declaration = [b'<?xml version="1.0" encoding="UTF-8"?>'] * self._is_declared
        return b"\n".join(declaration + parts) + b"\n"

    @property
    def keywords(self) -> Keywords:
        found: Keywords = {}
        for name, field in FIELDS.items():
            for description in self._descriptions:
                if (short := description.get(_tag(field))) is not None:
                    found.setdefault(name, []).extend(filter(None, [short.strip()]))
            for holder in self._holders(field):
                found.setdefault(name, []).extend(filter(None, map(_text, _items(holder))))
        return found

    @keywords.setter
    def keywords(self, wanted: Keywords) -> None:
        present = self.keywords
        for name, field in FIELDS.items():
            if name not in wanted:
                for holder in self._holders(field):
                    _remove(holder)
            elif wanted[name] != present.get(name):
                self._change(field, Counter(present.get(name, ())), Counter(wanted[name]))

    def _change(self, field: Field, old: Counter[str], new: Counter[str]) -> None:
        container, extra = self._container(field), old - new
        for item in [item for holder in self._holders(field) for item in _items(holder)][::-1]:
            if extra[_text(item)] > 0:
                extra[_text(item)] -= 1
                _remove(item)
        for text in (new - old).elements():
            _append(container, f"{_RDF}li").text = _NOT_IN_XML.sub("", text)

    def _container(self, field: Field) -> Element:
        """The field's list. A field that is missing, or a plain text, is made into one."""
        holder = next(iter(self._holders(field)), None)
        if holder is None:
            holder = self._new_property(field.prefix, field.namespace, field.name)
        container = next(holder.iterchildren(f"{_RDF}Bag", f"{_RDF}Seq", f"{_RDF}Alt"), None)
        if container is None:
            plain = [_text(holder), *(d.attrib.pop(_tag(field), "") for d in self._descriptions)]
            holder.text = None
            container = _append(holder, _RDF + field.container)
            for text in filter(None, map(str.strip, plain)):
                _append(container, f"{_RDF}li").text = text
        return container

    def _new_property(self, prefix: str, namespace: str, name: str) -> Element:
        descriptions = self._descriptions or [_append(self._rdf, f"{_RDF}Description")]
        home = next((d for d in descriptions if namespace in d.nsmap.values()), descriptions[0])
        is_known = namespace in home.nsmap.values()
        return _append(home, f"{{{namespace}}}{name}", None if is_known else {prefix: namespace})

    def describe(self, caption: str) -> None:
        """Give it this caption, unless it has one."""
        flat = FIELDS[FLAT]
        tag = f"{{{flat.namespace}}}description"
        if all(d.find(tag) is None and d.get(tag) is None for d in self._descriptions):
            holder = self._new_property(flat.prefix, flat.namespace, "description")
            item = _append(_append(holder, f"{_RDF}Alt"), f"{_RDF}li")
            item.text = _NOT_IN_XML.sub("", caption)
            item.set(_LANGUAGE, "x-default")

    def digest(self) -> str:
        """Of what it says, however a program lays that out."""
        facts = sorted(
            fact for description in self._descriptions for fact in _facts(description, "")
        )
        return hashlib.blake2b(repr(facts).encode(), digest_size=12).hexdigest()

    @property
    def _descriptions(self) -> list[Element]:
        return list(self._rdf.iterchildren(f"{_RDF}Description"))

    def _holders(self, field: Field) -> list[Element]:
        return [holder for d in self._descriptions for holder in d.iterchildren(_tag(field))]


def _tag(field: Field) -> str:
    return f"{{{field.namespace}}}{field.name}"


def _items(holder: Element) -> list[Element]:
    return holder.findall(f"*/{_RDF}li") if len(holder) else [holder]


def _text(item: Element) -> str:
    return (item.text or item.findtext(f".//{_RDF}value") or "").strip()


def _append(parent: Element, tag: str, namespaces: dict[str, str] | None = None) -> Element:
    """A new last child, indented as its neighbours are."""
    closing = "\n" + " " * sum(1 for _ in parent.iterancestors())
    if len(parent):
        closing, parent[-1].tail = parent[-1].tail, parent.text
    else:
        parent.text = closing + " "
    child = etree.SubElement(parent, tag, nsmap=namespaces)
    child.tail = closing
    return child


def _remove(element: Element) -> None:
    parent, before = element.getparent(), element.getprevious()
    if before is None:
        parent.text = element.tail
    else:
        before.tail = element.tail
    parent.remove(element)


def _facts(element: Element, path: str) -> Iterator[tuple[str, str]]:
    for name, value in element.items():
        if not name.endswith(_STAMPS):
            yield path + name, value
    if text := (element.text or "").strip():
        yield path, text
    for child in element.iterchildren(etree.Element):
        if not child.tag.endswith(_STAMPS):
            yield from _facts(child, path + ("" if child.tag.startswith(_RDF) else child.tag))
