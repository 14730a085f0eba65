"""Finds the phrases of a text that are titles in Wikipedia, and are meant as such.

Nearly any words are the title of some film or song. So a title must be a noun phrase, and one with
inner capitals ("In Time", "Red Car") counts only where the text has those capitals too.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from sightword.arrays import Bools
from sightword.words import glossary, speech
from sightword.words.glossary import Glossary
from sightword.words.passages import Passages
from sightword.words.titles import LONGEST, Titles

# Nouns and adjectives, the same as part of a name, "of", and a word that joins only names.
_NOUN, _ADJECTIVE, _NAME, _OF, _JOINS, _OTHER = b"naNoj."
_RUN = re.compile(rb"[naN](?:[naN]|o(?=[naN])|(?<=N)[oj]{1,2}(?=N)){1,30}")
_IN_NAMES = {"the", "and", "in", "on", "for", "de", "du", "la", "van", "von"}


class TitleFinder:
    def __init__(self, titles: Titles, words: Glossary) -> None:
        self._titles, self._entry = titles, words.entry
        self._in_run = lru_cache(glossary.REMEMBERED)(lambda *run: tuple(self._spans(*run)))
        self.has_word = lru_cache(glossary.REMEMBERED)(self._has_word)

    def __call__(self, passages: Passages) -> list[tuple[int, int]]:
        """The bounds of each title of several words."""
        classes, tokens = passages.classes, passages.tokens
        roles = np.full(len(classes), _OTHER, np.uint8)
        roles[passages.among(_IN_NAMES)] = _JOINS
        roles[passages.among({"of", "'s"})] = _OF
        roles[(classes == speech.ADJECTIVE) | self._is_modifier(passages)] = _ADJECTIVE
        roles[classes == speech.NOUN] = _NOUN
        is_content = ~passages.has(glossary.NO_TERM) & passages.is_english[passages.text]
        # In a caption that is only a name, nothing shows the capitals to be its own.
        roles[is_content & passages.has(glossary.CAPITAL) & (roles != _JOINS)] = _NAME
        return [
            (run.start() + start, run.start() + end)
            for run in _RUN.finditer(roles.tobytes())
            for start, end in self._in_run(run[0], *tokens[run.start() : run.end()])
        ]

    def _is_modifier(self, passages: Passages) -> Bools:
        """The "scanning" of "scanning electron microscope"."""
        is_verb = passages.classes == speech.VERB
        return (
            is_verb
            & passages.has(glossary.PARTICIPLE)
            & np.roll(passages.classes == speech.NOUN, -1)
        )

    def _spans(self, roles: bytes, *tokens: str) -> Iterator[tuple[int, int]]:
        """The longest that ends at each noun, from the last to the first."""
        end = len(roles)
        while end > 1:
            starts = range(max(end - LONGEST, 0), end - 1) if roles[end - 1] in b"nN" else ()
            fitting = (at for at in starts if roles[at] in b"naN" and self._has(tokens[at:end]))
            if (start := next(fitting, None)) is not None:
                yield start, end
            end = end - 1 if start is None else start

    def _has(self, tokens: tuple[str, ...]) -> bool:
        written = " ".join(tokens).replace("\u2019", "'").replace(" 's", "'s")
        head = self._entry(tokens[-1])
        if written in self._titles:
            return True
        if head.flags & glossary.PLURAL:
            written = written[: -len(tokens[-1])] + tokens[-1][0] + head.lemma[1:]
            if written in self._titles:
                return True
        return not written[1:].islower() and written.lower() in self._titles

    def _has_word(self, token: str) -> bool:
        return self._has((token,))
