"""The `Tagger` on Ray. Ray places the tasks, and runs one again if its worker dies."""

import logging
import os
import socket
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import contextmanager, redirect_stdout, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sightword.bulk.job import Job, differences
from sightword.bulk.outputs import Outcome, Shard, tag_shard
from sightword.errors import SightwordError, UsageError
from sightword.parallel import cores, in_order, use_threads
from sightword.readers.reading import Part, Unread, opened
from sightword.records import Tags
from sightword.storage import public

# A task takes about a second: so many pictures, or many more records of text alone.
PICTURES, RECORDS, BYTES = 32, 2000, 50_000_000
STORE = 1_000_000_000
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_COLOR_PREFIX": "0"}
# Whatever its name says, this is what keeps Ray from listening on the machine's outer address.
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def connected(address: str | None, job: Job, threads: int | None) -> Iterator["Cluster"]:
    """Without an address, a Ray of its own on `threads` cores; with one, `threads` a task."""
    os.environ.update(_QUIET if address else _QUIET | _LOOPBACK)
    import ray

    with redirect_stdout(sys.stderr):  # Ray prints its news where the results go
        try:
            _start(ray, address)
            yield Cluster(ray, job, threads if address else None)
        except ray.exceptions.RayError as error:
            if isinstance(ours := getattr(error, "cause", None), SightwordError):
                raise ours from None
            raise SightwordError(f"Ray gave up: {str(error).strip().splitlines()[-1]}") from error
        finally:
            ray.shutdown()


def _start(ray: Any, address: str | None) -> None:
    try:
        if address:
            host, _, port = address.rpartition("/")[2].rpartition(":")
            if port.isdigit():  # Ray itself would keep trying for a quarter of an hour
                socket.create_connection((host.strip("[]"), int(port)), timeout=20).close()
            ray.init(address, logging_level=logging.ERROR)
            return
        # Even with the dashboard and usage statistics off, Ray starts a process that asks the
        # clouds' metadata services where it is. No option stops that.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(
                "local", num_cpus=cores(), object_store_memory=STORE, logging_level=logging.ERROR
            )
    except (OSError, OverflowError, ValueError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        attempt = f"reach Ray at {address}" if address else "start Ray"
        raise UsageError(f"cannot {attempt}: {cause}") from error


class Cluster:
    def __init__(self, ray: Any, job: Job, threads: int | None) -> None:
        self._ray, self._job, self._threads = ray, job, threads
        self._settings = job.settings()
        self._needs_gpu = job.device.startswith("cuda")
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        self._nodes = [n for n in nodes if n.get("CPU") and (n.get("GPU") or not self._needs_gpu)]

    def tag_shards(self, folder: str, shards: Sequence[Shard]) -> Iterator[Outcome]:
        """As they are finished."""
        submit = self._submitter(len(shards))
        futures = {submit(tag_shard, folder, self._job, shard): shard for shard in shards}
        for future in as_completed(futures):
            try:
                yield future.result()
            except self._ray.exceptions.WorkerCrashedError:
                shard = futures[future]
                yield Outcome(shard, failure=f"{public(shard.path)}: its worker died at every try")

    def tag_all(self, parts: Iterable[Part], skipped: Counter[str]) -> Iterator[Tags]:
        """In order."""
        submit = self._submitter(None)
        futures = (submit(_tag_parts, self._job, some) for some in self._tasks(parts))
        for results, passed_over in in_order(futures, lambda: 3 * max(self._cores(), 1)):
            skipped.update(passed_over)
            yield from results

    def _cores(self) -> int:
        """Asked each time, since a cluster may grow."""
        return int(self._ray.cluster_resources().get("CPU", 0))

    def _submitter(self, tasks: int | None) -> Callable[..., Future[Any]]:
        """A task has one core. It has more if that would leave some idle, or to feed a GPU."""
        threads = 1
        if self._needs_gpu:
            threads = int(min((node["CPU"] // node["GPU"] for node in self._nodes), default=4))
        elif tasks and self._nodes:
            threads = int(min(self._cores() // tasks, *(node["CPU"] for node in self._nodes)))
        threads = self._threads or max(threads, 1)
        # Without max_calls, Ray ends a GPU's worker after each task.
        remote = self._ray.remote(num_cpus=threads, num_gpus=int(self._needs_gpu), max_calls=0)
        task, setting = remote(_on_worker), (self._job, self._settings, str(Path.cwd()), threads)
        return lambda *call: task.remote(*setting, *call).future()

    def _tasks(self, parts: Iterable[Part]) -> Iterator[list[Part]]:
        some: list[Part] = []
        load = 0.0
        for part in parts:
            some.append(part)
            load += self._load(part)
            if load >= 1:
                yield some
                some, load = [], 0
        if some:
            yield some

    def _load(self, part: Part) -> float:
        """As a share of a task."""
        is_text = self._job.use == "text"
        pictures = PICTURES * (8 if self._needs_gpu else 1)
        if isinstance(part, Unread):
            return part.files / pictures / (2 if is_text else 1)
        size = len(part.image) / BYTES if isinstance(part.image, bytes) else 0
        return max(size, 1 / RECORDS if is_text or part.image is None else 1 / pictures)


def _on_worker(
    job: Job, settings: dict[str, Any], folder: str, threads: int, work: Any, *arguments: Any
) -> Any:
    use_threads(threads)
    with suppress(OSError):  # so that relative paths, and the ids made of them, are the same
        os.chdir(folder)
    if changed := differences(_own_settings(job), settings):
        raise UsageError(f"a worker would give other results than this machine: {changed}")
    return work(*arguments)


_own_settings = lru_cache(1)(Job.settings)


def _tag_parts(job: Job, parts: list[Part]) -> tuple[list[Tags], Counter[str]]:
    reading = job.reading()
    return list(job.tagger().tag_all(opened(parts, reading))), reading.skipped
