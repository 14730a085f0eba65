"""The work of `tag`: to one stream or to a folder of outputs, here or on Ray."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from itertools import chain
from pathlib import Path
from typing import TextIO

from sightword import progress, readers, storage
from sightword.bulk import forking, outputs
from sightword.bulk.job import Job, Tally
from sightword.bulk.workers import Workers
from sightword.cli import output as out
from sightword.cli.where import Where
from sightword.cli.wiki import say_failures
from sightword.errors import UsageError
from sightword.extras import require
from sightword.options import ERRORS_SHOWN
from sightword.progress import say
from sightword.readers.reading import opened
from sightword.records import Tags
from sightword.writers import write

Wikis = tuple[str, str, str | None]


class Run:
    def __init__(
        self, job: Job, where: Where, on_ray: bool, address: str | None, threads: int | None
    ) -> None:
        self._job, self._where = job, where
        self._on_ray, self._address, self._threads = on_ray, address, threads
        self._tally = Tally()
        if on_ray:
            require("ray", "--ray")
        job.check(has_device=not address)

    def complete(self, wikis: Wikis | None) -> bool:
        """Do it, and say how it went. False if anything had an error."""
        if self._where.shards and wikis:
            raise UsageError("--contact needs one output file, and not a folder")
        is_whole = self._to_folder() if self._where.shards else self._to_stream(wikis)
        tally = self._tally
        out.say_skipped(self._where.skipped)
        if self._job.use == "text" and tally.without_text:
            say(f"Records without text, and so without terms: {tally.without_text:,}")
        if self._job.vocabulary and tally.records > tally.errors and not tally.terms:
            say(f"No term of {self._job.vocabulary} was found. It must have one term a line.")
        for column in self._job.columns.keep if tally.records > tally.errors else ():
            if column not in tally.kept:
                say(f"No record has the column {column!r} to keep.")
        return is_whole and not tally.errors

    def _workers(self, is_much_text: bool) -> AbstractContextManager[Workers | None]:
        if self._on_ray:
            from sightword.bulk.distributed import connected

            return connected(self._address, self._job, self._threads)
        return forking.forked(self._job) if is_much_text and forking.can_fork() else nullcontext()

    def _to_stream(self, wikis: Wikis | None) -> bool:
        job, where, categoriser = self._job, self._where, None
        if wikis:
            from sightword.wiki.categories import Categoriser

            categoriser = Categoriser(*wikis)
        reading = job.reading(where.skipped)
        parts = readers.parts(where.paths, reading)
        is_much_text = False
        if not any(map(_is_pipe, where.paths)):  # its first results must not wait for more
            is_much_text, parts = forking.starts_with_much_text(parts, job)
        out.prepare_stdout()
        with (
            self._workers(is_much_text) as workers,
            progress.bar("Tagging", "records") as bar,
            out.opened(where.output) as stream,
            redirect_stdout(sys.stderr),  # Ray prints its news where the results go
        ):
            if bar.is_drawn:
                _count_in_background(where.paths, bar)
            theirs, ours = workers.share(parts) if workers else ((), parts)
            results: Iterable[Tags] = ()
            if workers and job.format == "jsonl" and not wikis:
                for lines, tally in workers.as_json_lines(theirs, where.skipped):
                    self._add(tally, show_errors=not stream.isatty())
                    bar.advance(tally.records)
                    stream.write(lines)
            elif workers:
                results = workers.tag_all(theirs, where.skipped)
            if ours is not None:
                results = chain(results, job.tagger().tag_all(opened(ours, reading)))
            results = categoriser.categorise(results) if categoriser else results
            layout = job.layout(where.paths, categorised=bool(wikis))
            write(self._shown(results, bar, stream), stream, job.format, layout)
            stream.flush()
        if not self._tally.records:
            hint = " A table is read only when you name it." * (".parquet" in where.skipped)
            say(f"No pictures or figures were found.{hint}")
        if self._tally.errors:
            say(f"{self._tally.errors:,} of {self._tally.records:,} records have an error.")
        return not say_failures(categoriser)

    def _add(self, tally: Tally, show_errors: bool) -> None:
        shown = len(self._tally.messages)
        self._tally.add(tally)
        for message in self._tally.messages[shown:] if show_errors else ():
            say(message)

    def _shown(self, results: Iterable[Tags], bar: progress.Bar, stream: TextIO) -> Iterator[Tags]:
        is_terminal = stream.isatty()
        is_awaited = is_terminal or not stream.seekable()  # a person or a pipe, not a file
        for tags in self._tally.counting(results):
            if tags.error and not is_terminal and self._tally.errors <= ERRORS_SHOWN:
                say(tags.error)
            bar.advance()
            yield tags
            if is_awaited:
                stream.flush()

    def _to_folder(self) -> bool:
        job, folder, tally = self._job, str(self._where.output), self._tally
        plan = outputs.plan(folder, job, self._where.shards)
        failed, seconds = 0, 0.0
        if plan.missing:
            is_much_text = job.use == "text" and len(plan.missing) > 1
            with (
                redirect_stdout(sys.stderr),
                self._workers(is_much_text) as workers,
                progress.bar("Tagging", "records") as bar,
            ):
                start = time.monotonic()
                if workers:
                    outcomes = workers.tag_shards(folder, plan.missing)
                else:
                    outcomes = (
                        outputs.tag_shard(folder, job, s, bar.advance) for s in plan.missing
                    )
                for count, outcome in enumerate(outcomes, 1):
                    self._add(outcome.tally, show_errors=True)
                    if outcome.failure:
                        say(outcome.failure)
                    self._where.skipped += outcome.skipped
                    failed += bool(outcome.failure)
                    bar.advance(outcome.tally.records if workers else 0)
                    bar.set_total(tally.records * len(plan.missing) / count)
                seconds = time.monotonic() - start
        outputs.finish(folder, job, plan.missing)
        earlier = f" ({plan.earlier.records:,} records, {plan.earlier.errors:,} with an error)"
        advice = " Run again once they are whole." * bool(failed)
        say(
            f"Shards: {len(plan.missing) - failed:,} done now, {plan.done:,} done before"
            f"{earlier * bool(plan.done)}, {failed:,} failed.{advice}"
        )
        if seconds:
            say(
                f"Records: {tally.records:,}, {tally.errors:,} with an error, "
                f"in {seconds:,.1f} s ({tally.records / seconds:,.1f}/s)."
            )
        return not failed


def _is_pipe(path: str) -> bool:
    return not storage.is_url(path) and Path(path).is_fifo()


def _count_in_background(paths: list[str], bar: progress.Bar) -> None:
    """The bar needs a total for the time left, but the first results should not wait for it."""

    def count() -> None:
        total = 0
        for picture in readers.read(*paths, images=False):
            if picture.image and picture.path is None and not picture.article:
                return  # shards are too large to read twice
            total += 1
        bar.set_total(total)

    # A pipe can be read only once.
    if not any(storage.is_url(path) or _is_pipe(path) for path in paths):
        threading.Thread(target=count, daemon=True).start()
