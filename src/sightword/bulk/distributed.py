"""The `Tagger` on Ray. Ray places the tasks, and runs one again if its worker dies."""

import logging
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sightword.bulk.job import Job, differences
from sightword.bulk.workers import Sizes, Submit, Workers
from sightword.errors import SightwordError, UsageError
from sightword.parallel import cores, use_threads

# Ray would set aside a third of the memory for what is on its way between processes.
STORE = 1_000_000_000
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_COLOR_PREFIX": "0"}
# Whatever its name says, this is what keeps Ray from listening on the machine's outer address.
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def connected(address: str | None, job: Job, threads: int | None) -> Iterator["Cluster"]:
    """Without an address, a Ray of its own on `threads` cores; with one, `threads` a task."""
    os.environ.update(_QUIET if address else _QUIET | _LOOPBACK)
    import ray

    try:
        _start(ray, address)
        yield Cluster(ray, job, threads if address else None)
    except ray.exceptions.RayError as error:
        if isinstance(ours := getattr(error, "cause", None), SightwordError):
            raise ours from None
        raise SightwordError(f"Ray gave up: {str(error).strip().splitlines()[-1]}") from error
    finally:
        with redirect_stdout(sys.stderr):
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


class Cluster(Workers):
    def __init__(self, ray: Any, job: Job, threads: int | None) -> None:
        super().__init__(job)
        self._ray, self._threads = ray, threads
        self._needs_gpu = job.device.startswith("cuda")
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        self._nodes = [n for n in nodes if n.get("CPU") and (n.get("GPU") or not self._needs_gpu)]
        self.lost = (ray.exceptions.WorkerCrashedError,)
        self.sizes = Sizes(pictures=256) if self._needs_gpu else Sizes()

    def cores(self) -> int:
        """Asked each time, since a cluster may grow."""
        return int(self._ray.cluster_resources().get("CPU", 0))

    def submitter(self, tasks: int | None) -> Submit:
        """A task has one core. It has more if that would leave some idle, or to feed a GPU."""
        threads = 1
        if self._needs_gpu:
            threads = int(min((node["CPU"] // node["GPU"] for node in self._nodes), default=4))
        elif tasks and self._nodes:
            threads = int(min(self.cores() // tasks, *(node["CPU"] for node in self._nodes)))
        threads = self._threads or max(threads, 1)
        # Without max_calls, Ray ends a GPU's worker after each task.
        remote = self._ray.remote(num_cpus=threads, num_gpus=int(self._needs_gpu), max_calls=0)
        task = remote(_on_worker)
        setting = (self.job, self.job.settings(), str(Path.cwd()), threads)
        return lambda *call: task.remote(*setting, *call).future()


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
