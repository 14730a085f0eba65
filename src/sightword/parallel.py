"""Work on a stream with several threads, in order and in constant memory."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sightword.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

_threads: int | None = None


def use_threads(count: int | None) -> None:
    """Work on so many cores, or with None on all. Call it before making a `Tagger`."""
    global _threads
    if count is not None and (not isinstance(count, int) or count < 1):
        raise UsageError(f"threads must be a whole number from 1, not {count!r}")
    _threads = count


def cores() -> int:
    return _threads or _usable_cores()


@cache
def _usable_cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([count or 1, *cpu_limits(Path("/"))])


def cpu_limits(root: Path) -> Iterator[int]:
    """A container sees all the cores, and is throttled. Any cgroup above ours may have a quota."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, own = line.split(":", 2)
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            if not controllers or "cpu" in controllers.split(","):
                for group in (Path(own.lstrip("/")), *Path(own.lstrip("/")).parents):
                    folder = root / "sys/fs/cgroup" / ("cpu" if controllers else "") / group
                    with suppress(OSError, ValueError):  # "max" is no limit, and nor is -1
                        text = " ".join((folder / name).read_text() for name in names)
                        quota, period = map(int, text.split())
                        yield from [math.ceil(quota / period)] * (quota > 0)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`, reading only a few items ahead of the caller."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads, "sightword")
    try:
        yield from in_order((pool.submit(work, item) for item in items), lambda: 3 * threads)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_order(futures: Iterable[Future[Result]], ahead: Callable[[], int]) -> Iterator[Result]:
    """Their results. At most `ahead()` more are taken while one is awaited."""
    pending: deque[Future[Result]] = deque()
    for future in futures:
        pending.append(future)
        while pending and (pending[0].done() or len(pending) > ahead()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
