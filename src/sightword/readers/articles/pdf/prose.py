"""Joins lines into running text, across columns, pages and hyphens."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from sightword.readers.articles.pdf.blocks import LABEL, Block

_WORD = re.compile(r"\w+(?:-\w+)*-?")
_BROKEN = re.compile(r"(\w+)-$")
_LINK_SO_FAR = re.compile(r"(?:https?:|www\.|doi:|\b10\.\d{4})\S*[/:_-]$|https?://\S*\.(?<!/\.)$")


class Joiner:
    """Goes by the article's own spelling to tell "anti-body" from "anti-inflammatory"."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._words: set[str] = set()
        for block in blocks:
            is_broken = False
            for text in block.texts:
                self._words.update(_WORD.findall(text.lower())[is_broken:])
                is_broken = text.endswith("-")

    def __call__(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        for line in filter(None, lines):
            end = parts[-1][-100:] if parts else ""
            if broken := _BROKEN.search(end):
                if not self._keeps_hyphen(broken[1], line):
                    parts[-1] = parts[-1][:-1]
            elif end and not (_LINK_SO_FAR.search(end) and not line[0].isupper()):
                parts.append(" ")
            parts.append(line)
        return "".join(parts)

    def _keeps_hyphen(self, first: str, line: str) -> bool:
        second = re.split(r"\W", line, maxsplit=1)[0]
        whole, hyphenated = (f"{first}{mark}{second}".lower() for mark in ("", "-"))
        if whole in self._words or hyphenated in self._words:
            return hyphenated in self._words
        if not (second.isalpha() and first.isalpha()) or first[-1].isupper() != second.isupper():
            return True
        is_two_words = all(len(w) > 2 and w.lower() in self._words for w in (first, second))
        return is_two_words or second.istitle() or len(first) == 1


def paragraphs(
    blocks: Sequence[Block], captions: Collection[Block], body: float
) -> list[list[str]]:
    """The lines of each. Text goes on in the next block of its own size, whatever comes between."""
    found: list[list[str]] = []
    unfinished: dict[int, list[str]] = {}
    for block in blocks:
        is_table = (label := LABEL.match(block.text)) and label["kind"].lower() == "table"
        is_text = block.is_prose or (block.is_set_in(body) and re.search(r"[a-z]{2}", block.text))
        if block in captions or block.is_drawn or (is_table and not block.is_set_in(body)):
            continue
        for lines, is_open in _parts(block) if is_text else ():
            size = 0 if block.is_set_in(body) else round(2 * block.size)
            if not block.is_prose and not is_open and not lines[-1].endswith((".", ")")):
                found.append(lines)  # a heading, or a word in a picture
                continue
            paragraph = unfinished.pop(size, [])
            found += [paragraph] * (not paragraph)
            paragraph += lines
            if is_open:
                unfinished[size] = paragraph
    return found


def _parts(block: Block) -> Iterator[tuple[list[str], bool]]:
    """A short line ends a paragraph or a heading. Each part comes with whether it goes on."""
    lines: list[str] = []
    for line, after in zip(block.lines, [*block.lines[1:], None], strict=True):
        lines.append(line.text)
        is_heading = after and len(lines) < 3 and after.fonts.isdisjoint(line.fonts)
        if (
            after
            and after.text[:1].isupper()
            and (is_heading or line.box.width < 0.75 * block.box.width)
        ):
            yield lines, False
            lines = []
    yield lines, block.is_cut_off
