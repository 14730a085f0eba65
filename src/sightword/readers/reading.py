"""What a caller may want to know of the input, besides its records."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from sightword.readers.articles.article import Article
from sightword.readers.columns import Columns
from sightword.records import Picture
from sightword.storage import public

FIGURELESS = "article without figures"


@dataclass(frozen=True)
class Reading:
    """Attributes:
    skipped: counts what gave no record.
    prose: is given each paragraph of each article.
    images: whether to render the figures of a PDF, and to read a column of pictures.
    """

    skipped: Counter[str] = field(default_factory=Counter)
    prose: Callable[[str], None] | None = None
    images: bool = True
    columns: Columns = field(default_factory=Columns)

    def saw(self, article: Article) -> None:
        if not article.figures:
            self.skipped[FIGURELESS] += 1
        if self.prose:
            for paragraph in article.paragraphs():
                self.prose(paragraph)


@dataclass(frozen=True)
class Unread:
    """Some files whose records depend on no others, so that any process may read them."""

    read: Callable[[Reading], Iterator[Picture]]
    files: int = 1
    has_pictures: bool = True


Part = Picture | Unread


def opened(parts: Iterable[Part], reading: Reading) -> Iterator[Picture]:
    for part in parts:
        yield from part.read(reading) if isinstance(part, Unread) else (part,)


def failure(path: str, error: Exception) -> Picture:
    """The one record of a file that could not be read."""
    path = public(path)
    return Picture(id=path, error=f"{path}: {getattr(error, 'strerror', None) or error}")
