"""The pages. They only show; their script changes things through the API."""

from pathlib import Path
from typing import Annotated, Any, get_args
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from jinja2 import Environment, PackageLoader, StrictUndefined

from sightword.library.decisions import USER
from sightword.library.entries import Entry
from sightword.options import MIN_SCORE, Kind
from sightword.web.marking import marked
from sightword.web.service import MAX_UPLOAD, Filtered, Number, Served, Service

PER_PAGE, SIMILAR = 60, 12

router = APIRouter(include_in_schema=False)
_TEMPLATES = Environment(
    loader=PackageLoader("sightword.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(name: str, status: int = 200, **values: Any) -> Response:
    html = _TEMPLATES.get_template(f"{name}.html").render({"page": name, "q": ""} | values)
    return Response(
        html.encode(errors="replace"), status, {"Cache-Control": "no-store"}, "text/html"
    )


def _card(service: Service, entry: Entry, min_score: float = MIN_SCORE) -> dict[str, Any]:
    tags = service.library.entries.shown(entry, min_score)
    name = Path(entry.place.source).name
    return {
        "number": entry.number,
        "tags": tags,
        "name": f"{tags.label or entry.place.part} in {name}" if entry.place.part else name,
        "words": [term.term for term in tags.terms if term.score >= MIN_SCORE],
        "captions": entry.picture.captions,
        "preview": tags.kind and f"/api/pictures/{entry.number}/preview?v={entry.version}",
    }


@router.get("/")
def gallery(
    request: Request,
    service: Served,
    filters: Filtered,
    number: Annotated[int, Query(alias="page", ge=1, le=10**9)] = 1,
) -> Response:
    library, matches = service.library, service.search(filters)
    if matches is None or (not matches and not len(library)):
        return page("empty", library=library.path)

    def link(**changes: Any) -> str:
        """To the same search with other values, from its first page."""
        values = {name: request.query_params.getlist(name) for name in request.query_params}
        kept = {name: value for name, value in (values | {"page": None} | changes).items() if value}
        return "/?" + urlencode(kept, doseq=True)

    last = max(-(-len(matches) // PER_PAGE), 1)
    start = (min(number, last) - 1) * PER_PAGE
    asked = set(map(library.entries.forms.key, (*filters.term, filters.q, *filters.q.split())))
    return page(
        "gallery",
        q=filters.q,
        filters=filters,
        total=len(matches),
        can_review=filters.q and library.browser.to_review(filters.q, 1)[0],
        cards=[_card(service, entry) for entry in matches[start : start + PER_PAGE].entries()],
        like=filters.like and _card(service, service.entry(filters.like)),
        kinds=[kind for kind in get_args(Kind) if library.entries.has_kind(kind)],
        common=[
            term for term in library.browser.common_terms(matches.numbers) if term not in asked
        ],
        number=min(number, last),
        last=last,
        link=link,
    )


@router.get("/pictures/{number}")
def picture(service: Served, number: Number) -> Response:
    library, entry = service.library, service.entry(number)
    card, key = _card(service, entry, 0), library.entries.forms.key
    decisions, terms = library.entries.decisions(number), card["tags"].terms
    own = set(map(key, entry.keywords))
    # In the model's order, so that no row moves when it is decided.
    places = {key(term.term): at for at, term in enumerate(entry.tags.terms)}
    places |= {k: places[d.replaces] for k, d in decisions.items() if d.replaces in places}
    rows = [
        {
            "term": term,
            "decision": decisions.get(key(term.term)),
            "is_own": key(term.term) in own,
            "broader": library.browser.broader(term),
            "evidence": [source for source in term.evidence if source not in USER],
        }
        for term in sorted(terms, key=lambda term: places.get(key(term.term), -1))
    ]
    similar = library.find(like=number)[:SIMILAR].entries() if entry.record.get("kind") else ()
    return page(
        "picture",
        card=card,
        path=entry.place.id,
        has_text=entry.picture.has_text,
        rows=rows,
        rejected=[decision.term for decision in decisions.values() if decision.is_rejected],
        marked=lambda text: marked(text, terms, key),
        similar=[_card(service, other) for other in similar],
    )


@router.get("/review")
def review(service: Served, term: Annotated[str, Query(max_length=200)] = "") -> Response:
    library = service.library
    if not len(library):
        return page("empty", library=library.path)
    common = [] if term.strip() else library.browser.common_terms(library.everything().numbers, 40)
    return page("review", term=term.strip(), common=common)


@router.get("/try")
def try_it() -> Response:
    return page("try", limit=MAX_UPLOAD)
