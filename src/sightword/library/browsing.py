"""What a page asks of the library besides a search: suggestions, filters and what to review."""

import json
from collections.abc import Sequence

from sightword.library.entries import KIND, SCORE_STEPS, Entries
from sightword.options import MIN_SCORE
from sightword.records import Term

_LEAST = int(MIN_SCORE * SCORE_STEPS + 0.5)
# The commonest terms of some matches are counted in so many of them.
SAMPLE = 1500


class Browser:
    def __init__(self, entries: Entries) -> None:
        self._entries, self._database, self._forms = entries, entries.database, entries.forms

    def suggestions(self, start: str, most: int = 10) -> list[str]:
        """The words that start so and would find something, the commonest first."""
        start = " ".join(start.encode(errors="replace").decode().casefold().split())
        if not start or start.startswith(KIND):
            return []
        rows = self._database.connection.execute(
            """SELECT word, sum((SELECT count(*) FROM (SELECT 1 FROM postings
                WHERE postings.word = some.id AND score >= ? LIMIT 500))) AS pictures
            FROM (SELECT * FROM words WHERE word >= ? AND word < ? LIMIT 1000) AS some
            GROUP BY word HAVING pictures ORDER BY pictures DESC, word LIMIT ?""",
            (_LEAST, start, start + "\U0010ffff", most),
        )
        general = [n for n in self._forms.general if n.startswith(start) and self._entries.has(n)]
        return list(dict.fromkeys(general + [word for word, _ in rows]))[:most]

    def common_terms(self, numbers: Sequence[int], most: int = 16) -> list[str]:
        sample = list(numbers[:: len(numbers) // SAMPLE + 1])
        rows = self._database.connection.execute(
            """SELECT words.word FROM json_each(?) CROSS JOIN postings ON picture = value
            JOIN words ON words.id = postings.word WHERE score >= ? AND words.word NOT LIKE ?
            GROUP BY words.word ORDER BY count(*) DESC, words.word LIMIT ?""",
            (json.dumps(sample), _LEAST, KIND + "%", most),
        )
        return [word for (word,) in rows]

    def to_review(self, term: str, most: int) -> tuple[int, list[tuple[int, float]]]:
        """How many pictures have the term without a decision, and the least certain of them."""
        key = self._forms.key(term)
        rows = self._database.connection.execute(
            """SELECT picture, max(score) AS best, count(*) OVER () FROM postings
            WHERE word IN (SELECT id FROM words WHERE word = ?1)
            AND NOT EXISTS (SELECT 1 FROM decisions WHERE picture = postings.picture AND key = ?1)
            GROUP BY picture ORDER BY abs(2 * best - ?2), picture LIMIT ?3""",
            (key, SCORE_STEPS, most),
        ).fetchall()
        return rows[0][2] if rows else 0, [
            (number, score / SCORE_STEPS) for number, score, _ in rows
        ]

    def broader(self, term: Term) -> list[str]:
        return self._forms.broader(term.term, term.concept)
