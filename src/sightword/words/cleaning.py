"""Takes out of a caption what is not about the picture: credits, links and citations."""

import html
import re
import unicodedata

from sightword.words.closed import FUNCTION_WORDS, REFERENCE

_MEDIUM = r"(?:photo(?:graph)?|image|picture|illustration|drawing|micrograph|graph|map)s?"
_CREDIT = (
    rf"(?:(?:{_MEDIUM}|figure) )?"
    r"(?:credits?\b(?: [^:()]{1,20})?:|(?:is )?courtesy\b|copyright\b|©)"
    rf"|{_MEDIUM}(?: [a-z,]{{1,3}}){{0,3}}:(?= (?-i:[A-Z]))|{_MEDIUM} (?:taken |provided )?by\b"
    r"|(?:reproduced|reprinted|adapted|modified|redrawn|used) (?:from|with permission)\b"
    r"|sources?:|doi:|scale[ -]bars?\b"
)
_AGENCY = r"(?:AP(?: Photo)?|AFP|EPA|Reuters|Getty(?: Images)?|Alamy|Shutterstock|Unsplash|Flickr)"
# Where the caption goes on after a credit: "Photo by Jane Doe of a heron".
_GOES_ON = r"(?-i:(?:,|(?<!courtesy) of) (?:an?|the) [a-z]| show(?:s|ing) )"
# In brackets, or from the start of a sentence to its end. A full stop after an initial is no end.
_CREDITS = re.compile(
    rf"[(\[] ?(?:{_CREDIT}|credit\b)(?:[^()\[\]]|\([^()]{{0,200}}\)){{0,600}}+[)\]]?"
    rf"|\((?:{_AGENCY} ?/[^()]{{1,60}}|[^()]{{1,60}}/ ?{_AGENCY})\)"
    rf"|(?P<stop>[.;!?|]) ?(?:{_CREDIT})(?:(?!{_GOES_ON})[^.;]|(?<=\b\w)\.|\.(?! )){{0,300}}+"
    r"|©(?:[^.;|]|(?<=\b\w)\.){0,100}+|, (?:photo(?:graph)? by|courtesy of) [^.;]{0,100}",
    re.IGNORECASE,
)
# Looking for these is many times quicker than looking for credits.
_SIGNS_OF_CREDIT = (
    *(":", "©", "credit", "courtesy", "copyright", "cale bar", "cale-bar", "permission"),
    *("to by", "ph by", "e by", "s by", "on by", "g by", "p by", "ken by", "ded by"),
    *(
        "(ap",
        "afp",
        "epa/",
        "/epa",
        "/ap",
        "reuters",
        "getty",
        "alamy",
        "stock)",
        "splash",
        "flickr",
    ),
    *("ced from", "nted from", "pted from", "fied from", "wn from"),
)
# "Photo: A dog on a beach" is a caption, and "Photo: Jane Doe" a credit.
LABEL = re.compile(r"(?i:fig(?:ure)?)\.? ?\d+[.:]? (?=[A-Z])")
_LEAD_IN = re.compile(rf"{LABEL.pattern}|(?i:{_MEDIUM}): (?=[^./]{{0,30}} [a-z]{{2}})")
_CONTRACTED = re.compile(r"(?:\b(ca|wo|sha)n['\u2019]t|n['\u2019]t|(?<=\bcan)not)\b", re.IGNORECASE)
_IN_FULL = {"ca": "can", "wo": "will", "sha": "shall"}
_TAG = re.compile(r"</?(?:[abipu]|br|em|strong|span|div|font|h\d|img)(?: \w+=[^<>]{0,500})? ?/?>")
_ENTITY = re.compile(r"&#?\w{2,7};")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_PANEL = r"\(?[A-Za-z]\b\)?"
_PLACE = rf"[A-Z]?\d+(?:\.\d+)?(?: ?{_PANEL})?"
_PLACES = rf"\.? ?{_PLACE}(?:(?: ?[-,\u2013\u2014&] ?| and )(?:{_PLACE}|{_PANEL}))*"
# Each branch starts with a fixed letter, which lets the search skip ahead.
_REFERENCES = re.compile(
    rf"(?:F(?:ig(?:ure)?s?|IG(?:URE)?S?)|f(?<!\wf)ig(?:ure)?s?){_PLACES}"
    r"(?:\u2014figure supplement \d+)?|Figs?\.|Figures\b"
)
_OTHER_PLACES = re.compile(
    rf"Tables?{_PLACES}|Schemes?{_PLACES}|Eqs?{_PLACES}|https?://\S+|www\.\S+|doi:\S+"
)
_SIGNS_OF_PLACES = ("Table", "Scheme", "Eq", "http", "www.", "doi:")
_YEAR = r"(?:19|20)\d\d[a-z]?[;)]"
_CITATIONS = re.compile(
    rf"[A-Z][\w-]{{1,30}}+(?: et al\b\.?|(?: and | & )[A-Z][\w-]+(?=,? {_YEAR})|(?=, {_YEAR}))"
)
_MAY_CITE = re.compile(rf" (?:et al|{_YEAR})").search


def cleaned(text: str) -> str:
    if "<" in text or "&" in text:  # alt text from the web
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), _TAG.sub(" ", text))
    text = " ".join(text.split())
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    if "n't" in text or "annot " in text or "n\u2019t" in text:
        text = _CONTRACTED.sub(lambda at: f"{_IN_FULL.get((at[1] or '').lower(), '')} not", text)
    if lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    lower = text.lower()
    if text.isupper() and not FUNCTION_WORDS.isdisjoint(lower.split()):
        text = text.capitalize()  # or each word would pass for an acronym
    if any(map(lower.__contains__, _SIGNS_OF_CREDIT)):
        text = _CREDITS.sub(r"\g<stop> ", f". {text}")[2:]
    if _MAY_CITE(text):
        text = _CITATIONS.sub("", text)
    if any(map(text.__contains__, _SIGNS_OF_PLACES)):
        text = _OTHER_PLACES.sub(" ", text)
    return _REFERENCES.sub(f" {REFERENCE} ", text) if "fig" in lower else text
