"""Progress bars on standard error. They are drawn only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    ProgressColumn,
    Task,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text

_held: list[list[str]] = []


class _CountAndRate(ProgressColumn):
    def render(self, task: Task) -> Text:
        total = "?" if task.total is None else f"{task.total:,.0f}"
        rate = f"{task.speed:,.1f}" if task.speed else "?"
        return Text(f"{task.completed:,.0f}/{total} {task.fields['unit']}, {rate}/s,")


@cache
def display() -> Progress:
    """The one live display, which bars share: a download may start while pictures are named."""
    console = Console(stderr=True, soft_wrap=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        _CountAndRate(),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # results then scroll above the bar
        refresh_per_second=4,
        disable=not console.is_terminal,
    )


class Bar:
    def __init__(self, task: TaskID) -> None:
        self._task = task

    @property
    def is_drawn(self) -> bool:
        return not display().disable

    def advance(self, steps: float = 1) -> None:
        display().advance(self._task, steps)

    def set_total(self, total: float) -> None:
        if self._task in display().task_ids:  # a slow count may end after the work
            display().update(self._task, total=total)


@contextmanager
def bar(description: str, unit: str, total: float | None = None) -> Iterator[Bar]:
    shared = display()
    task = shared.add_task(description, total=total, unit=unit)
    _if_drawn(shared.start)
    try:
        yield Bar(task)
    finally:
        shared.remove_task(task)
        if not shared.tasks:
            _if_drawn(shared.stop)


def _if_drawn(action: Callable[[], None]) -> None:
    if not display().disable:  # rich prints an empty line on stopping even when disabled
        action()


def say(message: str) -> None:
    """Show a message on standard error, above any bar."""
    if _held:
        _held[-1].append(message)
    else:
        display().console.print(Text(printable(message)))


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
