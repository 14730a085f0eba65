"""The lines of text on a page, in the order in which the file has them."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from sightword.readers.articles.pdf.boxes import Box

# PDFium gives these for a hyphen at the end of a line, and then no line break.
_HYPHENS = "\x02\ufffe\xad"
_WORD = re.compile(f"[^\\s{_HYPHENS}]+[{_HYPHENS}]?")
# If it is raised, as in "cells12" and "Darwina,b", it is a citation or an affiliation.
_CITED = re.compile(
    r"(?:(?<=[a-z]{3})|(?<=[a-z)][.,)]))\d[\d,\u2013-]*(?<!,)(?=[.,;)]*$)"
    r"|(?<=[a-z])[a-h](?:,[a-h\d])*(?=\W*$)"
)
_UNPRINTED = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# Some files print an accent and its letter one over the other.
_ACCENTS = {"\xb4": "\u0301", "\xa8": "\u0308", "\u02dc": "\u0303", "\u02c6": "\u0302"}
_LOOSE_ACCENT = re.compile(f"([aeiounAEIOU\u0131]) ?([{''.join(_ACCENTS)}]) ?")
# A gap of so many times the type's size parts two columns, and not two words.
GUTTER = 1.6


class Word(NamedTuple):
    """`turns` are the quarters by which the page must be turned to read it; `box` is as then.

    A word `is_drawn` if it is part of a drawing that was placed on the page.
    """

    text: str
    box: Box
    size: float
    font: bytes
    turns: int
    is_drawn: bool


@dataclass
class Line:
    words: list[Word]
    box: Box
    size: float
    turns: int

    @property
    def fonts(self) -> set[bytes]:
        return {word.font for word in self.words}

    @cached_property
    def text(self) -> str:
        text = _UNPRINTED.sub("", " ".join(word.text for word in self.words))
        if text.isascii():
            return text
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = _LOOSE_ACCENT.sub(lambda at: at[1].replace("\u0131", "i") + _ACCENTS[at[2]], text)
        return unicodedata.normalize("NFC", text)


def lines_of(text_page: Any, own_objects: Collection[int]) -> Iterator[Line]:
    every = list(_words(text_page, own_objects))
    own = [word.text for word in every if not word.is_drawn]
    if len(own) < 60 and not any(text.lower().startswith("fig") for text in own):
        # All of the page was placed on a new one, to be stamped or printed.
        every = [word._replace(is_drawn=False) for word in every]
    words: list[Word] = []
    for word in every:
        if words and not _follows(words[-1], word):
            yield as_line(words)
            words = []
        words.append(word)
    if words:
        yield as_line(words)


def as_line(words: list[Word]) -> Line:
    """Its height is that of most of its words: a formula's may be anything."""
    usual = sorted(words, key=lambda word: (word.size, word.box.height))[len(words) // 2]
    left, right = min(word.box.left for word in words), max(word.box.right for word in words)
    return Line(words, usual.box._replace(left=left, right=right), usual.size, usual.turns)


def _follows(last: Word, word: Word) -> bool:
    size = max(last.size, word.size)
    return (
        (last.turns, last.is_drawn) == (word.turns, word.is_drawn)
        and abs(last.box.bottom - word.box.bottom) < 0.75 * size
        and -size < word.box.left - last.box.right < GUTTER * size
    )


def _words(page: Any, own_objects: Collection[int]) -> Iterator[Word]:
    codes = [raw.FPDFText_GetUnicode(page, at) for at in range(raw.FPDFText_CountChars(page))]
    first, last, matrix = raw.FS_RECTF(), raw.FS_RECTF(), raw.FS_MATRIX()
    font, x, y = ctypes.create_string_buffer(128), ctypes.c_double(), ctypes.c_double()
    for found in _WORD.finditer("".join([chr(min(code, 0x10FFFF)) for code in codes])):
        text, start = found[0], found.start()
        raw.FPDFText_GetLooseCharBox(page, start, first)
        raw.FPDFText_GetLooseCharBox(page, found.end() - 1, last)
        raw.FPDFText_GetMatrix(page, start, matrix)
        raw.FPDFText_GetFontInfo(page, start, font, len(font), None)
        raw.FPDFText_GetCharOrigin(page, start, x, y)
        size = abs(raw.FPDFText_GetFontSize(page, start)) * math.hypot(matrix.c, matrix.d)
        if not math.isfinite(size + matrix.a + matrix.b):
            continue
        turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        ends = Box(
            min(first.left, last.left),
            -max(first.top, last.top),
            max(first.right, last.right),
            -min(first.bottom, last.bottom),
        ).turned(turns)
        # Fonts misstate their height, so it is taken from the baseline and the size.
        base = _baseline(x.value, y.value, turns)
        box = Box(ends.left, base - 0.8 * size, ends.right, base + 0.2 * size)
        if not (text.isalpha() and text.islower()) and (cited := _CITED.search(text)):
            raw.FPDFText_GetCharOrigin(page, start + cited.start(), x, y)
            if base - _baseline(x.value, y.value, turns) > 0.2 * size:
                text = text[: cited.start()] + text[cited.end() :]
        holder = raw.FPDFText_GetTextObject(page, start)
        is_drawn = bool(holder) and ctypes.addressof(holder.contents) not in own_objects
        text = text[:-1] + "-" if text[-1] in _HYPHENS else text
        yield Word(text, box, size, font.value, turns, is_drawn)


def _baseline(x: float, y: float, turns: int) -> float:
    return (-y, x, y, -x)[turns]
