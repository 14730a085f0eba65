"""Messages and progress bars on standard error. Bars are drawn only on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

# rich takes a twentieth of a short run to import, so it waits for a terminal.
if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_held: list[list[str]] = []


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@cache
def _display() -> "Progress":
    """The one live display, which bars share: a download may start while pictures are named."""
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    class CountAndRate(progress.ProgressColumn):
        def render(self, task: progress.Task) -> Text:
            total = "?" if task.total is None else f"{task.total:,.0f}"
            rate = f"{task.speed:,.1f}" if task.speed else "?"
            return Text(f"{task.completed:,.0f}/{total} {task.fields['unit']}, {rate}/s,")

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        CountAndRate(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # results then scroll above the bar
        refresh_per_second=4,
    )


class Bar:
    def __init__(self, task: "TaskID | None") -> None:
        self._task = task

    @property
    def is_drawn(self) -> bool:
        return self._task is not None

    def advance(self, steps: float = 1) -> None:
        if self._task is not None:
            _display().advance(self._task, steps)

    def set_total(self, total: float) -> None:
        # A slow count may end after the work.
        if self._task is not None and self._task in _display().task_ids:
            _display().update(self._task, total=total)


@contextmanager
def bar(description: str, unit: str, total: float | None = None) -> Iterator[Bar]:
    if _held or not _is_terminal():
        yield Bar(None)
        return
    shared = _display()
    task = shared.add_task(description, total=total, unit=unit)
    shared.start()
    try:
        yield Bar(task)
    finally:
        shared.remove_task(task)
        if not shared.tasks:
            shared.stop()


def say(message: str) -> None:
    """Show a message, above any bar."""
    if _held:
        _held[-1].append(message)
    elif _is_terminal():
        _display().console.out(printable(message), highlight=False)
    elif sys.stderr:
        print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def held_back() -> Iterator[list[str]]:
    """Gathers the messages, for a worker to hand them to the process that the user sees."""
    _held.append([])
    try:
        yield _held[-1]
    finally:
        _held.pop()


def printable(text: str) -> str:
    """Spell out control characters, so that a file name cannot drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
