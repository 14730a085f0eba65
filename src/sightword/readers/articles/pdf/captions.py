"""Tells captions from sentences that start with a figure's name, and gathers all of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sightword.licences import own_notice
from sightword.readers.articles.pdf.blocks import LABEL, Block, Page

_AFTER_LABEL = re.compile(r"\s*(?:[.:|](?!\d)|[-\u2013\u2014](?=\s|[A-Z][a-z]))[\s.:|]*")
_PANELS = r"(?:\s?\(?[A-Za-z](?:[-,\u2013] ?[A-Za-z])*\b\)?)?"
_IS_SENTENCE = re.compile(
    rf"{_PANELS}(?:[,;)]| (?:and|in|of|is|are|was|has|can|also|further|clearly|shows?|gives?|"
    r"(?:present|illustrat|depict|display|demonstrat|indicat|summari[sz]|compar|provid|reveal|"
    r"represent|describ|report|suggest|highlight|outlin|exhibit|confirm)(?:e?s|ed|e)?)\b)"
).match
_CONTINUED = re.compile(
    r"[(\[]?(?:(?:Fig(?:ure|\.)? ?\d+\.? )?cont(?:inued|['\u2019]?d)?\b\.?"
    r"(?: (?:on|from)(?: the)? \w+ page| overleaf)?(?=\s*(?:$|[.)\]]|\(?(?-i:[A-Z])))"
    r"|(?:see )?(?:legend|figure|caption) (?:continued )?on (?:the )?\w+ page)[.)\]\s]*",
    re.IGNORECASE,
)
_ENDS_CONTINUED = re.compile(rf"\s*{_CONTINUED.pattern}$", re.IGNORECASE)
_OWN_DOI = re.compile(
    r"\s*(?:doi: ?)?(?:doi:|https?://(?:dx\.)?doi\.org/)\S+\.g?\d{3}$", re.IGNORECASE
)
_LEADS_TO_REFERENCE = re.compile(r"(?:\b(?:in|see|and|of|from|to|with|by)|\()$")


@dataclass
class Caption:
    """Attributes:
    blocks: its text; the first starts with the label.
    anchors: where its picture may be: by the first block, or by the label on another page.
    """

    label: str
    blocks: list[Block]
    anchors: list[Block]

    @property
    def lines(self) -> list[str]:
        """Without the label, and without notes on where the rest is."""
        lines: list[str] = []
        for block in self.blocks:
            own = [_rest(block.texts[0]), *block.texts[1:]]
            own[0] = own[0][start.end() :] if (start := _CONTINUED.match(own[0])) else own[0]
            own[-1] = _OWN_DOI.sub("", _ENDS_CONTINUED.sub("", own[-1]))
            lines += filter(None, own)
        return lines


def find_captions(pages: Sequence[Page], body: float) -> list[Caption]:
    rivals: dict[tuple[str, str, str], list[tuple[float, Block]]] = {}
    before = None
    for block in (block for page in pages for block in page.blocks):
        label = LABEL.match(block.text)
        if label and label["kind"].lower() != "table" and (odds := _odds(block, before, body)):
            key = label["series"].lower(), label["kind"][0].lower(), label["number"] or ""
            rivals.setdefault(key, []).append((odds, block))
        elif block.is_prose and block.is_set_in(body):
            before = block
    # An article also lists the figures of its supplement, without showing them.
    own = {k: v for k, v in rivals.items() if not k[0].startswith("s") and k[2][:1] not in "S"}
    captions = [_caption(some, pages, body) for some in (own or rivals).values()]
    return sorted(captions, key=lambda caption: _place(caption.label))


def credit_lines(captions: Sequence[Caption], pages: Sequence[Page], body: float) -> list[str]:
    """For each caption, the short notices of rights that stand by it or by its picture."""
    found: list[list[str]] = [[] for _ in captions]
    taken = {block for caption in captions for block in caption.blocks}
    for number in {caption.blocks[0].page for caption in captions}:
        for block in pages[number].blocks:
            is_running_text = block.is_set_in(body) and len(block.lines) > 2
            if block in taken or is_running_text or not own_notice(block.text):
                continue
            distances = [
                (max(-own.box.shared_height(block.box), 0), at)
                for at, caption in enumerate(captions)
                for own in caption.blocks
                if own.page == number
                and own.box.shared_width(block.box) > -100
                # The article's own notice is on its first page, or below all else.
                and (
                    (block.box.top < own.box.top and number)
                    or own.box.shared_height(block.box) > -30
                )
            ]
            if distances:
                found[min(distances)[1]].append(block.text)
    return [" ".join(lines) for lines in found]


def _place(label: str) -> tuple[str, list[int]]:
    return re.sub(r"[\W\d]|ure|ura|s\b|figure supplement", "", label.lower()), list(
        map(int, re.findall(r"\d+", label))
    )


def _rest(text: str) -> str:
    if not (label := LABEL.match(text)):
        return text
    mark = _AFTER_LABEL.match(text, label.end())
    return text[(mark or label).end() :].strip()


def _odds(block: Block, before: Block | None, body: float) -> float:
    """Above 0 if it may be a caption. `before` is the running text that came last."""
    text, words = block.text, [word for line in block.lines for word in line.words]
    label = LABEL.match(text)
    assert label
    is_marked, rest = bool(_AFTER_LABEL.match(text, label.end())), _rest(text)
    is_set_off = any(word.font != words[0].font for word in words[2:4]) or not block.is_set_in(body)
    if re.search(r"(?:\. ?){5}", text):  # a list of figures
        return 0
    if not is_marked and rest:
        is_glued = text[label.end()] not in " ("
        if is_glued or _IS_SENTENCE(text, label.end()) or (rest[0].islower() and not is_set_off):
            return 0
    if not is_set_off and before and _LEADS_TO_REFERENCE.search(before.text):
        return 0.5  # "... as shown in", and in the next column "Figure 2. This means ..."
    return (1 + is_marked + is_set_off) / (10 if block.is_drawn else 1)


def _caption(rivals: list[tuple[float, Block]], pages: Sequence[Page], body: float) -> Caption:
    def is_sequel(block: Block) -> bool:
        found = _CONTINUED.match(rest := _rest(block.text))
        return bool(found and (found.end() == len(rest) or "previous" not in found[0]))

    wholes = {block: _with_neighbours(block, pages[block.page], body) for _, block in rivals}
    is_bare = {block: len(own) == 1 and not _rest(block.text) for block, own in wholes.items()}
    _, main = max(rivals, key=lambda r: (not is_sequel(r[1]) and not is_bare[r[1]], r[0]))
    others = [block for block in wholes if block is not main]
    blocks = wholes[main] + [part for b in others if is_sequel(b) for part in wholes[b]]
    if len(blocks) == len(wholes[main]):
        blocks += _run_on(blocks[-1], pages, body)
    label = LABEL.match(main.text)
    assert label
    anchors = [main, *(block for block in others if is_sequel(block) or is_bare[block])]
    return Caption(label["label"].rstrip(". "), blocks, anchors)


def _with_neighbours(first: Block, page: Page, body: float) -> list[Block]:
    """With its further paragraphs, and its second column."""
    blocks = [first]
    for block in page.blocks[page.blocks.index(first) + 1 :]:
        last = blocks[-1]
        is_bare = not _rest(last.text)
        if block.turns != last.turns or LABEL.match(block.text):
            continue
        is_under = -2 < block.box.top - last.box.bottom < (1.5 if is_bare else 0.9) * last.size
        is_under &= abs(block.box.left - last.box.left) < 3 * last.size
        is_beside = abs(block.box.top - first.box.top) < 2 and last.is_cut_off
        is_beside &= 0 < block.box.left - last.box.right < 4 * last.size
        is_alike = block.is_set_in(last.size) and not block.is_set_in(body)
        is_text = len(block.text.split()) > 3 or block.text.endswith(".")
        if is_text and ((is_under and is_bare) or (is_alike and (is_under or is_beside))):
            blocks.append(block)
    return blocks


def _run_on(last: Block, pages: Sequence[Page], body: float) -> Iterator[Block]:
    """What is left of a caption at the top of the next page."""
    if last.turns or last.page + 1 == len(pages):
        return
    page, following = pages[last.page], pages[last.page + 1]
    is_lowest = not any(b.is_prose and b.box.top > last.box.bottom for b in page.blocks)
    is_lowest &= last.box.bottom > page.box.bottom - 0.2 * page.box.height
    upright = [block for block in following.blocks if not block.turns]
    top = min(upright, key=lambda block: (round(block.box.top / 4), block.box.left), default=None)
    if not (is_lowest and top and top.is_set_in(last.size)) or LABEL.match(top.text):
        return
    # With small type on this page too, it is the references or a table that go on.
    is_shared = last.is_set_in(body) or any(
        b.is_prose and b.is_set_in(last.size) and not b.is_drawn and not LABEL.match(b.text)
        for b in page.blocks
        if b is not last
    )
    is_unfinished = last.is_cut_off and not last.text.endswith(".")
    is_text = top.is_prose or top.text.endswith(".")
    goes_on = (is_unfinished and top.text[0].islower()) or re.match(r"\([B-Zb-z]\) ", top.text)
    if is_text and (goes_on or not is_shared):
        yield from _with_neighbours(top, following, body)
