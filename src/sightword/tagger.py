"""The one path from `Picture` to `Tags`: encode, then name."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from PIL import Image
from threadpoolctl import ThreadpoolController

from sightword.arrays import Floats
from sightword.errors import InputError, UsageError
from sightword.model import Model
from sightword.naming.namer import Namer
from sightword.naming.vocabulary import Vocabulary
from sightword.options import MIN_SCORE, TOP, People, Use, check_options
from sightword.parallel import batched, map_in_order
from sightword.records import ImageSource, Picture, Tags, is_part
from sightword.vision import recipe
from sightword.vision.compiled import cores
from sightword.vision.decoding import decode
from sightword.vision.encoder import Encoded, PictureEncoder
from sightword.words.wordlist import clean_terms, read_terms

BATCH = 8

# A picture as the encoder should get it, and its result so far.
_Job = tuple[Picture, Tags]


class Tagger:
    """Names what pictures show. Make one and reuse it; threads may share it.

    The encoder is downloaded (372 MB, once) and loaded when the first picture needs it.

    Args:
        model: a model folder, in place of the shipped model.
        top: the most terms for one picture.
        min_score: the least `visible` of a term, from 0 to 1.
        use: the evidence to use. "auto" and "pixels" both name from the pixels.
        people: "neutral" says "person" and "child" for "man", "woman", "boy" and "girl".
        vocabulary: the only terms that may be given, or the path of a file with one a line.
        explain: give each term its `explanation`.

    Raises:
        UsageError: an argument is out of range, or the vocabulary cannot be read.
        ModelError: the model folder cannot be used.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        top: int = TOP,
        min_score: float = MIN_SCORE,
        use: Use = "auto",
        people: People = "any",
        vocabulary: str | os.PathLike[str] | Iterable[str] | None = None,
        explain: bool = False,
    ) -> None:
        check_options(top, min_score, use, people)
        self._model = Model(model)
        self._encoder = PictureEncoder()
        own_terms = None if vocabulary is None else self._vocabulary(vocabulary)
        self._namer = Namer(
            self._model.naming, top, min_score, people == "neutral", own_terms, explain
        )

    def tag(self, picture: "Picture | ImageSource") -> Tags:
        """Name one picture. If it cannot be read, the result's `error` says why."""
        job = _accept(picture)
        return self._name([job], self._encoder.encode([job[0]], alone=True))[0]

    def tag_all(self, pictures: "Iterable[Picture | ImageSource]") -> Iterator[Tags]:
        """Name many pictures on all cores: lazily, in order, and one result for each."""
        if isinstance(pictures, str | bytes | os.PathLike | Picture):
            raise UsageError("tag_all takes many pictures: use tag(picture) or tag_all(read(path))")
        encoded = map_in_order(self._encode, self._batches(pictures), cores())
        return (tags for jobs, results in encoded for tags in self._name(jobs, results))

    def _batches(self, pictures: "Iterable[Picture | ImageSource]") -> Iterator[list[_Job]]:
        for jobs in batched(map(_accept, pictures), BATCH):
            if any(picture.image is not None and not picture.error for picture, _ in jobs):
                self._encoder.load()  # in the caller's thread, where Ctrl-C can stop a download
            yield jobs

    def _encode(self, jobs: list[_Job]) -> tuple[list[_Job], list[Encoded]]:
        return jobs, self._encoder.encode([picture for picture, _ in jobs])

    def _name(self, jobs: Sequence[_Job], encoded: Sequence[Encoded]) -> list[Tags]:
        good = [
            (r.vector, tags.box)
            for (_, tags), r in zip(jobs, encoded, strict=True)
            if r.vector is not None
        ]
        vectors, boxed = np.array([v for v, _ in good]), np.array([is_part(box) for _, box in good])
        # The cores are the encoder's: idle BLAS threads would spin on them.
        with self._blas.limit(limits=1):
            named = iter(self._namer(vectors, boxed) if good else ())
        results = []
        for (_, tags), result in zip(jobs, encoded, strict=True):
            kind, terms = (None, []) if result.vector is None else next(named)
            terms = [] if result.blank else terms
            results.append(replace(tags, kind=kind, terms=terms, error=result.error))
        return results

    @cached_property
    def _blas(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")

    def _vocabulary(self, source: str | os.PathLike[str] | Iterable[str]) -> Vocabulary:
        is_path = isinstance(source, str | os.PathLike)
        terms = read_terms(source) if is_path else clean_terms(source)  # type: ignore[arg-type]
        naming = self._model.naming
        singular = self._model.english.singular
        return Vocabulary(terms, naming.method.knowledge, naming.outsiders, singular, _term_vectors)


def _term_vectors(terms: Sequence[str]) -> Floats:
    from sightword.vision.store import text_embeddings

    return text_embeddings([recipe.prompt(term) for term in terms])


def _accept(source: "Picture | ImageSource") -> _Job:
    picture = source if isinstance(source, Picture) else Picture(source)
    tags = Tags(picture.id, picture.path, picture.box, picture.caption, picture.context)
    if isinstance(picture.image, Image.Image | np.ndarray):
        # Reduced at once: the caller may close or refill it, and a queue of them would be huge.
        try:
            return Picture(decode(picture.image, picture.box)), tags
        except InputError as error:
            return Picture(error=str(error)), tags
    if not isinstance(picture.image, str | bytes | os.PathLike | None):
        kind = type(picture.image).__name__
        raise UsageError(f"a picture is a path, bytes, a PIL image or an array, not a {kind}")
    return picture, tags
