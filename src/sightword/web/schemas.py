"""The records of the API, for its OpenAPI description. `Tags.to_dict` makes them."""

from pydantic import BaseModel, ConfigDict

from sightword.options import Kind


class Term(BaseModel):
    term: str
    visible: float
    keyword: float | None
    concept: str | None
    specific: str | None
    wikidata: str | None
    evidence: list[str]


class Record(BaseModel):
    """As `sightword tag` writes it. It has further fields where they are known."""

    model_config = ConfigDict(extra="allow")

    id: str | None
    caption: str | list[str] | None
    context: list[str]
    kind: Kind | None
    error: str | None
    terms: list[Term]


class Stored(Record):
    path: str
    number: int
