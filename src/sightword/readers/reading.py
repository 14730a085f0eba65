"""What a caller may want to know of the input, besides its records."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from sightword.readers.articles.article import Article
from sightword.records import Picture

FIGURELESS = "article without figures"


@dataclass(frozen=True)
class Reading:
    """Attributes:
    skipped: counts what gave no record.
    prose: is given each paragraph of each article.
    images: whether to render the figures of a PDF.
    """

    skipped: Counter[str]
    prose: Callable[[str], None] | None = None
    images: bool = True

    def saw(self, article: Article) -> None:
        if not article.figures:
            self.skipped[FIGURELESS] += 1
        if self.prose:
            for paragraph in article.paragraphs():
                self.prose(paragraph)


def failure(path: str, error: Exception) -> Picture:
    """The one record of a file that could not be read."""
    return Picture(id=path, error=f"{path}: {getattr(error, 'strerror', None) or error}")
