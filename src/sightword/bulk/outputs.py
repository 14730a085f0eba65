"""A folder with one output for each shard, which a later run completes.

A shard is done once it has its output and, written after that, its receipt in `.sightword/`.
"""

import hashlib
import json
import os
import posixpath
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sightword import files, storage
from sightword.bulk.job import Job, Tally, differences
from sightword.errors import InputError, SightwordError, UsageError
from sightword.parallel import map_in_order
from sightword.readers import read_file, without_suffix
from sightword.readers.reading import failure
from sightword.records import Tags
from sightword.writers import EXTENSIONS, open_output, write

FORMAT = 1
# Readers of data sets pass over the names that start with "." or "_".
_NOTES, _SETTINGS, _INCOMPLETE = ".sightword/", ".sightword/settings", "_incomplete/"
# For small requests, which only wait.
_REQUESTS = 16


@dataclass(frozen=True)
class Shard:
    """`name` is that of its output within the folder."""

    path: str
    name: str


@dataclass
class Outcome:
    shard: Shard
    tally: Tally = field(default_factory=Tally)
    failure: str | None = None
    skipped: Counter[str] = field(default_factory=Counter)


@dataclass
class Plan:
    """`earlier` counts the records of the shards that are done."""

    missing: list[Shard] = field(default_factory=list)
    done: int = 0
    earlier: Tally = field(default_factory=Tally)


def plan(folder: str, job: Job, shards: Sequence[tuple[str, str]]) -> Plan:
    """What is left to do of `shards`, which are as `inputs.shards_among` gives them.

    Raises:
        UsageError: the folder holds anything but this job's results.
    """
    try:
        present = set(storage.names_under(folder))
        _claim(folder, job, present)
        receipts = _receipts(folder, present)
    except OSError as error:
        raise UsageError(f"cannot use {failure(folder, error).error}") from error
    named, found = _named(shards, job, receipts), Plan()
    known = [shard.path for shard in named if shard.name in receipts]
    prints = dict(zip(known, map_in_order(_fingerprint, known, _REQUESTS), strict=True))
    for shard in named:
        receipt = receipts.get(shard.name)
        is_own = receipt and receipt["source"] == _source(shard.path)
        is_out_of_reach = is_own and prints[shard.path] is None
        if receipt and (receipt["fingerprint"] == prints[shard.path] or is_out_of_reach):
            found.done += 1
            found.earlier.add(Tally(receipt["records"], receipt["errors"]))
        elif receipt and not is_own:
            raise UsageError(
                f"{storage.public(storage.joined(folder, shard.name))} is the output of "
                f"{receipt['source']}, and not of {storage.public(shard.path)}. Name another folder"
            )
        else:
            found.missing.append(shard)
    return found


def tag_shard(
    folder: str, job: Job, shard: Shard, advance: Callable[[], None] = lambda: None
) -> Outcome:
    """Of a shard that cannot be read to its end, what was read goes to `_incomplete/`."""
    outcome, source = Outcome(shard), storage.public(shard.path)
    receipt = {"source": _source(shard.path), "fingerprint": _fingerprint(shard.path)}
    whole = storage.joined(folder, shard.name)
    partial = storage.joined(folder, f"{_INCOMPLETE}{shard.name}.part")
    receipt_path = storage.joined(folder, f"{_NOTES}{shard.name}.json")

    def results() -> Iterator[Tags]:
        for tags in job.tagger().tag_all(read_file(shard.path, job.reading(outcome.skipped))):
            if tags.error and tags.id == source:
                outcome.failure = tags.error
            else:
                advance()
                yield tags

    try:
        storage.remove(receipt_path)
        with suppress(InputError), storage.replacing(whole) as draft:
            with open_output(draft) as stream:
                layout = job.layout([shard.path])
                write(outcome.tally.counting(results()), stream, job.format, layout)
            if outcome.failure:
                if outcome.tally.records:
                    with storage.replacing(partial) as kept:
                        shutil.move(draft, kept)
                raise InputError(outcome.failure)
        if not outcome.failure:
            counts = {"records": outcome.tally.records, "errors": outcome.tally.errors}
            _store(receipt_path, receipt | counts)
            storage.remove(partial)
    except OSError as error:
        raise SightwordError(f"cannot write {failure(whole, error).error}") from error
    return outcome


def finish(folder: str, job: Job, shards: Sequence[Shard]) -> None:
    """Remove the drafts that killed processes left of `shards`; another run may be at the others.
    And give all outputs in Parquet one schema, as readers of a data set expect."""
    ours = {shard.name for shard in shards}
    try:
        present = storage.names_under(folder)
        for name in (name for name in present if files.drafted(name) in ours):
            storage.remove(storage.joined(folder, name))
        if job.format == "parquet":
            from sightword.writers.parquet import give_one_schema

            done = _done(set(present))
            give_one_schema([storage.joined(folder, name) for name in done])
    except OSError as error:
        raise SightwordError(f"cannot write {failure(folder, error).error}") from error


def _done(present: set[str]) -> list[str]:
    return sorted(name for name in present if f"{_NOTES}{name}.json" in present)


def _claim(folder: str, job: Job, present: set[str]) -> None:
    shown, settings = storage.public(folder), job.settings()
    if _SETTINGS in present:
        stored = _load(storage.joined(folder, _SETTINGS))
        if stored.get("format") != FORMAT:
            raise UsageError(f"{shown}/{_SETTINGS} is damaged, or of a newer sightword")
        changed = differences(settings, stored["settings"])
        if not changed:
            return
        if any(not name.startswith((".", _INCOMPLETE)) for name in present):
            raise UsageError(
                f"{shown} holds results from another model or other options: {changed}. "
                "Give the same, or name another folder"
            )
    elif others := sorted(name for name in present if not posixpath.basename(name).startswith(".")):
        raise UsageError(
            f"{shown} holds other files, such as {others[0]}. Name a new or empty folder"
        )
    _store(storage.joined(folder, _SETTINGS), {"format": FORMAT, "settings": settings})


def _receipts(folder: str, present: set[str]) -> dict[str, dict[str, Any]]:
    names = _done(present)
    paths = (storage.joined(folder, f"{_NOTES}{name}.json") for name in names)
    loaded = zip(names, map_in_order(_load, paths, _REQUESTS), strict=True)
    return {name: receipt for name, receipt in loaded if receipt}


def _named(
    shards: Sequence[tuple[str, str]], job: Job, receipts: dict[str, dict[str, Any]]
) -> list[Shard]:
    """A shard keeps the name that it got first. Namesakes are told apart by their folders."""
    distinct = {_source(path): (path, end) for path, end in shards}
    earlier = {receipt["source"]: name for name, receipt in receipts.items()}
    uses = Counter(without_suffix(end) for _, end in distinct.values())
    shared = posixpath.commonpath([f"/{source}" for source in distinct])
    named: dict[str, Shard] = {}
    for source, (path, end) in distinct.items():
        stem = without_suffix(
            posixpath.relpath(f"/{source}", shared) if uses[without_suffix(end)] > 1 else end
        )
        name = earlier.get(source, stem.lstrip("./") + EXTENSIONS[job.format])
        if name in named:
            raise UsageError(
                f"{storage.public(named[name].path)} and {storage.public(path)} would both be "
                f"written to {name}. Of img2dataset's output, give the folder or the .tar files"
            )
        named[name] = Shard(path, name)
    return list(named.values())


def _source(path: str) -> str:
    return storage.public(path) if storage.is_url(path) else Path(path).absolute().as_posix()


def _fingerprint(path: str) -> str | None:
    """Knows a shard again after a move, and tells that it has grown or is another."""
    try:
        with storage.open_binary(path) as file:
            start = hashlib.sha256(file.read(1 << 16)).hexdigest()[:16]
            return f"{file.seek(0, os.SEEK_END)} {start}"
    except OSError:
        return None


def _load(path: str) -> dict[str, Any]:
    with storage.open_binary(path) as file:
        try:
            return dict(json.loads(file.read()))
        except (ValueError, TypeError):
            return {}


def _store(path: str, content: dict[str, Any]) -> None:
    with storage.replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=1))
