"""The terms of a text: whole noun phrases, the set phrases in them, and their nouns."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sightword.arrays import Array
from sightword.words import closed, glossary, speech, vectors
from sightword.words.glossary import Entry, Glossary
from sightword.words.lexicon import NONE
from sightword.words.passages import Passages

LONGEST = 4
# How a term came about. CORE is a noun phrase without its describing adjectives.
NOUN, SET_PHRASE, CORE, WHOLE = range(4)

# What a token can be in a noun phrase. A link is the "of" or the letter of a set phrase.
_NOUN, _ADJECTIVE, _LINK, _OTHER = b"nal."
_GROUP = re.compile(rb"[nal]{0,11}[nl]")


class Candidate(NamedTuple):
    """Attributes:
    key: in lower case and the singular. It is the same for every way to write the term.
    form: one of the four above.
    noun: its place in the dictionary, or that of its head, or `NONE`.
    """

    key: str
    form: int
    noun: int


# Where a term stands: its first token, and the one after its last.
Mention = tuple[Candidate, int, int]


class Extractor:
    """`phrases` are set phrases beside the dictionary's, such as those of a user's vocabulary."""

    def __init__(self, words: Glossary, phrases: Collection[str] = ()) -> None:
        self.glossary = words
        self._nouns = words.dictionary.index
        self._known = self._nouns.keys() | set(phrases) if phrases else self._nouns.keys()
        self._terms = lru_cache(glossary.REMEMBERED)(self._terms_of_group)

    def groups(self, passages: Passages) -> Iterator[tuple[int, int, Sequence[Mention]]]:
        """Each run of adjectives and nouns: its bounds, and its terms with bounds relative to it."""
        roles, tokens = self._roles(passages).tobytes(), passages.tokens
        for group in _GROUP.finditer(roles):
            start, end = group.span()
            yield start, end, self._terms(group[0], *tokens[start:end])

    def given(self, term: str) -> Candidate:
        """A term from outside the text."""
        entries = [self.glossary.entry(token) for token in speech.tokenise(term)]
        if not entries:
            return Candidate("", NOUN, NONE)
        key = self._key(entries)
        form = NOUN if len(entries) == 1 else SET_PHRASE if key in self._known else CORE
        return self._candidate(key, form, entries[-1])

    def _roles(self, passages: Passages) -> Array:
        classes = passages.classes
        is_noun = classes == speech.NOUN
        roles = np.full(len(classes), _OTHER, np.uint8)
        roles[(classes == speech.ADJECTIVE) & ~passages.among(closed.POINTING)] = _ADJECTIVE
        roles[is_noun] = _NOUN
        after_noun, before_noun = np.roll(is_noun, 1), np.roll(is_noun, -1)
        is_letter = passages.has(glossary.LETTER) & passages.has(glossary.CAPITAL)
        may_link = passages.among({"of", "'s"}) & after_noun & before_noun
        may_link |= is_letter & (after_noun | before_noun & ~passages.among({"a"}))
        may_link |= (roles == _OTHER) & before_noun & passages.among(_OPENERS)
        may_link |= (classes == speech.VERB) & before_noun & passages.has(glossary.PARTICIPLE)
        places = np.flatnonzero(may_link)
        around = passages.ids[places[:, None] + np.arange(-1, 3)].tolist()
        lowers, lemmas, known = passages.lowers, passages.lemmas, self._known
        for at, (before, own, after, last) in zip(places.tolist(), around, strict=True):
            pair = f"{lowers[before]} {lowers[own]}".replace(" 's", "'s")
            if (
                f"{lowers[own]} {lemmas[after]}" in known
                or f"{pair} {lemmas[after]}" in known
                or f"{pair} {lowers[after]} {lemmas[last]}" in known
                or (is_letter[at] and pair in known)
            ):
                roles[at] = _LINK
        return roles

    def _terms_of_group(self, roles: bytes, *tokens: str) -> tuple[Mention, ...]:
        entries = [self.glossary.entry(token) for token in tokens]
        found: dict[tuple[int, int], int] = {}
        if len(tokens) > 1:
            self._add_phrases(roles, entries, found)
        for at, (role, entry) in enumerate(zip(roles, entries, strict=True)):
            # The "best-fit" of "best-fit model" is no noun, whatever the tagger says.
            is_modifier = (
                at < len(roles) - 1 and "-" in entry.lower and entry.lemma not in self._nouns
            )
            if role == _NOUN and (entry.flags & glossary.CODE or not is_modifier):
                found[at, at + 1] = NOUN
        return tuple(
            (self._candidate(self._key(entries[start:end]), form, entries[end - 1]), start, end)
            for (start, end), form in found.items()
        )

    def _add_phrases(
        self, roles: bytes, entries: list[Entry], found: dict[tuple[int, int], int]
    ) -> None:
        end = len(roles)
        words = [entry.lower for entry in entries]
        classes = [speech.ADJECTIVE if role == _ADJECTIVE else speech.NOUN for role in roles]
        inside = set()
        for _, first, last in self.glossary.english.spans(words, classes, self._known):
            if last - first > 1:
                found[first, last] = SET_PHRASE
                inside.update(range(first + 1, last))
        starts = [
            at
            for at in range(max(end - LONGEST, 0), end - 1)
            if at not in inside and not entries[at].flags & glossary.FUNCTION and words[at] != "'s"
        ]
        core = end - 1
        while core and (
            core in inside or _classifies(roles[core - 1], entries[core - 1]) or core - 1 in inside
        ):
            core -= 1
        for form, allowed in ((CORE, [at for at in starts if at >= core]), (WHOLE, starts)):
            if allowed:
                is_known = self._key(entries[allowed[0] :]) in self._known
                found.setdefault((allowed[0], end), SET_PHRASE if is_known else form)

    def _key(self, entries: Sequence[Entry]) -> str:
        start = "".join(f"{entry.lower} " for entry in entries[:-1])
        key, written = (
            (start + last).replace(" 's", "'s") for last in (entries[-1].lemma, entries[-1].lower)
        )
        # "United States" is no plural.
        return written if start and key not in self._known and written in self._known else key

    def _candidate(self, key: str, form: int, head: Entry) -> Candidate:
        nouns = self._nouns
        if head.flags & glossary.CODE and head.flags & vectors.LOWER_CASE and form == NOUN:
            return Candidate(key, form, NONE)  # "PET" is no pet
        forms = (
            key,
            key.replace("-", " "),
            head.lemma,
            head.lemma.rpartition("-")[2] + " " * (head.flags & glossary.CODE > 0),
        )
        return Candidate(key, form, next((nouns[f] for f in forms if f in nouns), NONE))


_OPENERS = {"left", "right"}


def _classifies(role: int, entry: Entry) -> bool:
    """Whether a word before a noun says what kind it is ("thermal"), not how it looks ("large")."""
    is_plain = entry.flags & (vectors.ADJECTIVE | glossary.PARTICIPLE)
    return role != _ADJECTIVE or not is_plain or bool(entry.flags & vectors.RELATIONAL)
