"""A figure's page on Commons, and its file's name."""

import re
import unicodedata
from urllib.parse import quote

from sightword.records import Tags
from sightword.wiki.rights import Rights

_MARKUP = re.compile(r"[&<>\[\]{}|]|'(?=')|~(?=~)|_(?=_)|^[*#:;=-]")
_NOT_IN_NAMES = re.compile(r"[^\w,()'+.-]+|_|(?<!\d)\.|\.(?!\d)|''+")


def escaped(text: str) -> str:
    """On one line, and with nothing that a wiki would obey."""
    plain = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", plain)


def description_of(tags: Tags) -> str:
    caption = tags.caption if isinstance(tags.caption, str) else " ".join(tags.caption or ())
    return caption or ", ".join(term.term for term in tags.terms) or tags.title or ""


def page_of(tags: Tags, author: str, source: str, rights: Rights, is_english: bool) -> str:
    """It starts with no heading, since a spreadsheet takes a leading "=" for a formula."""
    cited = ", in: ".join(map(escaped, filter(None, (tags.label, tags.title or source))))
    if tags.doi:
        doi = tags.doi.removeprefix("doi:").rpartition("doi.org/")[2].strip()
        link = quote(doi, errors="replace").replace("~", "%7E").replace("__", "_%5F")
        cited += f". https://doi.org/{link}"
    lines = [
        "{{Information",
        "|description=" + ("{{en|1=%s}}" if is_english else "%s") % escaped(description_of(tags)),
        "|date=",
        f"|source={cited}",
        f"|author={escaped(author)}",
        f"|permission={escaped(rights.notice)}",
        "}}",
        "",
        "=={{int:license-header}}==",
        "{{" + rights.template + "}}",
        "",
        *(f"[[Category:{escaped(name)}]]" for name in tags.categories or ()),
    ]
    return "\n".join(lines).rstrip()


class Names:
    """Gives names that Commons takes, and that differ even on a disk that ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __call__(self, tags: Tags, source: str, suffix: str) -> str:
        """What it shows, and then where it is from. The parts stay within the 240 bytes allowed."""
        first_sentence = re.split(r"(?<=\w{3})[.;] ", description_of(tags), maxsplit=1)[0]
        parts = (_part(first_sentence, 110), _part(tags.doi or tags.title or source, 80))
        stem = " - ".join(filter(None, (*parts, _part(tags.label or "", 25)))) or "Figure"
        name = stem = stem[0].upper() + stem[1:]
        count = 1
        while name.casefold() in self._taken:
            count += 1
            name = f"{stem} ({count})"
        self._taken.add(name.casefold())
        return name + suffix


def _part(text: str, most_bytes: int) -> str:
    plain = " ".join(_NOT_IN_NAMES.sub(" ", unicodedata.normalize("NFKC", text)).split())
    cut = plain.encode()[:most_bytes].decode(errors="ignore")
    whole = cut if cut == plain else cut.rpartition(" ")[0] or cut
    return whole.lstrip(",)'+.- ").rstrip(",(+.- ")
