"""The JSON API. The pages use it for all that they change."""

from typing import Annotated, Literal

from fastapi import APIRouter, File, Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field

from sightword.errors import UsageError
from sightword.options import MIN_SCORE, TOP, Use
from sightword.records import Packed, Picture
from sightword.web import schemas
from sightword.web.previews import Size, preview
from sightword.web.service import LARGEST_NUMBER, Filtered, Number, Served, as_json

router = APIRouter(prefix="/api")


@router.get("/openapi.json", include_in_schema=False)
def description(request: Request) -> Response:
    return as_json(request.app.openapi())


@router.post("/tag", response_model=schemas.Record)
async def tag(
    service: Served,
    image: Annotated[UploadFile | None, File()] = None,
    caption: Annotated[list[str] | None, Form()] = None,
    context: Annotated[list[str] | None, Form()] = None,
    candidates: Annotated[list[str] | None, Form()] = None,
    top: Annotated[int, Form(ge=1)] = TOP,
    min_score: Annotated[float, Form(ge=0, le=1)] = MIN_SCORE,
    use: Annotated[Use, Form()] = "auto",
) -> Response:
    """Tag a picture, a caption or both, as `sightword tag` does. Nothing is stored."""
    name = image.filename if image else None
    content = Packed(await image.read(), name) if image and name else None
    captions = [text for text in caption or () if text.strip()]
    picture = Picture(
        content,
        name or None,
        caption=captions[0] if len(captions) == 1 else captions or None,
        context=[text for text in context or () if text.strip()],
        candidates=candidates,
    )
    tags = await service.tag(picture, top=top, min_score=min_score, use=use)
    return as_json(tags.to_dict(), 422 if tags.error else 200)


@router.get("/search", response_model=list[schemas.Stored])
def search(
    service: Served,
    filters: Filtered,
    offset: Annotated[int, Query(ge=0, le=LARGEST_NUMBER)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 60,
) -> Response:
    """The best matches first. The header X-Total-Count says how many there are in all."""
    matches = service.search(filters)
    entries = matches[offset : offset + limit].entries() if matches else ()
    records = [service.record(entry, filters.min_score) for entry in entries]
    return as_json(records, headers={"X-Total-Count": str(len(matches or ()))})


@router.get("/suggest")
def suggest(service: Served, q: Annotated[str, Query(max_length=1000)] = "") -> list[str]:
    """The library's words that start with `q`."""
    return service.library.browser.suggestions(q) if service.library.path.exists() else []


@router.get("/pictures/{number}", response_model=schemas.Stored)
def picture(
    service: Served, number: Number, min_score: Annotated[float, Query(ge=0, le=1)] = MIN_SCORE
) -> Response:
    """One picture's record, as you have corrected it."""
    return as_json(service.record(service.entry(number), min_score))


@router.get("/pictures/{number}/preview", response_class=Response)
def picture_preview(service: Served, number: Number, size: Size = "small", v: str = "") -> Response:
    """A JPEG, without the original's metadata."""
    entry = service.entry(number)
    keeping = "private, max-age=31536000, immutable" if v == entry.version else "no-store"
    return Response(preview(entry, size), 200, {"Cache-Control": keeping}, "image/jpeg")


@router.get("/review", response_model=list[schemas.Stored])
def review(
    service: Served,
    term: Annotated[str, Query(max_length=1000)],
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Response:
    """The pictures whose `term` you have not decided, the least certain first."""
    library = service.library
    total, scored = library.browser.to_review(term, limit) if library.path.exists() else (0, [])
    records = [service.record(service.entry(n), 0) | {"score": round(s, 2)} for n, s in scored]
    return as_json(records, headers={"X-Total-Count": str(total)})


class Correction(BaseModel):
    pictures: list[Annotated[int, Field(ge=1, le=LARGEST_NUMBER)]] = Field(
        min_length=1, max_length=10_000, description="Their `number`s."
    )
    action: Literal["accept", "add", "reject", "rename", "mark", "clear"] = Field(
        description="`mark` sets `visible` and `keyword` apart; `clear` leaves it to the model."
    )
    term: str
    to: str | None = Field(None, description="The new name, for `rename`.")
    visible: bool | None = None
    keyword: bool | None = None


class Made(BaseModel):
    correction: int | None = Field(None, ge=1, le=LARGEST_NUMBER, description="Null for no change.")


class Reverted(BaseModel):
    pictures: list[int]


@router.post("/corrections")
def correct(service: Served, asked: Correction) -> Made:
    """Decide one term for some pictures."""
    numbers = [service.entry(number).number for number in asked.pictures]
    library, term = service.library, asked.term
    if asked.action == "rename":
        return Made(correction=library.rename(numbers, term, asked.to or ""))
    if asked.action == "mark":
        if asked.visible is None and asked.keyword is None:
            raise UsageError("mark needs visible, keyword or both")
        return Made(correction=library.mark(numbers, term, asked.visible, asked.keyword))
    decide = {"reject": library.reject, "clear": library.clear}.get(asked.action, library.accept)
    return Made(correction=decide(numbers, term))


@router.post("/corrections/undo")
def undo(service: Served, made: Made | None = None) -> Reverted:
    """Take back a correction; by default the latest."""
    return Reverted(pictures=service.library.revert(made.correction if made else None))
