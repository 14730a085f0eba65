"""The library's pictures with their terms and decisions, and the index of their words."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

from sightword.library import embeddings
from sightword.library.database import Database
from sightword.library.decisions import USER, Decision, applied
from sightword.library.forms import Forms
from sightword.library.places import Place
from sightword.parallel import batched
from sightword.records import Picture, Tags, Term

SCORE_STEPS = 255
# No word starts so. A picture's kind is filed as if it were one.
KIND = ":"
_MARKS = {None: None, 0: False, 1: True}
_PLAIN = (
    "box",
    "caption",
    "context",
    "kind",
    "label",
    "title",
    "authors",
    "doi",
    "licence",
    "concreteness",
    "confirmed",
)
_COLUMNS = "id, source, part, image, record, keywords, stamp"


@dataclass(frozen=True)
class Entry:
    """Attributes:
    record: what `packed` made of its tags.
    keywords: the user's own, from its file and sidecars.
    """

    number: int
    place: Place
    record: dict[str, Any]
    keywords: list[str]
    stamp: str | None

    @property
    def version(self) -> str:
        """Changes when its pixels may have."""
        return hashlib.blake2b(ascii((self.place, self.stamp)).encode(), digest_size=10).hexdigest()

    @property
    def tags(self) -> Tags:
        """As the model gave them."""
        terms = [replace(Term(*row), evidence=tuple(row[-1])) for row in self.record["terms"]]
        plain = {name: self.record[name] for name in _PLAIN if name in self.record}
        return Tags(self.place.id, self.place.file, terms=terms, **plain)

    @property
    def picture(self) -> Picture:
        """All but its pixels, to be described again."""
        tags, article = self.tags, self.place.source if self.record.get("figure") else None
        given = {
            name: getattr(tags, name)
            for name in ("box", "caption", "context", "label", "title", "doi", "licence")
        }
        return Picture(
            None,
            tags.id,
            candidates=self.record.get("candidates"),
            authors=tags.authors or (),
            article=article,
            **given,
        )


def packed(tags: Tags, picture: Picture, blank: bool) -> dict[str, Any]:
    """Only what is set, since there may be millions."""
    record = {name: getattr(tags, name) for name in _PLAIN}
    record |= {"figure": bool(picture.article), "blank": blank}
    kept = {name: value for name, value in record.items() if value or isinstance(value, float)}
    if picture.candidates is not None:
        kept["candidates"] = list(picture.candidates)
    return kept | {"terms": [astuple(term)[:7] for term in tags.terms]}


class Entries:
    def __init__(self, database: Database, forms: Forms) -> None:
        self.database = database
        self.forms = forms

    @property
    def _db(self) -> sqlite3.Connection:
        return self.database.connection

    def __len__(self) -> int:
        return self._db.execute("SELECT count(*) FROM pictures").fetchone()[0]

    def number_at(self, place: Place) -> int | None:
        query = "SELECT id FROM pictures WHERE source = ? AND part = ?"
        row = self._db.execute(query, (os.fsencode(place.source), place.part)).fetchone()
        return row[0] if row else None

    def get(self, number: int) -> Entry:
        return next(self.many([number]))

    def many(self, numbers: Iterable[int]) -> Iterator[Entry]:
        for number, *place, record, keywords, stamp in self._rows(_COLUMNS, numbers):
            yield Entry(
                number, _place(*place), json.loads(record), json.loads(keywords or "[]"), stamp
            )

    def places(self, numbers: Iterable[int]) -> Iterator[Place]:
        return (_place(*row[1:]) for row in self._rows("id, source, part, image", numbers))

    def _rows(self, columns: str, numbers: Iterable[int]) -> Iterator[Sequence[Any]]:
        """In the order given, less any that is gone."""
        query = f"SELECT {columns} FROM pictures WHERE id IN (SELECT value FROM json_each(?))"
        for batch in batched(numbers, 500):
            rows = {row[0]: row for row in self._db.execute(query, (json.dumps(batch),))}
            yield from (rows[number] for number in batch if number in rows)

    def add(self, place: Place) -> int:
        query = """INSERT INTO pictures (source, part, record) VALUES (?, ?, '{"terms":[]}')"""
        return self._db.execute(query, (os.fsencode(place.source), place.part)).lastrowid or 0

    def update(self, number: int, **columns: Any) -> None:
        """A list or a mapping is stored as JSON."""
        values = [
            json.dumps(v, separators=(",", ":")) if isinstance(v, list | dict) else v
            for v in columns.values()
        ]
        names = ", ".join(f"{name} = ?" for name in columns)
        self._db.execute(f"UPDATE pictures SET {names} WHERE id = ?", (*values, number))

    def forget(self, number: int) -> None:
        embeddings.store(self._db, number, None)
        for table, column in (
            ("postings", "picture"),
            ("decisions", "picture"),
            ("pictures", "id"),
        ):
            self._db.execute(f"DELETE FROM {table} WHERE {column} = ?", (number,))

    def decide(self, number: int, term: str, decision: Decision | None) -> None:
        """None leaves the term to the model again."""
        key = self.forms.key(term)
        self._db.execute("DELETE FROM decisions WHERE picture = ? AND key = ?", (number, key))
        if decision:
            row = (number, key, *astuple(decision))
            self._db.execute("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?)", row)
        self.file(number)

    def decisions(self, number: int) -> dict[str, Decision]:
        """By key."""
        rows = self._db.execute("SELECT * FROM decisions WHERE picture = ?", (number,))
        return {
            key: Decision(term, _MARKS[visible], _MARKS[keyword], replaces)
            for _, key, term, visible, keyword, replaces in rows
        }

    def decided(self, number: int, terms: Sequence[Term]) -> list[Term]:
        """Less what the user rejected, and with what they accepted as certain."""
        decisions = self.decisions(number)
        return (
            applied(decisions, terms, self.forms.key, self._new_term) if decisions else list(terms)
        )

    def _new_term(self, word: str, replaced: Term | None = None) -> Term:
        """A "moggo" is the cat that it replaces, if it is no word that we know."""
        concept = self.forms.usual_sense(word)
        item = self.forms.item(word, concept)
        return Term(
            word, 0, None, concept or (replaced.concept if replaced else None), None, item, ()
        )

    def _own_keywords(self, entry: Entry) -> dict[str, str]:
        """By key, less any that the user has since rejected here."""
        decisions = self.decisions(entry.number) if entry.keywords else {}
        own = {self.forms.key(word): word for word in entry.keywords}
        return {k: w for k, w in own.items() if k not in decisions or not decisions[k].is_rejected}

    def shown(self, entry: Entry, min_score: float) -> Tags:
        """Its tags as the user has corrected them, with their own keywords as certain terms."""
        tags, own = entry.tags, self._own_keywords(entry)
        terms = [t for t in self.decided(entry.number, tags.terms) if t.score >= min_score]
        terms = [term for term in terms if self.forms.key(term.term) not in own]
        theirs = [
            replace(self._new_term(word), visible=1.0, evidence=USER) for word in own.values()
        ]
        return replace(tags, terms=theirs + sorted(terms, key=lambda term: -term.visible))

    def has(self, key: str) -> bool:
        """Whether any picture is filed under the word, or under a kind of it."""
        return self._has_form(self.forms.looked_up_by(key))

    def has_kind(self, kind: str) -> bool:
        return self._has_form([KIND + kind])

    def _has_form(self, forms: Iterable[str]) -> bool:
        query = """SELECT 1 FROM forms JOIN postings USING (word)
            WHERE form IN (SELECT value FROM json_each(?))"""
        return self._db.execute(query, (json.dumps(list(forms)),)).fetchone() is not None

    def file(self, number: int) -> None:
        """Bring the index of words up to date with the picture's terms, decisions and keywords."""
        entry, forms = self.get(number), self.forms
        tags = entry.tags
        scores: dict[tuple[str, str], float] = {}
        for term in sorted(self.decided(number, tags.terms), key=lambda term: term.score):
            scores[forms.key(term.term), term.concept or ""] = term.score
            if term.specific:
                scores[forms.key(term.specific), forms.finer(term.specific, term.concept)] = (
                    term.score
                )
        for key, word in self._own_keywords(entry).items():
            scores[key, forms.usual_sense(word) or ""] = 1
        if tags.kind:
            scores[KIND + tags.kind, ""] = 1
        rows = [
            (self._word(*word), number, int(score * SCORE_STEPS + 0.5))
            for word, score in scores.items()
        ]
        self._db.execute("DELETE FROM postings WHERE picture = ?", (number,))
        self._db.executemany("INSERT INTO postings VALUES (?, ?, ?)", rows)

    def _word(self, key: str, concept: str) -> int:
        db = self._db
        if row := db.execute(
            "SELECT id FROM words WHERE word = ? AND concept = ?", (key, concept)
        ).fetchone():
            return row[0]
        word = db.execute("INSERT INTO words VALUES (NULL, ?, ?)", (key, concept)).lastrowid or 0
        forms = {key} if key.startswith(KIND) else self.forms.filed_under(key, concept)
        db.executemany("INSERT INTO forms VALUES (?, ?)", [(form, word) for form in forms])
        return word


def _place(source: bytes, part: str, image: bytes | None) -> Place:
    return Place(os.fsdecode(source), part, image and os.fsdecode(image))  # type: ignore[arg-type]
