"""Finds what a text says of its licence, and reads what that allows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sightword.words.sentences import sentence_ends

_ADDRESS = re.compile(
    r"creativecommons\. ?org/ ?(?:licen[sc]es/ ?(by[a-z-]*)|publicdomain/ ?(zero|mark))"
    r"(?:/ ?(\d\.\d)(?:/([a-z]{2,3})(?![a-z]))?)?/?",
    re.IGNORECASE,
)
_NAME = re.compile(
    r"\bCC[ -]?(?:BY\b|0\b|Zero\b)|Creative ?Commons?\b.{0,30}?(?:Attribution|Zero|Public Domain)",
    re.IGNORECASE,
)
_CONDITIONS = {
    "nc": re.compile(r"\bNC\b|non[- ]?commercial", re.IGNORECASE),
    "nd": re.compile(r"\bND\b|no[- ]?deriv|BY\W(?:NC\W)?ND", re.IGNORECASE),
    "sa": re.compile(r"\bSA\b|share[- ]?alike", re.IGNORECASE),
}
_VERSION = re.compile(r"(?<![\d.])(1\.0|2\.[05]|[34]\.0)(?!\.?\d)(?:.{0,3}\b(IGO|[A-Z]{2}$))?")
# And not "the data are available under ...".
_OF_THE_ARTICLE = re.compile(
    r"\bThis (?:is an? |[\w-]* ?(?i:article|work|paper|publication|manuscript|preprint|chapter)\b)"
    r"|(?i:open[- ]access (?:article|paper))|\bLicensee\b"
    r"|^\W*(?:\xa9|Copyright|Open Access|CC|http|(?:Licen[sc]ed?|Distributed|Published)\b)"
)
_OF_DATA = re.compile(r"waiver|applies to the data", re.IGNORECASE)
_COPYRIGHT = re.compile(
    r"\xa9|\u24d2|\(c\) (?:19|20)\d\d\b|\bcopyright(?:ed)?\b|rights reserved", re.IGNORECASE
)
_IS_CLAIM = re.compile(r"\xa9|\u24d2|\d{4}|reserved|^Copyright").search
_BY_PERMISSION = re.compile(
    r"\b(?:with|by) (?:\w+ ){0,2}permission|\bpermissions? (?:was |has been )?(?:granted|obtained)"
    r"|con permiso|com permiss|Genehmigung|autorisation de",
    re.IGNORECASE,
)
_NEVER_FREE = re.compile(
    r"rights reserved|Getty|Shutterstock|iStock|Alamy|Science Photo Library|BioRender"
    r"|\bGoogle (?:Earth|Maps)|\bunder licen[sc]e from"
    r"|\b(?:not (?:covered|included|subject)|excluded from)\b.{0,60}(?:licen[sc]e|CC)",
    re.IGNORECASE,
)
_A_WORK = r"(?:\[|ref|(?-i:[A-Z])[\w-]+(?: et al\.?| (?:and|&) \w+)?,? ?[(\[]?\d)"
_TAKEN_FROM_ELSEWHERE = re.compile(
    rf"{_COPYRIGHT.pattern}|{_BY_PERMISSION.pattern}|{_NEVER_FREE.pattern}|\bcourtesy\b"
    r"|\b(?:re(?:produced|printed|published|drawn)|adapted|modified) (?:and \w+ )?(?:from|after)\b"
    rf"|\b(?:taken|revised|borrowed|adopted|extracted) from {_A_WORK}",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"\b(?:credits?|source|photo(?:graph)?s?|illustrations?):|\bWikimedia\b"
    r"|\b(?:photo(?:graph)?|illustration|drawing|image|picture)s? (?:\w+ )?by (?-i:[A-Z])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Licence:
    """One of Creative Commons.

    Attributes:
        terms: "zero", "mark" for the public domain, or "by" with its conditions, as in "by-nc-sa".
        version: with any jurisdiction, as in "4.0" and "3.0-igo". Many notices name none.
    """

    terms: str
    version: str | None


def read_licence(notice: str) -> Licence | None:
    """Where an address and the words around it disagree, each condition of either holds."""
    notice = re.sub("[\u2010-\u2015_]", "-", notice)
    addresses, name = list(_ADDRESS.finditer(notice)), _NAME.search(notice)
    if not (first := addresses[0] if addresses else name):
        return None
    conditions = [short for short, pattern in _CONDITIONS.items() if pattern.search(notice)]
    is_zero = not conditions and not re.search(r"\bby\b|attribution", first[0], re.IGNORECASE)
    stated = _VERSION.search(notice, first.start(), first.end() + 80)
    version = first.group(3, 4) if addresses and first[3] else stated.groups() if stated else ()
    return Licence(
        ("mark" if "mark" in first[0].lower() else "zero")
        if is_zero
        else "-".join(["by", *conditions]),
        "-".join(filter(None, version)).lower() or None,
    )


def address_in(text: str) -> str | None:
    found = _ADDRESS.search(text)
    return found and "https://" + found[0].replace(" ", "")


def notice_in(paragraphs: Sequence[str]) -> str | None:
    """An article's licence: its address, or the sentence that grants it or reserves all rights."""
    for text in paragraphs:
        for at, sentence in enumerate(sentences := _sentences(text, _NAME, _ADDRESS)):
            if _OF_THE_ARTICLE.search(sentence) and not _OF_DATA.search(sentence):
                address = address_in(" ".join(s for s in sentences[at:] if not _OF_DATA.search(s)))
                named, linked = read_licence(sentence), read_licence(address or "")
                return address if named and linked and named.terms == linked.terms else sentence
    claims = (" ".join(_sentences(text, _COPYRIGHT)) for text in paragraphs)
    return next((claim[:300] for claim in claims if _IS_CLAIM(claim)), None)


def is_never_free(notice: str) -> bool:
    """Whatever licence it also names: that may be for another panel, or be denied."""
    return bool(_NEVER_FREE.search(notice))


def credit_in(caption: str) -> str | None:
    """The sentences that say who made a picture, or where it is from."""
    return " ".join(_sentences(caption, _CREDIT)) or None


def is_by_permission(notice: str) -> bool:
    """Such leave is given to one publisher, whatever licence the notice also names."""
    return bool(_BY_PERMISSION.search(notice))


def own_notice(caption: str) -> str | None:
    """The sentences of a caption or credit line that give a picture terms of its own."""
    return " ".join(_sentences(caption, _TAKEN_FROM_ELSEWHERE, _NAME, _ADDRESS)) or None


def _sentences(text: str, *patterns: re.Pattern[str]) -> list[str]:
    if not any(pattern.search(text) for pattern in patterns):
        return []
    ends = sentence_ends(text)
    sentences = (text[start:end].strip() for start, end in zip([0, *ends], ends, strict=False))
    return [s for s in sentences if any(pattern.search(s) for pattern in patterns)]
