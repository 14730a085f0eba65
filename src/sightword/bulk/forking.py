"""Text alone is tagged by Python code, which needs a process for each core that it is to use."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from sightword.bulk.job import Job
from sightword.bulk.outputs import Outcome, Shard
from sightword.bulk.workers import Sizes, Submit, Workers, load, needs_encoder
from sightword.errors import SightwordError
from sightword.parallel import cores, use_threads
from sightword.readers.reading import Part
from sightword.records import Picture

# More would only wait for the process that reads and writes.
MOST = 8
# Fewer tasks are done before the processes would have started.
LEAST_TASKS = 3


def can_fork() -> bool:
    """Elsewhere a process must load the model anew, or may not be forked safely."""
    return sys.platform == "linux" and cores() > 1


def starts_with_much_text(parts: Iterator[Part], job: Job) -> tuple[bool, Iterator[Part]]:
    """And the parts again, from the first."""
    first: list[Part] = []
    total = 0.0
    for part in parts:
        first.append(part)
        if needs_encoder(part, job):
            break
        if (total := total + load(part, job, Sizes())) >= LEAST_TASKS:
            return True, chain(first, parts)
    return False, chain(first, parts)


@contextmanager
def forked(job: Job) -> Iterator[Workers]:
    """Enter it before any thread is started: a lock that one holds would stay locked."""
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    job.tagger().tag(Picture(caption="The cranes of Kew"))  # so that they share the model
    gc.freeze()
    count = min(cores(), MOST)
    pool = ProcessPoolExecutor(count, get_context("fork"), _prepare)
    try:
        pool.submit(int)  # starts them all
        yield _Pool(job, pool.submit, count)
    except BrokenProcessPool as error:
        raise SightwordError("a worker was killed, perhaps for lack of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


class _Pool(Workers):
    def __init__(self, job: Job, submit: Submit, count: int) -> None:
        super().__init__(job)
        self._submit, self._count = submit, count

    def submitter(self, tasks: int | None) -> Submit:
        return self._submit

    def cores(self) -> int:
        return self._count

    def tag_shards(self, folder: str, shards: Sequence[Shard]) -> Iterator[Outcome]:
        from multiprocessing import active_children

        try:
            yield from super().tag_shards(folder, shards)
        except BaseException:
            # Or Ctrl-C would wait for whole shards. Not for `tag_all`, whose tasks are short:
            # the pool would wait for ever for the rest of a long result.
            for child in active_children():
                child.terminate()
            raise

    def share(self, parts: Iterator[Part]) -> tuple[Iterable[Part], Iterable[Part]]:
        """From the first picture on, the caller does it: its threads share one encoder."""
        first_picture: list[Part] = []

        def texts() -> Iterator[Part]:
            for part in parts:
                if needs_encoder(part, self.job):
                    first_picture.append(part)
                    return
                yield part

        return texts(), chain(first_picture, parts)


def _prepare() -> None:
    use_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
