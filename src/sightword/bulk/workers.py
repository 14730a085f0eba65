"""Cuts a run into tasks for other processes, and puts their results together again."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from itertools import chain
from typing import Any

from sightword import progress
from sightword.bulk.job import Job, Tally
from sightword.bulk.outputs import Outcome, Shard, tag_shard
from sightword.parallel import in_order
from sightword.readers.reading import Part, Unread, opened
from sightword.records import Picture, Tags
from sightword.storage import public
from sightword.writers import write

# Takes a function and its arguments.
Submit = Callable[..., Future[Any]]
# Two workers' messages that start alike are one: "Text that is not in English ...".
_ALIKE = 40


@dataclass(frozen=True)
class Sizes:
    """A task is full at so many of any."""

    pictures: int = 32
    records: int = 512
    characters: int = 150_000
    articles: int = 16
    image_bytes: int = 50_000_000


class Workers:
    """What Ray and a pool of local processes have in common."""

    sizes = Sizes()
    # Raised for a task that is lost with its worker, while the other tasks go on.
    lost: tuple[type[Exception], ...] = ()

    def __init__(self, job: Job) -> None:
        self.job = job
        self._said: set[str] = set()

    def submitter(self, tasks: int | None) -> Submit:
        raise NotImplementedError

    def cores(self) -> int:
        raise NotImplementedError

    def tag_shards(self, folder: str, shards: Sequence[Shard]) -> Iterator[Outcome]:
        """As they are finished."""
        submit = self.submitter(len(shards))
        futures = {submit(_quietly, tag_shard, folder, self.job, shard): shard for shard in shards}
        for future in as_completed(futures):
            try:
                yield self._heard(*future.result())
            except self.lost:
                shard = futures[future]
                yield Outcome(shard, failure=f"{public(shard.path)}: its worker died at every try")

    def share(self, parts: Iterator[Part]) -> tuple[Iterable[Part], Iterable[Part] | None]:
        """The parts that are for the workers, and any that the caller is to tag after those."""
        return parts, None

    def tag_all(self, parts: Iterable[Part], skipped: Counter[str]) -> Iterator[Tags]:
        return chain.from_iterable(self._in_order(_tag_parts, parts, skipped))

    def as_json_lines(
        self, parts: Iterable[Part], skipped: Counter[str]
    ) -> Iterator[tuple[str, Tally]]:
        """Text is many times cheaper to send than the records are."""
        return self._in_order(_write_parts, parts, skipped)

    def _in_order(
        self, work: Callable[..., Any], parts: Iterable[Part], skipped: Counter[str]
    ) -> Iterator[Any]:
        submit = self.submitter(None)
        futures = (submit(_quietly, work, self.job, some) for some in self._tasks(parts))
        for answer in in_order(futures, lambda: 3 * max(self.cores(), 1)):
            result, passed_over = self._heard(*answer)
            skipped.update(passed_over)
            yield result

    def _heard(self, result: Any, messages: list[str]) -> Any:
        for message in messages:
            if message[:_ALIKE] not in self._said:
                self._said.add(message[:_ALIKE])
                progress.say(message)
        return result

    def _tasks(self, parts: Iterable[Part]) -> Iterator[list[Part]]:
        some: list[Part] = []
        total = 0.0
        for part in parts:
            some.append(part)
            if (total := total + load(part, self.job, self.sizes)) >= 1:
                yield some
                some, total = [], 0
        if some:
            yield some


def needs_encoder(part: Part, job: Job) -> bool:
    has_pictures = part.has_pictures if isinstance(part, Unread) else part.image is not None
    return has_pictures and job.use != "text"


def load(part: Part, job: Job, sizes: Sizes) -> float:
    """As a share of a task."""
    if isinstance(part, Unread):
        return part.files / (sizes.pictures if needs_encoder(part, job) else sizes.articles)
    return max(
        1 / (sizes.pictures if needs_encoder(part, job) else sizes.records),
        part.characters / sizes.characters,
        len(part.image) / sizes.image_bytes if isinstance(part.image, bytes) else 0,
    )


def _quietly(work: Callable[..., Any], *arguments: Any) -> tuple[Any, list[str]]:
    with progress.held_back() as messages:
        return work(*arguments), messages


def _tag_parts(job: Job, parts: list[Part]) -> tuple[list[Tags], Counter[str]]:
    reading = job.reading()
    records = [part for part in parts if isinstance(part, Picture)]  # a list is taken whole
    pictures = records if len(records) == len(parts) else opened(parts, reading)
    return list(job.tagger().tag_all(pictures)), reading.skipped


def _write_parts(job: Job, parts: list[Part]) -> tuple[tuple[str, Tally], Counter[str]]:
    (results, skipped), tally, lines = _tag_parts(job, parts), Tally(), io.StringIO()
    write(tally.counting(results), lines, "jsonl", job.layout(()))
    return (lines.getvalue(), tally), skipped
