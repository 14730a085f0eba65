"""Finds what a text says of its licence, and reads what that allows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sightword.words.sentences import sentence_ends

_ADDRESS = re.compile(
    r"creativecommons\. ?org/ ?(?:licen[sc]es/ ?(by[a-z-]*)|publicdomain/ ?(zero))"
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
_VERSION = re.compile(r"(?<![\d.])(1\.0|2\.[05]|[34]\.0)(?!\.?\d)(?:.{0,3}\b(IGO))?")
_GRANT = re.compile(r"\b(?:under|licen[sc]ed|open[- ]access|licen[sc]e:)|^\W*CC", re.IGNORECASE)
_OF_DATA = re.compile(r"waiver|applies to the data", re.IGNORECASE)
_COPYRIGHT = re.compile(r"\xa9|\u24d2|\bcopyright\b|all rights reserved", re.IGNORECASE)
_BY_PERMISSION = re.compile(
    r"\b(?:with|by) (?:\w+ ){0,2}permission|\bpermissions? (?:was |has been )?(?:granted|obtained)",
    re.IGNORECASE,
)
_TAKEN_FROM_ELSEWHERE = re.compile(
    rf"{_COPYRIGHT.pattern}|{_BY_PERMISSION.pattern}"
    r"|\bcourtesy\b|\b(?:re(?:produced|printed|published|drawn)|adapted|modified) (?:from|after)\b"
    r"|\bcreated (?:with|in) BioRender|\bGoogle (?:Earth|Maps)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Licence:
    """One of Creative Commons.

    Attributes:
        terms: "zero", or "by" with its conditions, as in "by-nc-sa".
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
        "zero" if is_zero else "-".join(["by", *conditions]),
        "-".join(filter(None, version)).lower() or None,
    )


def address_in(text: str) -> str | None:
    found = _ADDRESS.search(text)
    return found and "https://" + found[0].replace(" ", "")


def notice_in(paragraphs: Sequence[str]) -> str | None:
    """An article's licence: its address, or the sentence that grants it or reserves all rights."""
    for text in paragraphs:
        for at, sentence in enumerate(sentences := _sentences(text, _NAME, _ADDRESS)):
            is_grant = _GRANT.search(sentence) or _ADDRESS.search(sentence)
            if is_grant and not _OF_DATA.search(sentence) and _is_of_the_article(sentence):
                address = address_in(" ".join(s for s in sentences[at:] if not _OF_DATA.search(s)))
                named, linked = read_licence(sentence), read_licence(address or "")
                return address if named and linked and named.terms == linked.terms else sentence
    claims = (" ".join(_sentences(text, _COPYRIGHT)) for text in paragraphs)
    return next(
        (claim[:300] for claim in claims if re.search(r"\xa9|\u24d2|\d{4}|reserved", claim)), None
    )


def _is_of_the_article(sentence: str) -> bool:
    """And not of the data or the program that it tells of."""
    other = re.search(
        r"\b(?:data(?: ?sets?|base)?|software|code|images?|maps?)\b", sentence[:80], re.I
    )
    return not other or bool(re.search(r"\b(?:article|work|paper)\b", sentence, re.IGNORECASE))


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
