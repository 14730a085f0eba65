"""Compiles a tower for this processor, keeps the result in the cache, and runs it."""

import hashlib
import io
import os
import queue
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sightword.arrays import Array, Floats, unit
from sightword.errors import ModelError
from sightword.files import cache_folder, replacing
from sightword.parallel import cores
from sightword.vision.runtime import ov

# Least cosine between a compiled tower's answer on the probe and the stored float32 answer.
AGREEMENT = 0.97
# Float weights take twice the memory in all, so they are used only where clearly faster.
FLOAT_HANDICAP = 1.25


@cache
def _core() -> Any:
    return ov.Core()


def _settings(precision: str, alone: bool) -> dict[str, Any]:
    # The default precision differs by processor, so it is always named.
    settings: dict[str, Any] = {"INFERENCE_PRECISION_HINT": precision, "ENABLE_CPU_PINNING": False}
    settings["INFERENCE_NUM_THREADS"] = cores()
    return settings | ({"PERFORMANCE_HINT": "LATENCY"} if alone else {"NUM_STREAMS": cores()})


class CompiledTower:
    """Batches in, unit vectors out. Any number of threads may call it.

    With `alone`, every core works on one call, which answers soonest. Otherwise each call has one
    core, which gets through more when there is a caller for each core.
    """

    def __init__(self, path: Path, alone: bool) -> None:
        settings = _settings(path.suffix.removeprefix("."), alone)
        # Mapped and not read: it starts sooner, and processes share the pages.
        self._file = np.memmap(path, np.uint8, "c")
        blob = ov.Tensor(self._file, shared_memory=True)
        self._model = _core().import_model(blob, "CPU", settings)
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for _ in range(1 if alone else cores()):
            self._idle.put(self._model.create_infer_request())

    def __call__(self, batch: Array) -> Floats:
        request = self._idle.get()
        try:
            return unit(request.infer(batch)[0])
        finally:
            self._idle.put(request)


def load(
    recipe: str, build: Callable[[bool], Any], probe: Mapping[str, Array], alone: bool
) -> CompiledTower:
    """The tower from the cache, compiled first if it is not there or is damaged.

    `build(int8)` makes its graph. `probe` has an `input` and the `output` that it should give.
    """
    machine = (
        recipe,
        ov.__version__,
        _core().get_property("CPU", "FULL_DEVICE_NAME"),
        _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"),
        os.environ.get("ONEDNN_MAX_CPU_ISA"),
    )
    stem = cache_folder("compiled") / hashlib.sha256(repr(machine).encode()).hexdigest()[:16]
    tower = _open(stem, probe, alone)
    if tower is None:
        from filelock import FileLock

        with FileLock(stem.with_suffix(".lock")):
            tower = _open(stem, probe, alone)  # another process may have got there first
            tower = tower or CompiledTower(_compile(stem, build, probe), alone)
    return tower


def _open(stem: Path, probe: Mapping[str, Array], alone: bool) -> CompiledTower | None:
    for path in map(stem.with_suffix, (".bf16", ".f32")):
        if path.exists():
            try:
                tower = CompiledTower(path, alone)
                if _agrees(tower(probe["input"]), probe):
                    return tower
            except (RuntimeError, ValueError):
                pass  # damaged, and compiled anew
    return None


def _agrees(vectors: Floats, probe: Mapping[str, Array]) -> bool:
    return bool((unit(vectors) * probe["output"]).sum(axis=1).min() >= AGREEMENT)


def _compile(stem: Path, build: Callable[[bool], Any], probe: Mapping[str, Array]) -> Path:
    """Save the fastest form that is right here: without VNNI, int8 can overflow or be slow."""
    native = "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    fastest: tuple[float, str, Any] | None = None
    for precision in ("bf16", "f32") if native else ("f32",):
        for int8 in (True, False):
            try:
                model = _core().compile_model(build(int8), "CPU", _settings(precision, False))
            except RuntimeError:
                continue  # a processor can report bfloat16 and yet be kept from using it
            if _agrees(model(probe["input"])[0], probe):
                seconds = min(_time(model, probe["input"]) for _ in range(5))
                seconds *= 1 if int8 else FLOAT_HANDICAP
                if fastest is None or seconds < fastest[0]:
                    fastest = (seconds, precision, model)
        if fastest is not None:
            path = stem.with_suffix(f".{fastest[1]}")
            exported: io.BytesIO = fastest[2].export_model()
            try:
                with replacing(path) as draft:
                    draft.write_bytes(exported.getbuffer())
            except OSError as error:
                raise ModelError(f"cannot write to {path.parent}: {error.strerror}") from error
            return path
    raise ModelError(
        "the encoder does not run or gives wrong answers. Its weights may be damaged: "
        f"delete {stem.parent.parent} and try again."
    )


def _time(model: Any, batch: Array) -> float:
    start = time.perf_counter()
    model(batch)
    return time.perf_counter() - start
