"""The one path from `Picture` to `Tags`: encode, then describe."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from PIL import Image
from threadpoolctl import ThreadpoolController

from sightword.describer import Choices, Describer, Description
from sightword.errors import InputError, UsageError
from sightword.model import Model
from sightword.options import MIN_SCORE, TOP, People, Use, check_device, check_options
from sightword.parallel import cores, map_in_order
from sightword.records import ImageSource, Picture, Tags
from sightword.vision.captions import with_embedded_caption
from sightword.vision.decoding import decode
from sightword.vision.encoder import Encoded, PictureEncoder
from sightword.words.wordlist import keyword_paths, main_terms

# A batch ends when the encoder's is full, or at so many records or characters of text.
BATCH_RECORDS, BATCH_CHARACTERS = 512, 150_000
_IMAGES = (str, bytes, os.PathLike, Image.Image, np.ndarray)


@dataclass(slots=True)
class _Job:
    """Attributes:
    record: as it was given, with any embedded caption, and without pixels in memory.
    pixels: what the encoder is to get, if anything.
    """

    record: Picture
    image_name: str | None
    pixels: Picture | None = None
    encoded: Encoded = field(default_factory=Encoded)

    @property
    def error(self) -> str | None:
        return self.encoded.error


class Tagger:
    """Says what pictures show, from their pixels, their text or both.

    Make one and reuse it; threads may share it. The encoder is downloaded (372 MB, once) and
    loaded when the first picture needs it.

    Args:
        model: a model folder, in place of the shipped model.
        top: the most terms for one picture.
        min_score: the least `visible` or `keyword` of a term, from 0 to 1.
        use: the evidence to use. "pixels", "text", or "auto" for whatever each record has.
        people: "neutral" says "person" and "child" for "man", "woman", "boy" and "girl".
        vocabulary: the only terms that may be given, or the path of a file with one a line.
        explain: give each term its `explanation`.
        cache: keep the vectors of terms outside the lexicon on disk, and not just in memory.
        device: "cuda" or "cuda:1" runs the encoders on a GPU. It needs the extra `torch`.

    Raises:
        UsageError: an argument is out of range, or the vocabulary cannot be read.
        ModelError: the model folder cannot be used.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Model | None = None,
        *,
        top: int = TOP,
        min_score: float = MIN_SCORE,
        use: Use = "auto",
        people: People = "any",
        vocabulary: str | os.PathLike[str] | Iterable[str] | None = None,
        explain: bool = False,
        cache: bool = True,
        device: str = "cpu",
    ) -> None:
        check_options(top, min_score, use, people)
        check_device(device)
        own_terms = None if vocabulary is None else main_terms(keyword_paths(vocabulary))
        choices = Choices(top, min_score, people == "neutral", own_terms, explain, cache, device)
        self._describer = Describer(model if isinstance(model, Model) else Model(model), choices)
        self._encoder = PictureEncoder(device)
        self._encoder.check()
        self._use = use
        self._is_loaded = False

    def tag(self, picture: "Picture | ImageSource") -> Tags:
        """Tag one picture. If it cannot be read, the result's `error` says why."""
        return self._describe(self._encode([self._accept(picture)], alone=True))[0]

    def tag_batch(self, pictures: "Iterable[Picture | ImageSource]") -> list[Tags]:
        """Tag a few pictures on one core, for callers that bring threads of their own."""
        return self._describe(self._encode(list(map(self._accept, pictures))))

    def with_options(self, top: int, min_score: float, use: Use) -> "Tagger":
        """Another that shares this one's model and encoders, and so costs nothing to make."""
        check_options(top, min_score, use, "any")
        other = copy(self)
        other._describer, other._use = self._describer.with_limits(top, min_score), use
        return other

    def tag_all(self, pictures: "Iterable[Picture | ImageSource]") -> Iterator[Tags]:
        """Tag many pictures on all cores: lazily, in order, and one result for each."""
        if isinstance(pictures, str | bytes | os.PathLike | Picture):
            raise UsageError("tag_all takes many pictures: use tag(picture) or tag_all(read(path))")
        return (tags for tags, _ in self.tag_and_embed(pictures))

    def tag_and_embed(
        self, pictures: "Iterable[Picture | ImageSource]"
    ) -> Iterator[tuple[Tags, Encoded]]:
        """Like `tag_all`, with each picture's embedding."""
        batches = self._batches(pictures)
        for jobs in map_in_order(self._encode, batches, 1 if self._use == "text" else cores()):
            yield from zip(self._describe(jobs), (job.encoded for job in jobs), strict=True)

    def tag_embedded(self, records: Sequence[Picture], encoded: Sequence[Encoded]) -> list[Tags]:
        """Tag records from the embeddings that `tag_and_embed` gave, without their pixels."""
        return self._describe(
            [_Job(r, r.image_name, None, e) for r, e in zip(records, encoded, strict=True)]
        )

    def one_thread(self) -> AbstractContextManager[object]:
        """For arithmetic between batches: idle BLAS threads would spin on the encoder's cores."""
        return self._blas.limit(limits=1)

    def _accept(self, source: "Picture | ImageSource") -> _Job:
        picture = source if isinstance(source, Picture) else Picture(source)
        if picture.image is not None and not isinstance(picture.image, _IMAGES):
            kind = type(picture.image).__name__
            raise UsageError(f"a picture is a path, bytes, a PIL image or an array, not a {kind}")
        if self._use != "pixels":
            picture = with_embedded_caption(picture)
        job = _Job(picture, picture.image_name, encoded=Encoded(error=picture.error))
        if picture.image is not None and picture.path is None:
            job.record = replace(picture, image=None)
        try:
            if not job.error:
                job.pixels = self._pixels(picture)
        except InputError as error:
            job.encoded.error = str(error)
        return job

    def _pixels(self, picture: Picture) -> Picture | None:
        """What to encode of a record. Raises if it has nothing that can be used."""
        if self._use != "pixels":
            picture.check_size()
        if picture.image is None and self._use != "pixels":
            if not (picture.has_text or picture.article or picture.candidates is not None):
                raise InputError(picture.located("has no image and no caption"))
            return None
        if self._use == "text":
            return None
        if isinstance(picture.image, Image.Image | np.ndarray):
            # Reduced at once: the caller may close or refill it, and a queue of them would be huge.
            return Picture(decode(picture.image, picture.box))
        return picture

    def _batches(self, pictures: "Iterable[Picture | ImageSource]") -> Iterator[list[_Job]]:
        jobs: list[_Job] = []
        # A stream's batches start small, so that its first results come at once.
        most = BATCH_RECORDS if isinstance(pictures, list) else self._encoder.batch
        to_encode = characters = 0
        for job in map(self._accept, pictures):
            jobs.append(job)
            characters += job.record.characters
            if job.pixels and job.pixels.image is not None:
                self._load()
                to_encode += 1
            if (
                len(jobs) == most
                or to_encode == self._encoder.batch
                or characters > BATCH_CHARACTERS
            ):
                yield jobs
                jobs, most, to_encode, characters = [], min(2 * most, BATCH_RECORDS), 0, 0
        if jobs:
            yield jobs

    def _load(self) -> None:
        """Side by side. The encoder gets the caller's thread, where Ctrl-C can stop a download."""
        if not self._is_loaded:
            with ThreadPoolExecutor(1) as other:
                naming = other.submit(self._describer.load_naming)
                self._encoder.load()
                naming.result()
            self._is_loaded = True

    def _encode(self, jobs: list[_Job], alone: bool = False) -> list[_Job]:
        pending = [(job, job.pixels) for job in jobs if job.pixels]
        results = self._encoder.encode([pixels for _, pixels in pending], alone)
        for (job, _), result in zip(pending, results, strict=True):
            job.pixels, job.encoded = None, result
        return jobs

    def _describe(self, jobs: Sequence[_Job]) -> list[Tags]:
        good = [job for job in jobs if not job.error]
        records = [job.record for job in good]
        if self._use == "pixels":
            records = [replace(record, caption=None, context=()) for record in records]
        with self.one_thread():
            described = iter(
                self._describer(
                    records, [j.encoded.vector for j in good], [j.encoded.blank for j in good]
                )
            )
        return [_tags(job, Description() if job.error else next(described)) for job in jobs]

    @cached_property
    def _blas(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")


def _tags(job: _Job, description: Description) -> Tags:
    record = job.record
    return Tags(
        record.id,
        job.image_name,
        record.box,
        record.caption,
        record.context,
        error=job.error,
        label=record.label,
        title=record.title,
        authors=record.authors or None,
        doi=record.doi,
        licence=record.licence,
        kept=record.kept,
        **vars(description),
    )
