"""Scores the PDF reader against the JATS beside each PDF: python benchmarks/pdf.py FOLDER

With --sheet FILE it draws all the figures on one sheet, to be judged by eye.
"""

import argparse
import re
import time
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import pypdfium2
from PIL import Image, ImageDraw

from sightword import read
from sightword.licences import read_licence

SAME, CELL, COLUMNS = 0.9, 250, 8


def letters(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text or "").lower())


def is_same(one, other):
    return SequenceMatcher(None, letters(one), letters(other), autojunk=False).ratio() >= SAME


def compare(found, truth, counts):
    counts.update(figures=len(truth), found=len(found))
    for true in truth:
        match = next((f for f in found if is_same(f.caption, true.caption)), None)
        missed = [
            s for s in true.context if not (match and any(is_same(s, t) for t in match.context))
        ]
        counts.update(right=bool(match), sentences=len(true.context), missed=len(missed))
        if not match:
            print(f"Caption missed: {true.id} {true.caption!r:.100}")
    if found and truth:
        ours, true = found[0], truth[0]
        agreed = {
            "title": is_same(ours.title, true.title),
            "authors": is_same(" ".join(ours.authors), " ".join(true.authors)),
            "doi": ours.doi == true.doi,
            "licence": len(
                {getattr(read_licence(p.licence or ""), "terms", 0) for p in (ours, true)}
            )
            == 1,
        }
        counts.update(agreed, articles=1)
        for name in (name for name, is_right in agreed.items() if not is_right):
            print(f"{ours.id}: {getattr(ours, name)!r:.200} for {getattr(true, name)!r:.200}")


def contact_sheet(figures, path):
    sheet = Image.new("RGB", (COLUMNS * CELL, -(-len(figures) // COLUMNS) * CELL), "#99a")
    for at, figure in enumerate(figures):
        x, y = at % COLUMNS * CELL, at // COLUMNS * CELL
        if figure.image:
            figure.image.thumbnail((CELL - 8, CELL - 20))
            sheet.paste(figure.image, (x + 4, y + 16))
        ImageDraw.Draw(sheet).text((x + 4, y + 2), figure.id[-30:], "black")
    sheet.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sheet")
    arguments = parser.parse_args()
    paths, counts = sorted(arguments.folder.glob("*.pdf")), Counter()
    pages = sum(len(pypdfium2.PdfDocument(path)) for path in paths)
    for images in (False, True):
        start = time.perf_counter()
        found = [list(read(path, images=images)) for path in paths]
        print(f"Pages a second, images={images}: {pages / (time.perf_counter() - start):.0f}")
    for path, figures in zip(paths, found, strict=True):
        # One publisher marks its tables up as figures.
        truth = [f for f in read(path.with_suffix(".xml")) if "Table" not in (f.label or "")]
        compare(figures, truth, counts)
    print(
        f"{counts['right']} of {counts['figures']} figures with the right caption, and "
        f"{counts['found'] - counts['right']} others; "
        f"{1 - counts['missed'] / counts['sentences']:.0%} of {counts['sentences']} sentences"
    )
    print({name: counts[name] for name in ("articles", "title", "authors", "doi", "licence")})
    if arguments.sheet:
        contact_sheet([figure for figures in found for figure in figures], arguments.sheet)


if __name__ == "__main__":
    main()
