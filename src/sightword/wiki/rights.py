"""Decides whether Commons may have a figure, and under which licence."""

import re
from dataclasses import dataclass

from sightword.errors import InputError, UsageError
from sightword.licences import Licence, is_by_permission, is_never_free, own_notice, read_licence
from sightword.records import Picture

_STRICTNESS = ("mark", "zero", "by", "by-sa")
_PANEL = re.compile(r"(?<=[.;]) \([A-Za-z]\) ")
_REFUSED = {"nc": "allows no commercial use (NC)", "nd": "allows no changes (ND)"}


@dataclass(frozen=True)
class Rights:
    """`notice` is the text that grants the licence."""

    licence: Licence
    notice: str

    @property
    def template(self) -> str:
        terms, version = self.licence.terms, self.licence.version
        if terms == "mark":
            return "PDMark-owner"
        return f"Cc-{terms}-{version}" if version and terms != "zero" else f"Cc-{terms}"


def checked_licence(given: str) -> Rights:
    try:
        rights = _granted(given, "it")
        if re.search(r"\d\.\d", given) and not rights.licence.version:
            raise InputError("there is no such version")
        return rights
    except InputError as error:
        raise UsageError(
            f"--licence must be CC0, CC BY or CC BY-SA, as in CC-BY-4.0; {error}"
        ) from error


def rights_of(figure: Picture, given: Rights | None) -> Rights:
    """`given` only fills a gap. Raises `InputError` with the reason for leaving the figure out."""
    panels = [*_PANEL.split(" ".join(figure.captions)), figure.credit or ""]
    parts = [_granted(n, "its own notice") for n in filter(None, map(own_notice, panels))]
    # What a caption says may hold for one panel only, so the article's terms count too.
    if figure.licence:
        rights = _granted(figure.licence, "the licence")
        if given and not rights.licence.version and given.licence.terms == rights.licence.terms:
            rights = Rights(given.licence, rights.notice)
    elif given:
        rights = given
    elif parts and not figure.article:
        rights = parts[0]
    else:
        raise InputError("its licence is unknown; --licence states one")
    return max([rights, *parts], key=lambda own: _STRICTNESS.index(own.licence.terms))


def _granted(notice: str, whose: str) -> Rights:
    quoted = repr(notice[:200])
    if is_by_permission(notice):
        raise InputError(f"it is reproduced with permission, which is no free licence: {quoted}")
    if is_never_free(notice) or not (licence := read_licence(notice)):
        raise InputError(f"{whose} is unknown, or not a free licence: {quoted}")
    for condition in licence.terms.split("-"):
        if condition in _REFUSED:
            raise InputError(f"{whose} {_REFUSED[condition]}: {quoted}")
    return Rights(licence, notice)
