"""Static HTML pages. Text is escaped unless it is `Html`, and nothing loads from elsewhere."""

import base64
import html
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template


class Html(str):
    """Markup that is safe as it is."""


def element(name: str, *children: object, **attributes: object) -> Html:
    """Write `class_` for "class"."""
    given = "".join(f' {key.rstrip("_")}="{html.escape(str(v))}"' for key, v in attributes.items())
    if name in ("img", "input"):
        return Html(f"<{name}{given}>")
    inside = "".join(c if isinstance(c, Html) else html.escape(str(c)) for c in children)
    return Html(f"<{name}{given}>{inside}</{name}>")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    head = element("tr", *(element("th", cell, scope="col") for cell in header))
    body = (element("tr", *(element("td", cell) for cell in row)) for row in rows)
    grid = element("table", element("thead", head), element("tbody", *body))
    return element("div", grid, class_="wide")


def embedded(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def write_page(path: Path, title: str, parts: Iterable[Html]) -> None:
    template = Template(Path(__file__).with_name("page.html").read_text("utf-8"))
    page = template.substitute(title=html.escape(title), body="\n".join(parts))
    path.write_text(page, "utf-8", errors="backslashreplace")
