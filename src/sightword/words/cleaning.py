"""Takes out of a caption what is not about the picture: credits, links and citations."""

import re

from sightword.words.closed import FUNCTION_WORDS, REFERENCE

_MEDIUM = r"(?:photo(?:graph)?|image|picture|illustration|drawing|micrograph|figure|graph|map)s?"
_CREDIT = (
    rf"(?:{_MEDIUM} )?(?:credits?\b(?: [^:()]{{1,20}})?:|(?:is )?courtesy\b|copyright\b|©)|sources?:"
    rf"|{_MEDIUM}(?: \w{{1,5}}){{0,3}}:(?= (?-i:[A-Z]))(?<!figure:)"
    rf"|{_MEDIUM} (?:\w+ )?by\b|(?:reproduced|reprinted|adapted|modified|used) (?:from|with|by)\b"
    r"|doi:|scale[ -]bars?\b"
)
# In brackets, or from the start of a sentence to its end. A full stop after an initial is no end.
_CREDITS = re.compile(
    rf"[(\[]\s?(?:{_CREDIT}|credit\b)(?:[^()\[\]]|\([^()]{{0,200}}\)){{0,600}}+[)\]]?"
    rf"|(?:^|(?<=[.;!?|] ))(?:{_CREDIT})(?:[^.;]|(?<=\b\w)\.|\.(?! )){{0,300}}+"
    r"|©[^;|]{0,100}?(?:(?<=\w\w)\.(?= )|$)|(?:, |\b)(?:photo(?:graph)? by|courtesy of) [^.;]{0,100}",
    re.IGNORECASE,
)
_MAY_CREDIT = re.compile(r"[:©]|credit|courtesy|copyright| by\b| from\b| with perm|cale.bar").search
_PLACE = r"[A-Z]?\d+(?:\.\d+)?(?:\s?\(?[A-Za-z]\b\)?|[A-Za-z]\b)?"
_REFERENCES = re.compile(
    rf"\b(?:([Ff]ig(?:ure)?s?|FIG(?:URE)?S?)|[Tt]ables?|Schemes?|Eqs?|Movie|Video)\b\.?\s?{_PLACE}"
    rf"(?:(?:\s?[-,\u2013\u2014&]\s?| and )(?:{_PLACE}|\(?[A-Za-z]\b\)?))*(?:\u2014figure supplement \d+)?"
    r"|\b(Figs?\b\.|Figures\b)|(?:https?://|www\.|doi:)\S+"
)
_CITATIONS = re.compile(
    r"\b[A-Z][\w-]+(?: et al\b\.?|(?: and | & )[A-Z][\w-]+(?=,? (?:19|20)\d\d[a-z]?[;)])"
    r"|(?=, (?:19|20)\d\d[a-z]?[;)]))"
)
_MAY_CITE = re.compile(r" et al|\d\d\d[a-z]?[;)]").search


def cleaned(text: str) -> str:
    text = " ".join(text.split())
    if text.isupper() and any(map(FUNCTION_WORDS.__contains__, text.lower().split())):
        text = text.capitalize()  # or each word would pass for an acronym
    if _MAY_CREDIT(text.lower()):
        text = _CREDITS.sub(_without_credit, text)
    if _MAY_CITE(text):
        text = _CITATIONS.sub("", text)
    return _REFERENCES.sub(lambda found: f" {REFERENCE} " if found.lastindex else " ", text)


def _without_credit(found: re.Match[str]) -> str:
    """A caption that opens "Photo: A dog on a beach" is no credit."""
    start, colon, rest = found[0].partition(":")
    is_lead_in = found.start() == 0 and colon and re.fullmatch(_MEDIUM, start, re.IGNORECASE)
    return rest if is_lead_in and not rest.istitle() else " "
