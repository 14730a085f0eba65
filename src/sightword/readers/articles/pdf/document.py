"""An open PDF file: its pages as text, and as pixels."""

import ctypes
import mmap
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from sightword.arrays import Bools
from sightword.errors import InputError
from sightword.readers.articles.pdf.blocks import Page, blocks_of, set_margins_apart
from sightword.readers.articles.pdf.boxes import Box
from sightword.readers.articles.pdf.lines import lines_of
from sightword.readers.articles.pdf.regions import Region

MAX_BYTES, MAX_PAGES, MAX_POINTS = 1_000_000_000, 2000, 7200
DPI, MOST_PIXELS, PADDING = 300, 4000, 1.5

# PDFium may be used by one thread at a time, whatever the document.
_LOCK = threading.RLock()
_ENCRYPTED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
_IN_XMP = {
    "doi": re.compile(rb"<(?:prism|pdfx|crossmark):doi>([^<]{1,200})", re.IGNORECASE),
    "rights": re.compile(
        rb"(?:cc:license|xmpRights:WebStatement)[^<\s]?[^<]{0,30}?(http[^<\"'\s]+)"
    ),
}


class Document:
    def __init__(self, path: str) -> None:
        self._path = Path(path)
        if not (size := self._path.stat().st_size):
            raise InputError("the file is empty")
        if size > MAX_BYTES:
            raise InputError(f"the PDF is over the limit of {MAX_BYTES // 10**9} GB")
        with _calling():
            self._pdf = pdfium.PdfDocument(self._path.open("rb"), autoclose=True)

    def close(self) -> None:
        with _LOCK:
            self._pdf.close()

    def metadata(self) -> dict[str, str]:
        stated: dict[str, str] = {}
        with (
            self._path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            for name, pattern in _IN_XMP.items():  # PDFium does not give the XMP
                if found := pattern.search(content):
                    stated[name] = found[1].decode(errors="replace")
        for name in ("doi", "Title", "Author", "Subject", "Keywords"):
            with _calling(), suppress(UnicodeError):
                stated.setdefault(name, self._pdf.get_metadata_value(name))
        return stated

    def pages(self) -> list[Page]:
        with _calling():
            count = len(self._pdf)
        if count > MAX_PAGES:
            raise InputError(f"the PDF is over the limit of {MAX_PAGES:,} pages")
        pages = []
        for number in range(count):
            with self._page(number) as page:
                left, bottom, right, top = page.get_bbox()
                if (
                    not 0
                    < min(right - left, top - bottom)
                    <= max(right - left, top - bottom)
                    <= MAX_POINTS
                ):
                    raise InputError(
                        f"page {number + 1} is empty, or over {MAX_POINTS // 72} inches"
                    )
                text = page.get_textpage()  # must outlive its handle
                lines = lines_of(text.raw, _own_objects(page))
                pages.append(
                    Page(number, Box(left, -top, right, -bottom), blocks_of(number, lines))
                )
        set_margins_apart(pages)
        return pages

    def has_bitmap(self) -> bool:
        with self._page(0) as page:
            return any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))

    def ink(self, number: int) -> Bools:
        with self._page(number) as page:
            pixels = page.render(grayscale=True, draw_annots=False).to_numpy().squeeze()
            paper = np.bincount(pixels.ravel())[200:]
            return pixels < (200 + paper.argmax() if paper.any() else 255) - 12

    def picture(self, region: Region) -> Image.Image:
        with self._page(region.page) as page:
            width, height = page.get_size()[:: -1 if region.turns % 2 else 1]
            box = region.box
            margins = (box.left, height - box.bottom, width - box.right, box.top)
            return page.render(
                min(DPI / 72, MOST_PIXELS / max(box.width, box.height)),
                rotation=90 * region.turns,
                crop=[max(margin - PADDING, 0) for margin in margins],
                draw_annots=False,
            ).to_pil()

    @contextmanager
    def _page(self, number: int) -> Iterator[Any]:
        with _calling():
            page = self._pdf[number]
            try:
                if page.get_rotation():  # it is the text that says which way is up
                    page.set_rotation(0)
                yield page
            finally:
                page.close()


def _own_objects(page: Any) -> set[int]:
    """The addresses of the page's own objects. Others are in a drawing that was placed on it."""
    raw, handle = pdfium.raw, page.raw
    objects = (
        raw.FPDFPage_GetObject(handle, at) for at in range(raw.FPDFPage_CountObjects(handle))
    )
    return {ctypes.addressof(own.contents) for own in objects if own}


@contextmanager
def _calling() -> Iterator[None]:
    try:
        with _LOCK:
            yield
    except pdfium.PdfiumError as error:
        if getattr(error, "err_code", None) in _ENCRYPTED:
            raise InputError("the PDF is encrypted, and needs a password") from error
        raise InputError("the file is damaged, or is no PDF") from error
