"""Gathers a page's lines into blocks: paragraphs, captions, headings and loose labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sightword.readers.articles.pdf.boxes import Box
from sightword.readers.articles.pdf.lines import Line, as_line

LABEL = re.compile(
    r"(?P<label>(?P<series>(?i:supplementa\w+ |extended data |appendix |(?:appendix|box) \d+\W)?)"
    r"(?P<kind>(?i:f ?i ?g(?: ?u ?r ?[ea])?s?|table|scheme|plate))\b\.? ?"
    r"(?P<number>[A-Z]?\d{1,3}(?:[-.\u2013]\d{1,2})?(?!\d)"
    r"(?:[a-h](?=[.:] [A-Z])|\W{1,3}figure supplement \d+)?+"
    r"|[IVX]{1,4}\b|(?<=ure)(?=[.:] [A-Z])))"
    r"(?! ?[-\u2013\u2014] ?(?:source|video))"
)
# The step from line to line, in units of their size. Manuscripts are double-spaced.
MOST_LEADING, USUAL_LEADING = 2.6, 1.6


@dataclass(eq=False)
class Block:
    page: int
    lines: list[Line]
    box: Box

    @cached_property
    def size(self) -> float:
        return sorted(line.size for line in self.lines)[len(self.lines) // 2]

    @property
    def turns(self) -> int:
        return self.lines[0].turns

    @property
    def is_drawn(self) -> bool:
        return self.lines[0].words[0].is_drawn

    @property
    def is_cut_off(self) -> bool:
        """Its last line is full, so it may go on elsewhere."""
        last = self.lines[-1]
        return len(last.words) > 3 and last.box.right > self.box.right - 0.15 * self.box.width

    def is_set_in(self, size: float) -> bool:
        return abs(self.size - size) < 0.04 * size

    @cached_property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    @cached_property
    def text(self) -> str:
        return " ".join(self.texts)

    @cached_property
    def is_prose(self) -> bool:
        """Running text, and not the words in a picture."""
        longest = max(len(re.findall(r"[^\W\d]{2,}", text)) for text in self.texts)
        return longest > 11 or (longest > 4 and len(self.lines) > 1 and len(self.text) > 90)


@dataclass
class Page:
    """`margins` are its running heads and feet; `blocks` all else."""

    number: int
    box: Box
    blocks: list[Block]
    margins: list[Block] = field(default_factory=list)


def blocks_of(page: int, lines: Iterable[Line]) -> list[Block]:
    blocks: list[Block] = []
    for line in _without_overprint(list(lines)):
        for block in blocks[:-4:-1]:  # a formula or a label in the margin may have come between
            if block.is_drawn != line.words[0].is_drawn:
                continue
            if _ends_last_line(block, line):
                block.lines[-1] = as_line(block.lines[-1].words + line.words)
            elif _is_next_line(block, line):
                block.lines.append(line)
            else:
                continue
            block.box = block.box.joined(line.box)
            break
        else:
            blocks.append(Block(page, [line], line.box))
    return blocks


def _without_overprint(lines: list[Line]) -> list[Line]:
    """Some typesetters hide a copy of the caption under its label, for the list of bookmarks."""
    hidden: set[int] = set()
    for at, line in enumerate(lines):
        if line.words[0].text in ("Figure", "Fig.") and not line.words[0].is_drawn:
            level = {
                near
                for near, other in enumerate(lines[max(at - 12, 0) : at + 12], max(at - 12, 0))
                if abs(other.box.top - line.box.top) < 1 and not LABEL.match(other.text)
            }
            if any(abs(lines[near].box.left - line.box.left) < 1 for near in level):
                hidden |= level
                lines[at] = as_line(line.words[:2])
    return [line for at, line in enumerate(lines) if at not in hidden]


def _ends_last_line(block: Block, line: Line) -> bool:
    """After a wide gap: in a justified line, or between a label and its caption."""
    last = block.lines[-1]
    gap = line.box.left - last.box.right
    if last.turns != line.turns or last.box.shared_height(line.box) <= 0 or gap < -last.size:
        return False
    is_label = len(last.words) < 5 and LABEL.fullmatch(last.text.rstrip(".:| "))
    is_justified = len(block.lines) > 1 and line.box.left < block.box.right
    return bool(is_label and gap < 5 * last.size) or is_justified


def _is_next_line(block: Block, line: Line) -> bool:
    last = block.lines[-1]
    step = line.box.bottom - last.box.bottom
    is_full = len(last.words) > 3 and last.box.width > 0.85 * max(block.box.width, line.box.width)
    if len(block.lines) > 1:
        most = max(last.box.bottom - block.lines[-2].box.bottom, last.size) + 0.3 * last.size
        most = max(most, USUAL_LEADING * last.size * is_full)
    else:
        is_open = is_full and len(last.words) > 7 and last.words[-1].text[-1] != "."
        most = (MOST_LEADING if is_open else USUAL_LEADING) * last.size
    if (
        last.turns != line.turns
        or not 0.5 * last.size < step <= most
        or block.box.shared_width(line.box) <= 0
        or abs(line.size - last.size) > (0.13 if len(block.lines) == 1 else 0.07) * last.size
    ):
        return False
    # A reference may fall at the start of a line, but only after a line that was full.
    return is_full or line.words[0].text[0] not in "FTSEPAB" or not LABEL.match(line.text)


def set_margins_apart(pages: Sequence[Page]) -> None:
    """A running head or foot is at one height on several pages, and alike but for digits."""

    def key(page: Page, block: Block) -> tuple[str, int] | None:
        box, reach = block.box.turned(-block.turns), 0.13 * page.box.height
        is_at_edge = box.bottom < page.box.top + reach or box.top > page.box.bottom - reach
        is_at_side = box.right < page.box.left + 40 or box.left > page.box.right - 40
        if (is_at_edge or is_at_side) and len(block.lines) < 4 and not LABEL.match(block.text):
            return re.sub(r"[\W\d]", "", block.text), round((box.top - page.box.top) / 6)
        return None

    counts = Counter(own for page in pages for own in {key(page, block) for block in page.blocks})
    few = min(max(1, len(pages) // 4), 3)
    for page in pages:
        repeated = [b for b in page.blocks if (own := key(page, b)) and counts[own] > few]
        # The numbers on an axis repeat too, but with the page's text above and below them.
        text = [b.box for b in page.blocks if not (b.turns or b.is_drawn or b in repeated)]
        text = [box for box in text if box.width > 100]
        top, bottom = min((b.top for b in text), default=0), max((b.top for b in text), default=0)
        page.margins = [b for b in repeated if b.turns or not top < b.box.top < bottom]
        page.blocks = [block for block in page.blocks if block not in page.margins]


def body_size(pages: Sequence[Page]) -> float:
    """The size of the running text. The references, in smaller type, come last."""
    sizes: Counter[float] = Counter()
    for block in (block for page in pages[: 2 * len(pages) // 3 + 1] for block in page.blocks):
        sizes[round(block.size, 1)] += len(block.text) * (
            10 if block.is_prose and not block.is_drawn else 1
        )
    return max(sizes, key=lambda size: sizes[size], default=0)
