"""Makes the user's corrections, to any number of pictures at once, and takes them back."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, replace

from sightword.errors import UsageError
from sightword.library.decisions import Decision, rejection
from sightword.library.entries import Entries, Entry
from sightword.words.wordlist import clean_terms

# So many of the latest can be taken back.
REMEMBERED = 1000

# For one picture: terms, each with its new decision or None.
Plan = Callable[[Entry], Iterator[tuple[str, Decision | None]]]


class Corrections:
    """Each method gives the correction's number for `revert`, or None if it changed nothing."""

    def __init__(self, entries: Entries) -> None:
        self._entries, self._key = entries, entries.forms.key

    def mark(
        self, numbers: Iterable[int], term: str, visible: bool | None, keyword: bool | None
    ) -> int | None:
        """None leaves that mark as it is."""
        term = self._checked(term)

        def plan(entry: Entry) -> Iterator[tuple[str, Decision | None]]:
            old = self._current(entry, term)
            # A photo's terms have no `keyword` of their own, so one mark settles them.
            second = False if visible is False and not entry.picture.has_text else old.keyword
            yield (
                term,
                replace(
                    old,
                    visible=old.visible if visible is None else visible,
                    keyword=second if keyword is None else keyword,
                ),
            )

        return self._made(numbers, plan)

    def accept(self, numbers: Iterable[int], term: str) -> int | None:
        """It can be seen. Whether it is a keyword is left open."""
        term = self._checked(term)

        def plan(entry: Entry) -> Iterator[tuple[str, Decision | None]]:
            old = self._current(entry, term)
            yield term, replace(old, visible=True, keyword=None if old.is_rejected else old.keyword)

        return self._made(numbers, plan)

    def clear(self, numbers: Iterable[int], term: str) -> int | None:
        return self._made(numbers, lambda _: iter([(term, None)]))

    def rename(self, numbers: Iterable[int], term: str, name: str) -> int | None:
        """Only in the pictures that have the term."""
        key, name = self._key(term), self._checked(name)

        def plan(entry: Entry) -> Iterator[tuple[str, Decision | None]]:
            for old in self._entries.shown(entry, 0).terms:
                if self._key(old.term) == key:
                    earlier = self._current(entry, old.term)
                    is_keyword = (old.keyword or 0) >= 0.5
                    is_visible = old.visible >= 0.5 or not is_keyword
                    yield old.term, rejection(old.term)
                    yield (
                        name,
                        Decision(
                            name, is_visible or None, is_keyword or None, earlier.replaces or key
                        ),
                    )

        return self._made(numbers, plan)

    def revert(self, correction: int | None = None) -> list[int]:
        """Take back one, by default the latest. Gives the pictures that it had changed."""
        with self._entries.database.changing() as db:
            if correction is None:
                (correction,) = db.execute("SELECT max(id) FROM corrections").fetchone()
            row = db.execute("SELECT steps FROM corrections WHERE id = ?", (correction,)).fetchone()
            steps = json.loads(row[0]) if row else []
            there = {entry.number for entry in self._entries.many({step[0] for step in steps})}
            for number, term, before, after in reversed(steps):
                now = self._entries.decisions(number).get(self._key(term))
                if number in there and now == _decision(after):  # a later one stands
                    self._entries.decide(number, term, _decision(before))
            db.execute("DELETE FROM corrections WHERE id = ?", (correction,))
        return sorted(there)

    def _checked(self, term: str) -> str:
        (term,) = clean_terms([" ".join(term.split())], "the correction")
        if not term.isprintable() or not any(map(str.isalnum, term)):
            raise UsageError(
                f"a term needs a letter or a digit, and no control character: {term!r}"
            )
        return term

    def _current(self, entry: Entry, term: str) -> Decision:
        """If there is none yet, a blank one in the model's own spelling."""
        key = self._key(term)
        spelled = next((t.term for t in entry.tags.terms if self._key(t.term) == key), term)
        return self._entries.decisions(entry.number).get(key) or Decision(spelled)

    def _made(self, numbers: Iterable[int], plan: Plan) -> int | None:
        steps = []
        with self._entries.database.changing(durably=True) as db:
            for entry in self._entries.many(dict.fromkeys(numbers)):
                for term, after in list(plan(entry)):
                    before = self._entries.decisions(entry.number).get(self._key(term))
                    if after != before:
                        self._entries.decide(entry.number, term, after)
                        steps.append(
                            (entry.number, term, *(d and astuple(d) for d in (before, after)))
                        )
            if not steps:
                return None
            made = db.execute("INSERT INTO corrections VALUES (NULL, ?)", (json.dumps(steps),))
            db.execute(
                "DELETE FROM corrections WHERE id <= ?", ((made.lastrowid or 0) - REMEMBERED,)
            )
        return made.lastrowid


def _decision(fields: list[object] | None) -> Decision | None:
    return Decision(*fields) if fields else None  # type: ignore[arg-type]
