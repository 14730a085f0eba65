"""Finds each caption's picture: the ink beside it that is no part of the article's text.

Looking at the rendered page treats bitmaps, drawings, clipped and hidden objects all alike.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sightword.arrays import Bools
from sightword.licences import own_notice
from sightword.readers.articles.pdf.blocks import LABEL, Block, Page
from sightword.readers.articles.pdf.boxes import Box
from sightword.readers.articles.pdf.captions import Caption

# In points: the least side of a picture, and how far from its caption it may be.
LEAST, NEAR = 14, 110
# A rule is at most so thick, and a blank strip between two columns at least so wide.
RULE, GUTTER = 3, 6
ABOVE, BESIDE, BELOW = SIDES = range(3)


@dataclass(frozen=True)
class Region:
    """`box` is measured from the page's corner, once that is turned."""

    page: int
    turns: int
    box: Box

    def overlaps(self, other: "Region") -> bool:
        shared = min(self.box.shared_width(other.box), self.box.shared_height(other.box))
        return self.page == other.page and shared > LEAST


def find_regions(
    captions: Sequence[Caption], pages: Sequence[Page], body: float, ink: Callable[[int], Bools]
) -> list[Region | None]:
    """`ink` gives a page with one pixel a point."""
    text = _Text(captions, pages, body)

    def around(anchor: Block) -> dict[int, Region]:
        sheet = _Sheet(pages[anchor.page], anchor.turns, ink(anchor.page), text)
        boxes = {side: sheet.picture(anchor, side) for side in SIDES}
        return {side: Region(anchor.page, anchor.turns, b) for side, b in boxes.items() if b}

    found = [next(filter(None, map(around, caption.anchors)), {}) for caption in captions]
    # Between two pictures, a caption belongs to the one that the article's habit says.
    votes = Counter(side for sides in found for side in sides)
    order = SIDES[::-1] if votes[BELOW] > votes[ABOVE] + votes[BESIDE] else SIDES
    chosen: list[Region | None] = [None] * len(captions)
    for side in order:
        taken = list(filter(None, chosen))
        for at, sides in enumerate(found):
            if not chosen[at] and side in sides and not any(map(sides[side].overlaps, taken)):
                chosen[at] = sides[side]
    bare = [page.number for page in pages if not text.blocks(page)]
    for at, number in _on_own_pages(captions, chosen, bare).items():
        box = None if number is None else _Sheet(pages[number], 0, ink(number), text).all_ink()
        chosen[at] = Region(number or 0, 0, box) if box else None
    return chosen


def _on_own_pages(
    captions: Sequence[Caption], chosen: Sequence[Region | None], bare: Sequence[int]
) -> dict[int, int | None]:
    """Which of the pages without text each caption that has no picture is to get, if any."""
    places = [caption.blocks[0].page for caption in captions]
    # A manuscript lists its legends, and then has one figure a page. All else would be a guess.
    stacked = {
        at + step
        for at, (one, following) in enumerate(pairwise(captions))
        for step in (0, 1)
        if _is_right_under(following.blocks[0], one.blocks[-1]) and not all(chosen[at : at + 2])
    }
    listed = [
        at
        for at, (place, region) in enumerate(zip(places, chosen, strict=True))
        if (stacked and not region) or (at in stacked and region and region.page == place)
    ]
    after = [number for number in bare if listed and number > places[listed[0]]]
    found: dict[int, int | None] = dict.fromkeys(listed)
    if len(after) == len(listed):
        found.update(zip(listed, after, strict=True))
    for at, place in enumerate(places):
        if not chosen[at] and at not in found:
            free = (n for n in (place - 1, place + 1) if n in bare and n not in found.values())
            found[at] = next(free, None)
    return found


def _is_right_under(block: Block, other: Block) -> bool:
    gap = block.box.top - other.box.bottom
    return (
        block.page == other.page
        and 0 <= gap < 4 * block.size
        and block.box.shared_width(other.box) > 0
    )


class _Text:
    """Knows which blocks are the article's text, and so no part of a picture."""

    def __init__(self, captions: Sequence[Caption], pages: Sequence[Page], body: float) -> None:
        self.captions = {block for c in captions for block in (*c.blocks, *c.anchors)}
        self._body = body
        self._ends = [caption.blocks[-1] for caption in captions]
        prose = [b for page in pages for b in page.blocks if b.is_prose and b.is_set_in(body)]
        self._edges = {
            round(b.box.left) + step for b in prose if not b.is_drawn for step in (-1, 0, 1)
        }

    def blocks(self, page: Page) -> list[Block]:
        return [block for block in page.blocks if block in self.captions or self._is_text(block)]

    def credits(self, page: Page) -> list[Block]:
        under = (b for b in page.blocks if any(_is_right_under(b, end) for end in self._ends))
        return [block for block in under if own_notice(block.text)]

    def _is_text(self, block: Block) -> bool:
        if block.is_drawn or LABEL.match(block.text):
            return not block.is_drawn
        is_at_edge = round(block.box.left) in self._edges
        if block.size < 0.96 * self._body:  # the references, or a table's notes
            return block.is_prose and is_at_edge and block.box.width > 200 and len(block.text) > 70
        is_heading = is_at_edge and re.search(r"[^\W\d]{4}", block.text)
        return (block.is_prose and block.is_set_in(self._body)) or bool(is_heading)


class _Sheet:
    """One page, turned so that a caption is upright, in whole points from its corner."""

    def __init__(self, page: Page, turns: int, ink: Bools, text: _Text) -> None:
        self._turns, self._page = turns, page.box.turned(turns)
        self._ink = np.rot90(ink, -turns).copy()
        self._captions = text.captions
        self._text = {block: self._box(block) for block in (*text.blocks(page), *page.margins)}
        for block in page.margins if not turns else ():
            self._erase_banner(self._text[block])
        for box in (*self._text.values(), *map(self._box, text.credits(page))):
            self._part(Box(box.left - 1, box.top - 1, box.right + 1, box.bottom + 2))[:] = False

    def _box(self, block: Block) -> Box:
        box, corner = block.box.turned(self._turns - block.turns), self._page[:2] * 2
        return Box(*(round(side - zero) for side, zero in zip(box, corner, strict=True)))

    def _part(self, box: Box) -> Bools:
        left, top, right, bottom = (max(int(side), 0) for side in box)
        return self._ink[top:bottom, left:right]

    def all_ink(self) -> Box | None:
        return self._trimmed(Box(0, 0, *self._ink.shape[::-1]))

    def picture(self, anchor: Block, side: int) -> Box | None:
        caption = self._text[anchor]
        self._erase_frame(caption)
        if side == BESIDE:
            return self._beside(anchor)
        others = [box for box in self._text.values() if box.shared_width(caption) > 0]
        if side == ABOVE:
            top = max((box.bottom for box in others if box.top < caption.top - 2), default=0)
            band = self._under_any_table(caption._replace(top=top, bottom=caption.top - 1))
        else:
            end = min((b.top for b in others if b.top > caption.top + 2), default=len(self._ink))
            band = caption._replace(top=caption.bottom + 1, bottom=end)
        # A short caption may stand at the edge of its column, and its picture in the middle.
        reach = band._replace(right=max(band.right, min(band.left + 200, self._free(band).right)))
        if self._part(caption._replace(right=reach.right)).any():  # its picture is beside it
            reach = band
        if not (seed := self._trimmed(reach)) or seed.shared_height(caption) < -NEAR:
            return None
        wide = self._widened(band._replace(top=seed.top, bottom=seed.bottom), anchor)
        tall = self._heightened(wide)
        return self._trimmed(
            wide._replace(top=max(tall.top, band.top), bottom=min(tall.bottom, band.bottom))
        )

    def _beside(self, anchor: Block) -> Box | None:
        caption = self._text[anchor]
        free = self._free(caption._replace(top=caption.top - 1), anchor)
        left, right = free._replace(right=caption.left - 2), free._replace(left=caption.right + 2)
        band = max(left, right, key=lambda box: self._part(box).sum())
        if band.width < 2 * LEAST or not self._part(band).any():
            return None
        tall = self._heightened(band)
        for block in self._captions & self._text.keys() - {anchor}:  # the next one down the side
            box = self._text[block]
            if box.shared_width(caption) > 0 and box.top > caption.top:
                tall = tall._replace(bottom=min(tall.bottom, box.top - GUTTER))
            elif box.shared_width(caption) > 0:
                tall = tall._replace(top=max(tall.top, caption.top - GUTTER))
        picture = self._trimmed(tall)
        return picture if picture and picture.shared_width(caption) > -2 * NEAR else None

    def _erase_banner(self, margin: Box) -> None:
        """A running head may lie on a strip of colour."""
        for start, end in _runs(self._ink.mean(axis=1) > 0.7):
            if start < margin.bottom and margin.top < end < start + 60:
                self._ink[start:end] = False

    def _erase_frame(self, caption: Box) -> None:
        """A frame around picture and caption shows as lines that run past the caption."""
        rows = self._ink[max(int(caption.top) - 4, 0) : int(caption.bottom) + 2]
        for start, end in _runs(rows.all(axis=0)) if len(rows) else ():
            if end - start <= RULE:
                self._ink[:, max(start - 1, 0) : end + 1] = False

    def _under_any_table(self, band: Box) -> Box:
        """A table has its caption above it, and ends at the widest blank strip."""
        for block, box in self._text.items():
            if box.bottom == band.top and block.text.lower().startswith("table"):
                gaps = _runs(~self._part(band).any(axis=1))[1:-1]
                start, _ = max(gaps, key=lambda gap: gap[1] - gap[0], default=(0, 0))
                return band._replace(top=band.top + start)
        return band

    def _free(self, band: Box, own: Block | None = None) -> Box:
        """As wide as no text is in its way."""
        level = [b for k, b in self._text.items() if b.shared_height(band) > 2 and k is not own]
        left = max((box.right for box in level if box.right <= band.left + 2), default=0)
        ends = (box.left for box in level if box.left >= band.right - 2)
        return band._replace(left=left, right=min(ends, default=self._ink.shape[1]))

    def _widened(self, band: Box, anchor: Block) -> Box:
        """Up to the text beside it, or to the gutter before another caption's picture or table."""
        free = self._free(band)
        gaps = [
            free.left + (start + end) / 2
            for start, end in _runs(~self._part(free).any(axis=0))
            if end - start >= GUTTER
        ]
        middle = self._ink.shape[1] / 2
        for block, box in self._text.items():
            if block is anchor or not LABEL.match(block.text) or box.shared_width(band) > 0:
                continue
            between = sorted((min(box.right, band.right), max(box.left, band.left)))
            if cuts := [gap for gap in gaps if between[0] - 20 < gap < between[1] + 20]:
                cut = min(cuts, key=lambda gap: abs(gap - middle))
                is_right = box.left > band.left
                theirs = self._heightened(box._replace(top=box.top - 2, bottom=box.bottom + 2))
                if theirs.shared_height(band) > LEAST:
                    limit = (
                        {"right": min(free.right, cut)}
                        if is_right
                        else {"left": max(free.left, cut)}
                    )
                    free = free._replace(**limit)
        return free

    def _heightened(self, band: Box) -> Box:
        """As high as no text is in its way."""
        over = [box for box in self._text.values() if box.shared_width(band) > 2]
        top = max((box.bottom for box in over if box.bottom <= band.top + 2), default=0)
        ends = (box.top for box in over if box.top >= band.bottom - 2)
        return band._replace(top=top, bottom=min(ends, default=len(self._ink)))

    def _trimmed(self, box: Box) -> Box | None:
        """Down to its ink, less any rule above or below."""
        box = Box(*(max(int(side), 0) for side in box))
        part = self._part(box)
        rows = _runs(part.any(axis=1))
        thick = [at for at, (start, end) in enumerate(rows) if end - start > RULE]
        if not thick:
            return None
        top, bottom = rows[thick[0]][0], rows[thick[-1]][1]
        columns = np.flatnonzero(part[top:bottom].any(axis=0)).tolist()
        found = Box(
            box.left + columns[0], box.top + top, box.left + columns[-1] + 1, box.top + bottom
        )
        return found if min(found.width, found.height) >= LEAST else None


def _runs(marked: Bools | np.bool_) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
