"""The terms of a text: whole noun phrases, the set phrases in them, and their nouns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sightword.arrays import Array, Ints, rolled
from sightword.words import closed, glossary, speech, vectors
from sightword.words.glossary import Entry, Glossary
from sightword.words.lexicon import NONE
from sightword.words.passages import Passages
from sightword.words.titled import TitleFinder
from sightword.words.titles import Titles

LONGEST = 4
# How a term came about. CORE is a noun phrase without its describing adjectives.
NOUN, SET_PHRASE, CORE, WHOLE = range(4)

# What a token can be in a noun phrase. A link is the "of" or the letter of a set phrase.
_NOUN, _ADJECTIVE, _LINK, _OTHER = b"nal."
_LONGER_GROUP = re.compile(rb"[nal]{1,11}[nl]")

# A term's key, its form, its noun in the dictionary (or else its head's, or `NONE`), and the
# places of its first token and of the one after its last.
Mention = tuple[str, int, int, int, int]


@dataclass(frozen=True)
class Mentions:
    """Attributes:
    keys: each in lower case and the singular; the same for every way to write a term.
    columns: (4, mentions) the rest of each `Mention`.
    group_start, group_end: (tokens,) the bounds of the noun phrase that each is in.
    """

    keys: list[str]
    columns: Ints
    group_start: Ints
    group_end: Ints


class Extractor:
    """`phrases` are set phrases beside the dictionary's, such as those of a user's vocabulary.

    With `titles`, a term must be one of them, or else in the dictionary or among `phrases`.
    """

    def __init__(
        self, words: Glossary, phrases: Collection[str] = (), titles: Titles | None = None
    ) -> None:
        self._titles = TitleFinder(titles, words) if titles else None
        self.glossary = words
        self._nouns = words.dictionary.index
        self._known = self._nouns.keys() | set(phrases) if phrases else self._nouns.keys()
        self._phrases = lru_cache(glossary.REMEMBERED)(self._phrases_of_group)

    def __call__(self, passages: Passages) -> Mentions:
        """Phrases come before nouns, and each in the order of the text."""
        roles, tokens = self._roles(passages), passages.tokens
        titled = self._titles(passages) if self._titles else []
        for start, end in titled:  # so that each is within one group
            roles[start:end][roles[start:end] == _OTHER] = _LINK
        group_start = np.arange(len(roles))
        group_end = group_start + 1
        bounds: list[int] = []
        phrases: list[Mention] = []
        for group in _LONGER_GROUP.finditer(roles.tobytes()):
            start, end = group.span()
            found = self._phrases(group[0], *tokens[start:end])
            phrases += found
            bounds += (start, end, len(found))
        starts, ends, counts = np.array(bounds, int).reshape(-1, 3).T
        lengths = ends - starts
        inside = np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
        group_start[inside], group_end[inside] = np.repeat([starts, ends], lengths, axis=1)

        keys, *numbers = zip(*phrases, strict=True) if phrases else [()] * 5
        of_phrases = np.array(numbers, int)
        of_phrases[2:] += np.repeat(starts, counts)
        if new := [
            m for span in titled if (m := self._title(passages, *span))[0] not in self._known
        ]:
            keys += tuple(mention[0] for mention in new)
            of_phrases = np.hstack([of_phrases, np.array([mention[1:] for mention in new]).T])
        # The "best-fit" of "best-fit model" is no noun, whatever the tagger says.
        is_modifier = passages.has(glossary.COMPOUND) & rolled(roles != _OTHER, -1)
        at = np.flatnonzero((roles == _NOUN) & ~is_modifier)
        if finder := self._titles:
            lemmas, known = passages.lemmas, self._known
            pairs = zip(passages.ids[at].tolist(), at.tolist(), strict=True)
            at = at[
                np.array([lemmas[w] in known or finder.has_word(tokens[t]) for w, t in pairs], bool)
            ]
        words = passages.ids[at]
        of_nouns = np.array([np.full(len(at), NOUN), passages.nouns[words], at, at + 1])
        nouns = map(passages.lemmas.__getitem__, words.tolist())
        return Mentions([*keys, *nouns], np.hstack([of_phrases, of_nouns]), group_start, group_end)

    def _title(self, passages: Passages, start: int, end: int) -> Mention:
        head = passages.entries[passages.ids[end - 1]]
        key, _, noun = self._phrase(passages.words(start, end), head, SET_PHRASE)
        return key, SET_PHRASE, noun, start, end

    def key(self, term: str) -> str:
        return self.given(term)[0]

    def given(self, term: str) -> tuple[str, int, int]:
        """The start of a `Mention`, for a term from outside the text."""
        entries = [self.glossary.entry(token) for token in speech.tokenise(term)]
        if len(entries) < 2:
            return (entries[0].lemma, NOUN, entries[0].noun) if entries else ("", NOUN, NONE)
        return self._phrase([entry.lower for entry in entries], entries[-1], CORE)

    def _roles(self, passages: Passages) -> Array:
        classes = passages.classes
        is_noun = classes == speech.NOUN
        roles = np.full(len(classes), _OTHER, np.uint8)
        roles[classes == speech.ADJECTIVE] = _ADJECTIVE
        roles[is_noun] = _NOUN
        after_noun, before_noun = rolled(is_noun, 1), rolled(is_noun, -1)
        roles[passages.among(closed.POINTING) & (before_noun | ~is_noun)] = _OTHER
        is_letter = passages.has(glossary.LETTER) & passages.has(glossary.CAPITAL)
        may_link = passages.among({"of", "'s"}) & after_noun & before_noun
        may_link |= is_letter & (after_noun | before_noun & ~passages.among({"a"}))
        may_link |= before_noun & passages.among({"left", "right"})
        may_link |= before_noun & (classes == speech.VERB) & passages.has(glossary.PARTICIPLE)
        places = np.flatnonzero(may_link)
        around = (passages.ids[places + step].tolist() for step in range(-1, 3))
        lowers, lemmas, known = passages.lowers, passages.lemmas, self._known
        for at, before, own, after, last in zip(places.tolist(), *around, strict=True):
            pair = f"{lowers[before]} {lowers[own]}".replace(" 's", "'s")
            if (
                f"{lowers[own]} {lemmas[after]}" in known
                or f"{pair} {lemmas[after]}" in known
                or f"{pair} {lowers[after]} {lemmas[last]}" in known
                or (pair in known and is_letter[at])
            ):
                roles[at] = _LINK
        return roles

    def _phrases_of_group(self, roles: bytes, *tokens: str) -> tuple[Mention, ...]:
        entries = list(map(self.glossary.entry, tokens))
        words = [entry.lower for entry in entries]
        end = len(roles)
        forms: dict[tuple[int, int], int] = {}
        inside: set[int] = set()
        if end > 2:  # a group of two is looked up whole, below
            classes = [speech.ADJECTIVE if role == _ADJECTIVE else speech.NOUN for role in roles]
            for _, first, last in self.glossary.english.spans(words, classes, self._known):
                if last - first > 1:
                    forms[first, last] = SET_PHRASE
                    inside.update(range(first + 1, last))
        # From the head backwards: the core ends at the first describing adjective.
        starts, form = {}, CORE
        for at in range(end - 2, max(end - LONGEST, 0) - 1, -1):
            if at not in inside and at + 1 not in inside and _describes(roles[at], entries[at]):
                form = WHOLE
            if at not in inside and words[at] not in ("of", "'s"):
                starts[form] = at
        for form, at in starts.items():
            forms.setdefault((at, end), form)
        found = [
            (*self._phrase(words[a:b], entries[b - 1], form), a, b)
            for (a, b), form in forms.items()
        ]
        return tuple([m for m in found if m[1] == SET_PHRASE] if self._titles else found)

    def _phrase(self, words: Sequence[str], head: Entry, form: int) -> tuple[str, int, int]:
        key = written = " ".join(words).replace(" 's", "'s")
        if head.flags & glossary.PLURAL:
            key = written.removesuffix(head.lower) + head.lemma
            if key not in self._known and written in self._known:  # "United States"
                key = written
        if key in self._known:
            return key, SET_PHRASE, self._nouns.get(key, head.noun)
        return key, form, head.noun


def _describes(role: int, entry: Entry) -> bool:
    """Whether a word before a noun says how it looks ("large"), not what kind it is ("thermal")."""
    if role != _ADJECTIVE or entry.flags & vectors.RELATIONAL:
        return False
    is_plain = entry.flags & (vectors.ADJECTIVE | glossary.PARTICIPLE)
    return bool(is_plain) or entry.lower.endswith(("er", "est"))
