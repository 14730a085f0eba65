"""An article's title, authors, DOI and licence, from its first page and its file's metadata."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from sightword.licences import notice_in
from sightword.readers.articles.pdf.blocks import Block, Page
from sightword.readers.articles.pdf.boxes import Box
from sightword.readers.articles.pdf.lines import Line
from sightword.readers.articles.pdf.prose import Joiner

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>|]+[^\s\"<>|.,;:)\]]")
_GENRE = re.compile(
    r"(?:(?:research|original|review|clinical|case|short|brief|mini) )?"
    r"(?:article|paper|study|report|research|review|communication):?",
    re.IGNORECASE,
)
_CITES = re.compile(r"\b(?:comment\w* on|reply to|response to|see also|refers to)", re.I).search
_JOURNAL = re.compile(r"journal of|\bISSN\b|www\.|open access", re.IGNORECASE)
_MARKS = re.compile(
    r"\b(?:Ph\. ?D|M\. ?D|M\. ?Sc|B\. ?Sc)\b\.?|\b(?:PhD|MD|MSc|MPH)\b|[^\w\s.'\u2019-]|\d"
)
_NO_NAME = re.compile(
    r"\b(?:Univers|Depart|Institut|School|Hospital|Cent(?:er|re)|Laborator|Faculty|College|"
    r"Abstract|Receiv|Accept|Journal|Correspond|Keywords|Introduction|Access|"
    r"Trial\b|Study\b|Review\b|Report\b|Analysis\b|Perspectives?\b)|^(?-i:(?:A|An|The) )",
    re.IGNORECASE,
)
_PARTICLES = {
    "van",
    "ter",
    "ten",
    "te",
    "el",
    "le",
    "du",
    "y",
    "zu",
    "von",
    "de",
    "der",
    "den",
    "del",
    "da",
    "do",
    "dos",
    "di",
    "la",
    "al",
    "bin",
    "e",
}


class Front:
    """Metadata is often a typesetter's own ("proof.docx"), so it counts only if the page agrees."""

    def __init__(self, pages: Sequence[Page], stated: Mapping[str, str], join: Joiner) -> None:
        self._pages, self._stated, self._join = pages, stated, join
        self._blocks = [block for block in pages[0].blocks if not block.turns]
        self._letters = _letters(" ".join(block.text for block in self._blocks))
        self._heading = self._whole(
            max(self._headings(), key=lambda b: round(b.size), default=None)
        )

    def _headings(self) -> Iterator[Block]:
        """The name of the journal may be larger than the title, but comes back in the margins."""
        margins = " ".join(block.text for page in self._pages[1:3] for block in page.margins)
        page = self._pages[0].box
        for block in self._blocks:
            with_year = rf"{re.escape(block.text)}\W+(?:\d+\W+)?(?:19|20)\d\d"
            is_journal = len(block.text) < 100 and re.search(with_year, margins, re.IGNORECASE)
            is_journal = is_journal or (len(block.lines) == 1 and _JOURNAL.search(block.text))
            is_high = block.box.top < page.top + 0.6 * page.height
            if is_high and not is_journal and len(re.findall(r"\w\w+", block.text)) > 2:
                yield block

    def _whole(self, first: Block | None) -> list[Line]:
        """Its lines, and those in the same type just below."""
        lines = list(first.lines) if first else []
        for block in self._under(lines):
            if (
                not block.is_set_in(lines[0].size)
                or block.box.top - lines[-1].box.bottom > 1.5 * block.size
            ):
                break
            lines += block.lines
        return lines

    def _under(self, lines: Sequence[Line]) -> list[Block]:
        span = reduce(Box.joined, (line.box for line in lines)) if lines else None
        under = (
            b
            for b in self._blocks
            if span and b.box.top > span.bottom - 2 and b.box.shared_width(span) > 0
        )
        return sorted(under, key=lambda block: (round(block.box.top), block.box.left))

    def _title_lines(self) -> list[Line]:
        """The authors may be in nearly the same type."""
        lines = self._heading
        return lines[:-1] if len(lines) > 1 and len(_names(lines[-1].text)) > 2 else lines

    def title(self) -> str | None:
        stated = " ".join(self._stated.get("Title", "").split())
        printed = self._join(t.text for t in self._title_lines() if not _GENRE.fullmatch(t.text))
        letters = _letters(stated)
        is_cut = letters in _letters(printed) and len(stated) < 0.8 * len(printed)
        if len(letters) > 15 and letters in self._letters and not is_cut:
            return stated
        return printed[:1000] or None

    def authors(self) -> list[str]:
        stated = _names(self._stated.get("Author", ""))
        is_sound = all(_letters(name.split()[-1]) in self._letters for name in stated)
        printed = self._printed_authors()
        return stated if is_sound and len(stated) >= len(printed) else printed

    def _printed_authors(self) -> list[str]:
        """They stand under the title, up to the first line that is not of names."""
        title = self._title_lines()
        lines = self._heading[len(title) :] + [
            line for b in self._under(self._heading) for line in b.lines
        ]
        lines = [line for line in lines if len(_letters(line.text)) > 3][:40]
        for start in range(min(2, len(lines))):  # a subtitle may come first
            size, end = lines[start].size, start
            while end < len(lines) and abs(lines[end].size - size) < 0.04 * size:
                end += 1
            for stop in range(end, start, -1):
                if names := _names(self._join(map(_without_marks, lines[start:stop]))):
                    return names
        return []

    def doi(self) -> str | None:
        """Further pages have those of other works, except in their margins."""
        first, *_ = self._pages
        margins = [block for page in self._pages[:2] for block in page.margins]
        # Its own stands alone, and that of a work which it comments on in a sentence.
        others = sorted((b for b in first.blocks if not _CITES(b.text)), key=lambda b: len(b.text))
        texts = [*self._stated.values(), *(self._join(b.texts) for b in (*margins, *others))]
        return next((found[0] for text in texts if (found := _DOI.search(text))), None)

    def licence(self, paragraphs: Sequence[str]) -> str | None:
        """`paragraphs` are without the captions, which have licences of their own."""
        margins = [self._join(block.texts) for block in self._pages[0].margins]
        return notice_in([*paragraphs, *margins, self._stated.get("rights", "")])


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text).casefold()))


def _without_marks(line: Line) -> str:
    """Small letters and signs point at affiliations, and so part two names."""
    words = [w if w.size > 0.8 * line.size else w._replace(text=",") for w in line.words]
    return replace(line, words=words).text


def _names(text: str) -> list[str]:
    """None, unless all of the text is names."""
    text = re.sub(r"^Authors?:? |(?:\w+ )?(?:Member|Fellow), IEEE|,? (?:Jr|Sr)\b\.?", "", text)
    parts = re.split(r"[,;&*\xa7\xb6\xb7\u2020-\u2022\u2217]|\band\b", text)
    names = [name for part in parts if len(name := " ".join(_MARKS.sub(" ", part).split())) > 1]
    # Tight type loses its spaces.
    names = [n if " " in n else re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", n) for n in names]
    is_name = [
        1 < len(words := name.split()) < 7
        and all((not word.islower() and word[0].isalpha()) or word in _PARTICLES for word in words)
        for name in names
    ]
    return names if all(is_name) and not _NO_NAME.search(text) else []
