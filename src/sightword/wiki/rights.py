"""Decides whether Commons may have a figure, and under which licence."""

from dataclasses import dataclass

from sightword.errors import InputError, UsageError
from sightword.licences import Licence, is_by_permission, own_notice, read_licence
from sightword.records import Picture

_REFUSED = {"nc": "allows no commercial use (NC)", "nd": "allows no changes (ND)"}


@dataclass(frozen=True)
class Rights:
    """`notice` is the text that grants the licence."""

    licence: Licence
    notice: str

    @property
    def template(self) -> str:
        terms, version = self.licence.terms, self.licence.version
        return f"Cc-{terms}-{version}" if version and terms != "zero" else f"Cc-{terms}"


def checked_licence(given: str) -> Rights:
    try:
        return _granted(given, "it")
    except InputError as error:
        raise UsageError(
            f"--licence must be CC0, CC BY or CC BY-SA, as in CC-BY-4.0; {error}"
        ) from error


def rights_of(figure: Picture, given: Rights | None) -> Rights:
    """`given` only fills a gap. Raises `InputError` with the reason for leaving the figure out."""
    in_caption = own_notice(" ".join(figure.captions))
    if in_caption:
        rights = _granted(in_caption, "its caption's notice")
        # Other panels may be the authors' own, and so under the article's terms.
        if (
            figure.licence
            and (other := _granted(figure.licence, "the licence")).licence.terms == "by-sa"
        ):
            return other
        return rights
    if not figure.licence:
        if not given:
            raise InputError("its licence is unknown; --licence states one")
        return given
    rights = _granted(figure.licence, "the licence")
    if given and not rights.licence.version and given.licence.terms == rights.licence.terms:
        return Rights(given.licence, rights.notice)
    return rights


def _granted(notice: str, whose: str) -> Rights:
    quoted = repr(notice[:200])
    if is_by_permission(notice):
        raise InputError(f"it is reproduced with permission, which is no free licence: {quoted}")
    if not (licence := read_licence(notice)):
        raise InputError(f"{whose} is unknown, or not a free licence: {quoted}")
    for condition in licence.terms.split("-"):
        if condition in _REFUSED:
            raise InputError(f"{whose} {_REFUSED[condition]}: {quoted}")
    return Rights(licence, notice)
