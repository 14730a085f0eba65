"""The pictures that have decisions, for `fit`."""

from collections.abc import Iterator
from dataclasses import dataclass

from sightword.arrays import Floats
from sightword.library import embeddings
from sightword.library.decisions import Decision
from sightword.library.entries import Entries
from sightword.records import Picture


@dataclass(frozen=True)
class Lesson:
    """`picture` has its text, and `vector` stands for its pixels: the file may be out of reach."""

    picture: Picture
    vector: Floats | None
    decisions: list[Decision]


def lessons(entries: Entries) -> Iterator[Lesson]:
    db = entries.database.connection
    numbers = [number for (number,) in db.execute("SELECT DISTINCT picture FROM decisions")]
    for entry in entries.many(numbers):
        (vector,) = embeddings.load(db, [entry.number])
        yield Lesson(entry.picture, vector, list(entries.decisions(entry.number).values()))
