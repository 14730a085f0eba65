"""Reads a user's input once, for `fit` and `eval`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from sightword.errors import InputError
from sightword.records import Picture
from sightword.training.text.counting import Sample
from sightword.training.text.labels import Marks, read_marks
from sightword.vision.captions import with_embedded_caption
from sightword.words.candidates import Extractor

# Of more than these, a fair sample is used: records with terms, with alt text only, and paragraphs.
MOST_LABELLED, MOST_DESCRIBED, MOST_PARAGRAPHS = 10_000, 10_000, 30_000


@dataclass
class Collection:
    """Attributes:
    figures: how many records had text.
    errors: one for each record that could not be used.
    """

    extractor: Extractor
    random: np.random.Generator
    figures: int = 0
    errors: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.prose: Sample[str] = Sample(MOST_PARAGRAPHS, self.random)
        self._labelled: Sample[tuple[Picture, Marks]] = Sample(MOST_LABELLED, self.random)
        self._described: Sample[tuple[Picture, Marks]] = Sample(MOST_DESCRIBED, self.random)

    def reading(self, pictures: Iterable[Picture]) -> Iterator[Picture]:
        """The records that have text. What is to be kept of them is taken as they pass."""
        for picture in map(with_embedded_caption, pictures):
            try:
                marks = self._checked(picture)
            except InputError as error:
                self.errors.append(str(error))
                continue
            if marks and (picture.has_text or picture.candidates):
                (self._labelled if marks.lists else self._described).add((picture, marks))
            if picture.has_text:
                self.figures += 1
                if not picture.article:  # an article's reader gives its whole text
                    self.prose.add(" ".join([*picture.captions, *picture.context]))
                yield picture

    def _checked(self, picture: Picture) -> Marks:
        if picture.error:
            raise InputError(picture.error)
        picture.check_size()
        try:
            return read_marks(picture, self.extractor)
        except InputError as error:
            raise InputError(f"{picture.origin or picture.id}: {error}") from error

    @property
    def labelled(self) -> int:
        return self._labelled.seen + self._described.seen

    @property
    def records(self) -> list[Picture]:
        return [record for record, _ in self._labelled.items + self._described.items]

    @property
    def marks(self) -> list[Marks]:
        return [marks for _, marks in self._labelled.items + self._described.items]

    @property
    def groups(self) -> list[str]:
        """For each of `records`, what it shares a fold with: the figures of its article."""
        groups = [r.article or r.doi or r.title or " ".join(r.captions) for r in self.records]
        return groups if len(set(groups)) > 1 else [str(at) for at in range(len(groups))]
