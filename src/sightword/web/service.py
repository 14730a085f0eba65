"""What the pages and the API share: the library, the tagger, and the form of a record."""

import asyncio
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Query, Request, Response
from fastapi import Path as InPath

from sightword.library import Library
from sightword.library.entries import Entry
from sightword.library.search import Matches
from sightword.options import MIN_SCORE, Kind, People
from sightword.parallel import cores
from sightword.records import Picture, Tags
from sightword.tagger import Tagger
from sightword.vision.encoder import BATCH
from sightword.writers.jsonl import json_line

MAX_UPLOAD = 100_000_000
LARGEST_NUMBER = 2**53

Job = tuple[Tagger, Picture, Future[Tags]]
Number = Annotated[int, InPath(ge=1, le=LARGEST_NUMBER, description="A picture's `number`.")]


@dataclass
class Filters:
    q: Annotated[str, Query(description="As for `sightword find`. Empty for all pictures.")] = ""
    term: Annotated[
        list[str], Query(description="Terms that must be there too.", max_length=20)
    ] = ()  # type: ignore[assignment]
    kind: Kind | None = None
    like: Annotated[int | None, Query(ge=1, le=LARGEST_NUMBER, description="A `number`.")] = None
    min_score: Annotated[float, Query(ge=0, le=1)] = MIN_SCORE
    by_look: bool = False


@dataclass
class Service:
    library: Library
    model: Path | None
    _waiting: deque[Job] = field(default_factory=deque)

    def __post_init__(self) -> None:
        self._workers = ThreadPoolExecutor(cores(), "sightword")
        self._taggers = lru_cache(16)(self._with_options)
        self._first = lru_cache(1)(partial(Tagger, cache=False))

    def _with_options(self, model: Path | str | None, people: People, **options: Any) -> Tagger:
        return self._first(model, people=people).with_options(**options)

    async def tag(self, picture: Picture, **options: Any) -> Tags:
        """What several clients send at once is encoded together, as the command would."""
        result: Future[Tags] = Future()
        # An `index` may have given the library another model meanwhile.
        tagger = self._taggers(self.model or self.library.model, self.library.people, **options)
        self._waiting.append((tagger, picture, result))
        self._workers.submit(self._tag_waiting)
        return await asyncio.wrap_future(result)

    def _tag_waiting(self) -> None:
        jobs: list[Job] = []
        with suppress(IndexError):
            while len(jobs) < BATCH // 2:
                jobs.append(self._waiting.popleft())
        jobs = [job for job in jobs if job[2].set_running_or_notify_cancel()]
        for tagger, group in groupby(jobs, key=lambda job: job[0]):
            _, pictures, results = zip(*group, strict=True)
            try:
                for result, tags in zip(results, tagger.tag_batch(pictures), strict=True):
                    result.set_result(tags)
            except Exception as error:
                for result in results:
                    result.set_exception(error)

    def entry(self, number: int) -> Entry:
        found = self.library.entries.many([number]) if self.library.path.exists() else iter(())
        if (entry := next(found, None)) is None:
            raise HTTPException(404, f"the library has no picture {number}")
        return entry

    def search(self, filters: Filters) -> Matches | None:
        """None if there is no library yet."""
        if not self.library.path.exists():
            return None
        phrases = ('"' + term.replace('"', " ") + '"' for term in filters.term)
        query = " ".join([*phrases, filters.q]).strip()
        if not (query or filters.kind or filters.like):
            return self.library.everything()
        return self.library.find(
            query,
            kind=filters.kind,
            like=filters.like and self.entry(filters.like).number,
            min_score=filters.min_score,
            by_look=filters.by_look,
        )

    def record(self, entry: Entry, min_score: float = MIN_SCORE) -> dict[str, Any]:
        """As `sightword find --format jsonl` gives it, with its path and its number."""
        tags = self.library.entries.shown(entry, min_score)
        return tags.to_dict() | {"path": entry.place.path, "number": entry.number}


async def _service(request: Request) -> Service:
    return request.app.state.service


Served = Annotated[Service, Depends(_service)]
Filtered = Annotated[Filters, Depends()]


def as_json(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """A file's name need not be text, which FastAPI's own encoder cannot take."""
    return Response(json_line(content), status, headers, "application/json")
