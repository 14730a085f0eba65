"""Writes small PDFs by hand. Places are in points from the top left of an A4 page."""

import textwrap

FILLER = "The animals were kept in shallow tanks and were fed twice a day on small fish. "


def text(x, y, words, size=10, width=50, bold=False):
    """Lines are given, or wrapped at `width` letters. "\\1" stands for the ligature "fi"."""
    lines = textwrap.wrap(words, width) if isinstance(words, str) else words
    escaped = (line.replace("(", r"\(").replace(")", r"\)") for line in lines)
    return "".join(
        f"BT /{'B' if bold else 'R'} {size} Tf {x} {842 - y - at * size * 1.2} Td ({line}) Tj ET\n"
        for at, line in enumerate(escaped)
    )


def box(x, y, width, height, colour="1 0 0"):
    return f"q {colour} rg {x} {842 - y - height} {width} {height} re f Q\n"


def write_pdf(path, *pages, trailer=""):
    def font(name):
        return f"<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding<</Differences[1/fi]>>>>"

    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<</R{font('Helvetica')}/B{font('Helvetica-Bold')}>>>>>>",
            f"<</Length {len(page)}>>stream\n{page}\nendstream",
        ]
    content, offsets = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        offsets += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{offsets}"
    end = f"trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(content)}\n%%EOF"
    path.write_bytes((content + table + end).encode("latin-1"))
    return path
