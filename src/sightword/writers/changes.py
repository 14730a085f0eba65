"""What `write` and `undo` did, for people to read."""

from sightword.progress import printable
from sightword.records import Change


def change_line(change: Change) -> str:
    if change.error:
        return f"{'error':<9}{printable(change.error)}\n"
    keywords = [*(f"+{word}" for word in change.added), *(f"-{word}" for word in change.removed)]
    return f"{change.action:<9}{printable(f'{change.file}  ' + ', '.join(keywords))}\n"
