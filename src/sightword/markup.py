"""Parses XML that came from anywhere. No DTD or entity is fetched, and none is expanded twice."""

import re
from html.entities import html5
from typing import TypeAlias

from lxml import etree

from sightword.errors import InputError

Element: TypeAlias = etree._Element

_ROOT = re.compile(
    r"(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]|\[[^\]]*\])*+>|[^<])*+<(?:\w+:)?([\w-]+)", re.S
)


def parse_document(content: bytes) -> Element:
    """The root, with all that the file has, to be written out again."""
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"not well-formed XML: {error.msg}") from error


def parse_xml(content: bytes) -> Element:
    """The root, with only elements and text. Named entities such as `&nbsp;` become text."""
    root = parse_document(content)
    if entities := list(root.iter(etree.Entity)):
        declared = _declared(root)
        for entity in entities:
            name = str(entity.text)[1:-1]
            entity.tail = (declared.get(name) or html5.get(f"{name};", " ")) + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, etree.Comment, etree.PI, with_tail=False)
    return root


def without_namespace(root: Element) -> Element:
    """Takes the root's own namespace from all tags."""
    if root.tag.startswith("{"):
        namespace = root.tag.partition("}")[0] + "}"
        for element in root.iter(f"{namespace}*"):
            element.tag = element.tag.removeprefix(namespace)
    return root


def root_name(start: bytes) -> str | None:
    """By the first bytes of a file."""
    root = _ROOT.match(start.replace(b"\0", b"").decode("latin-1"))
    return root and root[1]


def _declared(root: Element) -> dict[str, str]:
    """The file's own entities, where they are short and plain text."""
    dtd = root.getroottree().docinfo.internalDTD
    contents = {entity.name: entity.content or "" for entity in dtd.iterentities()} if dtd else {}
    return {name: text for name, text in contents.items() if len(text) < 200 and "&" not in text}
