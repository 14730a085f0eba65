"""What goes in (`Picture`) and what comes out (`Tags`, with its `Term`s)."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from sightword.errors import InputError, UsageError

if TYPE_CHECKING:
    from PIL.Image import Image

    from sightword.arrays import Array

ImageSource: TypeAlias = "str | os.PathLike[str] | bytes | Image | Array"
Box: TypeAlias = Sequence[float]

# Boxes are often rounded, so one may overhang the picture by this much.
BOX_SLACK = 0.01
# Of one record: its caption, context and candidates together, and its candidates.
MAX_CHARACTERS, MAX_CANDIDATES = 200_000, 5_000


class Packed(bytes):
    """The content of a file inside a package, with a name for it: "package.zip/figure.jpg"."""

    name: str

    def __new__(cls, content: bytes, name: str = "") -> Packed:
        packed = super().__new__(cls, content)
        packed.name = name
        return packed


@dataclass(frozen=True)
class Picture:
    """A picture to name, and what is known about it.

    Attributes:
        image: a path, the bytes of a file, a PIL image or an array.
        id: comes back in the result. For a path, it defaults to that path.
        box: x, y, width and height as fractions of the upright picture; only that part is named.
        caption: one text, or several when several people described the picture.
        context: the sentences that refer to the picture.
        labels: what training reads, such as `nouns` and `concepts`. Tagging never looks at it.
        error: set by a reader on a row that it could not understand.
        origin: set by a reader, for messages: "photos.csv, line 3".
        candidates: score exactly these terms, and no others.
        label, title, authors, doi, licence: of a figure and its article; they come back as given.
        article: set by a reader on a figure: the path of its article.
        has_more_images: `image` is only the first of a figure's panels.
        credit: a line by a figure that says whose it is.
        kept: any values, by name; they come back as given.
    """

    image: ImageSource | None = None
    id: str | None = None
    box: Box | None = None
    caption: str | Sequence[str] | None = None
    context: Sequence[str] = ()
    labels: Mapping[str, Any] = field(default_factory=dict, repr=False)
    error: str | None = None
    origin: str | None = field(default=None, compare=False)
    candidates: Sequence[str] | None = None
    label: str | None = None
    title: str | None = None
    authors: Sequence[str] = ()
    doi: str | None = None
    licence: str | None = None
    article: str | None = field(default=None, compare=False)
    has_more_images: bool = False
    credit: str | None = None
    kept: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)

    def __post_init__(self) -> None:
        if self.box is not None:
            object.__setattr__(self, "box", _checked_box(self.box))
        for name in ("context", "candidates", "authors"):
            if isinstance(text := getattr(self, name), str):
                object.__setattr__(self, name, [text])
        if self.context is None:
            object.__setattr__(self, "context", ())
        if self.id is None:
            object.__setattr__(self, "id", self.path or self.origin)

    @property
    def path(self) -> str | None:
        image = self.image
        return os.fspath(image) if image is not None and isinstance(image, _PATHS) else None

    @property
    def image_name(self) -> str | None:
        return self.image.name if isinstance(self.image, Packed) else self.path

    @property
    def characters(self) -> int:
        return sum(map(len, (*self.captions, *self.context, *(self.candidates or ()))))

    def check_size(self) -> None:
        if self.characters > MAX_CHARACTERS:
            raise InputError(
                self.located(f"has text over the limit of {MAX_CHARACTERS:,} characters")
            )
        if len(self.candidates or ()) > MAX_CANDIDATES:
            raise InputError(self.located(f"has candidates over the limit of {MAX_CANDIDATES:,}"))

    def located(self, fault: str) -> str:
        """A message that says where the record is from, and that it `fault`."""
        if self.article:
            return f"{self.id}: the figure {fault}"
        return f"{self.origin}: the row {fault}" if self.origin else f"the record {fault}"

    @property
    def has_text(self) -> bool:
        return any(map(str.strip, (*self.captions, *self.context)))

    @property
    def captions(self) -> list[str]:
        return [self.caption] if isinstance(self.caption, str) else list(self.caption or ())


def is_part(box: Box | None) -> bool:
    """Whether a box picks out a thing, and is not just the whole picture."""
    return box is not None and min(box[2:]) < 1 - BOX_SLACK


def _checked_box(box: Box) -> tuple[float, float, float, float]:
    try:
        x, y, width, height = map(float, [] if isinstance(box, str | Mapping) else box)
    except (TypeError, ValueError, OverflowError):
        x = y = width = height = math.nan
    limit = 1 + BOX_SLACK
    if not (0 <= x < 1 and 0 <= y < 1 and 0 < width <= limit - x and 0 < height <= limit - y):
        raise UsageError(
            "box must be x, y, width and height, as fractions that lie within the picture "
            f"(such as [0.1, 0.2, 0.5, 0.6]), not {str(box)[:80]}"
        )
    return x, y, width, height


@dataclass(frozen=True)
class Explanation:
    """Why a term was given.

    Attributes:
        concepts: the detected concepts that it can name, with their probabilities.
        alternatives: the other names that were considered for it, with their `visible`.
        scores: the main probabilities that the ranker read.
    """

    concepts: dict[str, float]
    alternatives: dict[str, float]
    scores: dict[str, float]


@dataclass(frozen=True)
class Term:
    """A word or phrase for one thing in a picture.

    Attributes:
        term: the words, such as "tennis ball".
        visible: the chance that at least one of five describers would list it.
        keyword: the chance that an indexer would file the picture under it. None for a term
            found in the pixels alone.
        concept: its WordNet 3.0 noun synset, such as "dog.n.01".
        specific: the finest concept under it that we are sure of, such as "cocker spaniel".
        wikidata: its Wikidata item, where known.
        evidence: where it was found or confirmed: "pixels", "caption", "context".
        explanation: only when asked for.
        title: of its article in Wikipedia, once a `Categoriser` has found one.
    """

    term: str
    visible: float
    keyword: float | None = None
    concept: str | None = None
    specific: str | None = None
    wikidata: str | None = None
    evidence: tuple[str, ...] = ("pixels",)
    explanation: Explanation | None = field(default=None, hash=False)
    title: str | None = None

    @property
    def score(self) -> float:
        """What `min_score` and `top` go by."""
        return max(self.visible, self.keyword or 0)

    def to_dict(self, titled: bool = False) -> dict[str, Any]:
        record = vars(self) | {"evidence": list(self.evidence)}
        if not (titled or self.title):
            del record["title"]
        if record.pop("explanation"):
            record["explanation"] = dict(vars(self.explanation))
        return record


@dataclass(frozen=True)
class Tags:
    """The result for one `Picture`. With an `error`, it has no terms and no kind.

    Attributes:
        concreteness: of the caption, from 1 to 5.
        confirmed: the share of the caption's terms that the pixels confirm.
        categories: Wikipedia's, once a `Categoriser` has looked them up.
        kept: the input's columns that were passed through.
    """

    id: str | None = None
    image: str | None = None
    box: Box | None = None
    caption: str | Sequence[str] | None = None
    context: Sequence[str] = ()
    kind: str | None = None
    error: str | None = None
    terms: list[Term] = field(default_factory=list)
    label: str | None = None
    title: str | None = None
    authors: Sequence[str] | None = None
    doi: str | None = None
    licence: str | None = None
    concreteness: float | None = None
    confirmed: float | None = None
    categories: Sequence[str] | None = None
    kept: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """The record as `sightword tag` writes it in JSON Lines."""
        record = vars(self) | {
            "context": list(self.context),
            "terms": [term.to_dict(self.categories is not None) for term in self.terms],
        }
        kept = {kept_name(name): value for name, value in self.kept.items()}
        del record["kept"]
        return {k: v for k, v in record.items() if v is not None or k in _ALWAYS} | kept


@dataclass(frozen=True)
class Rating:
    """How concrete a word or phrase is.

    Attributes:
        concreteness: from 1 to 5. None with an `error`.
        source: "rated" if people rated it, and otherwise "predicted".
    """

    word: str
    concreteness: float | None = None
    source: str | None = None
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if v is not None or k != "error"}


@dataclass(frozen=True)
class Change:
    """What `write` or `undo` did to one file, or why it did not.

    Attributes:
        file: a sidecar, or a picture whose keywords are inside it.
        action: "created", "changed" or "deleted". None with an `error`.
    """

    file: str | None
    action: str | None = None
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    error: str | None = None


def kept_name(column: str) -> str:
    """A column that is passed through must not hide a result."""
    return f"input_{column}" if column in _RESULTS else column


_PATHS = (str, os.PathLike)
_ALWAYS = {"id", "caption", "context", "kind", "error", "terms"}
_RESULTS = _ALWAYS | {"image", "box", "concreteness", "confirmed", "categories"}
