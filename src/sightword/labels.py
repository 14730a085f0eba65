"""Reads what people said of pictures: the input of `fit`, `eval` and `catalogue`."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from sightword.arrays import Array, Bools, Floats, Ints
from sightword.errors import InputError
from sightword.naming.examples import DESCRIBERS, MOST_CONCEPTS, MOST_NAMES, Examples
from sightword.parallel import batched
from sightword.records import Picture, is_part
from sightword.vision.recipe import WIDTH
from sightword.vision.store import picture_embeddings
from sightword.words.lexicon import NONE, Lexicon, padded
from sightword.words.phrases import English
from sightword.words.wordlist import AROUND, split_cell


@dataclass(frozen=True)
class Labels:
    """What is known of one picture.

    Attributes:
        uses: each word to learn from, and how many describers used it.
        nouns: the words to score against.
        concepts: synset ids.
        usual_names: where people named one object, the names that most of them gave.
    """

    picture: Picture
    uses: dict[str, float]
    describers: float
    nouns: list[str]
    concepts: list[str]
    usual_names: list[str]

    @property
    def file(self) -> str | None:
        return self.picture.path and os.path.realpath(self.picture.path)


@dataclass(frozen=True)
class Labelled:
    """Attributes:
    vectors: (rows, 768), zero for a row without a picture.
    photos: (rows,) equal for the rows of one file.
    errors: one for each record that could not be used.
    unlabelled: how many records had nothing to learn from.
    """

    rows: list[Labels]
    vectors: Floats
    photos: Ints
    errors: list[str] = field(default_factory=list)
    unlabelled: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, kept: Array) -> "Labelled":
        rows = [self.rows[row] for row in np.arange(len(self))[kept]]
        return replace(self, rows=rows, vectors=self.vectors[kept], photos=self.photos[kept])

    def __add__(self, other: "Labelled") -> "Labelled":
        photos = np.r_[self.photos, other.photos + self.photos.max(initial=0) + 1]
        return Labelled(self.rows + other.rows, np.vstack([self.vectors, other.vectors]), photos)

    def photo_count(self, rows: Array | Sequence[int] | slice = slice(None)) -> int:
        return len(set(self.photos[rows].tolist()))

    @property
    def has_picture(self) -> Bools:
        return np.array([row.picture.image is not None for row in self.rows], bool)

    @property
    def has_nouns(self) -> Bools:
        return np.array([bool(row.nouns) for row in self.rows], bool)

    def examples(self, lexicon: Lexicon) -> Examples:
        """One for each row, with the words and concepts that the lexicon has."""
        names, uses = [], np.zeros((len(self), MOST_NAMES), np.float32)
        for row, counts in zip(self.rows, uses, strict=True):
            known = [word for word in row.uses if word in lexicon.name_index]
            known = sorted(known, key=lambda word: (-row.uses[word], word))[:MOST_NAMES]
            names.append([lexicon.name_index[word] for word in known])
            counts[: len(known)] = [row.uses[word] for word in known]
        index = lexicon.concept_index
        concepts = [[index[c] for c in row.concepts if c in index] for row in self.rows]
        # A row of names without a picture is of one object, as a box is.
        boxed = [
            is_part(row.picture.box) or (row.picture.image is None and bool(row.usual_names))
            for row in self.rows
        ]
        return Examples(
            self.vectors,
            padded(names, MOST_NAMES),
            uses,
            np.array([row.describers for row in self.rows], np.float32),
            padded(concepts, MOST_CONCEPTS),
            np.array(boxed, bool),
            self.photos,
        )


def read_labelled(pictures: Iterable[Picture], english: English, lexicon: Lexicon) -> Labelled:
    """Read the labels, and encode the pictures that have some or take them from the cache."""
    reader = _LabelReader(english, lexicon)
    rows, errors, unlabelled = [], [], 0
    for result in reader(pictures):
        if isinstance(result, str):
            errors.append(result)
        elif result.uses or result.concepts:
            rows.append(result)
        else:
            unlabelled += 1

    rows = _without_new_plurals(rows, english)
    first: dict[object, int] = {}
    photos = np.array([first.setdefault(row.file or at, at) for at, row in enumerate(rows)], int)
    labelled = Labelled(rows, np.zeros((len(rows), WIDTH), np.float32), photos, errors, unlabelled)
    pictured = np.flatnonzero(labelled.has_picture)
    labelled.vectors[pictured], failed = picture_embeddings([rows[at].picture for at in pictured])
    errors += failed.values()
    return labelled[np.delete(np.arange(len(rows)), pictured[list(failed)])]


def _without_new_plurals(rows: list[Labels], english: English) -> list[Labels]:
    """No dictionary has "doggos", but the rows themselves may have "doggo"."""
    new = {word for row in rows for word in row.uses if word.split()[-1] not in english.nouns}
    singular = {word + "s": word for word in new if word + "s" in new}

    def merged(row: Labels) -> Labels:
        uses: dict[str, float] = {}
        for word, count in row.uses.items():
            word = singular.get(word, word)
            uses[word] = min(uses.get(word, 0) + count, row.describers)
        nouns, usual = ([singular.get(w, w) for w in some] for some in (row.nouns, row.usual_names))
        return replace(row, uses=uses, nouns=nouns, usual_names=usual)

    return [merged(row) if singular.keys() & row.uses.keys() else row for row in rows]


class _LabelReader:
    def __init__(self, english: English, lexicon: Lexicon) -> None:
        self._english = english
        self._lexicon = lexicon
        self._known = lexicon.name_index.keys() | lexicon.by_lemma.keys()
        self._implied = cache(self._implied_by)

    def __call__(self, pictures: Iterable[Picture]) -> Iterator[Labels | str]:
        """For each picture its labels, or what is wrong with it."""
        for batch in batched(pictures, 1000):
            texts = [_descriptions(picture) for picture in batch]
            nouns = iter(
                self._english.noun_phrases([t for some in texts for t in some], self._known)
            )
            for picture, own in zip(batch, texts, strict=True):
                captions = [next(nouns) for _ in own]
                try:
                    yield picture.error or self._labels(picture, captions)
                except InputError as error:
                    yield f"{picture.origin or picture.id}: {error}"

    def _labels(self, picture: Picture, captions: Sequence[Sequence[str]]) -> Labels:
        """`names` come before `nouns`, those before captions, and those before `label`."""
        given = picture.labels
        concepts = [concept.lower() for concept in listed(given, "concepts")]
        label = [self._word(word) for word in listed(given, "label")]
        senses = [self._lexicon.sense(w) for w in label if w in self._lexicon.name_index]
        concepts = concepts or [self._lexicon.concepts[s] for s in senses if s != NONE]
        if names := self._names(given):
            most = max(names.values())
            usual = [name for name, count in names.items() if count == most]
            return Labels(picture, names, sum(names.values()), list(names), concepts, usual)

        said = Counter(word for caption in captions for word in self._with_implied(caption))
        if nouns := [noun.lower() for noun in listed(given, "nouns")]:
            words = self._with_implied(map(self._word, nouns))
            uses = self._as_in_captions(words, captions, said)
        else:
            nouns = list(dict.fromkeys(noun for caption in captions for noun in caption)) or label
            nouns = [noun for noun in nouns if noun not in self._english.not_things]
            uses = dict(said or Counter(label)) if nouns else {}
        # A list of nouns with no captions behind it is taken to be complete.
        describers = (len(captions) or DESCRIBERS) if uses else 0
        return Labels(picture, uses, describers, nouns, concepts, [])

    def _names(self, given: Mapping[str, object]) -> dict[str, float]:
        names: dict[str, float] = {}
        for name, count in _counted_names(given):
            if not isinstance(count, int | float) or not 0 <= count < 10**9:
                raise InputError('names must give a count for each, such as {"dog": 12, "pup": 3}')
            if count and (word := self._word(name)):
                names[word] = names.get(word, 0) + count
        # Shares in place of counts are taken as shares of many describers.
        scale = 100 if math.fsum(names.values()) < 1.5 and any(n < 1 for n in names.values()) else 1
        return {word: count * scale for word, count in names.items()}

    def _as_in_captions(
        self, nouns: list[str], captions: Sequence[Sequence[str]], said: Counter[str]
    ) -> dict[str, float]:
        """The list's "fire" and "hydrant" are one term where a caption has "fire hydrant"."""
        phrases = [p for c in captions for p in c if " " in p and p.split()[-1] in nouns]
        parts = {word for phrase in phrases for word in phrase.split()}
        kept = [noun for noun in nouns if said[noun] or noun not in parts]
        return {word: max(said[word], 1) for word in kept + phrases}

    def _word(self, text: str) -> str:
        word = " ".join(text.lower().replace("_", " ").split())
        return word if word in self._lexicon.name_index else self._english.singular(word)

    def _with_implied(self, nouns: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(word for noun in nouns for word in (noun, *self._implied(noun))))

    def _implied_by(self, noun: str) -> list[str]:
        """To say "tennis ball" is to say "ball" and "tennis"; to say "hot dog" is not "dog"."""
        first, *rest = noun.split()
        implied = []
        if rest and self._meanings(noun) & self._senses(rest[-1]):
            implied.append(rest[-1])
        if rest and self._lexicon.concept_index["sport.n.01"] in self._meanings(first):
            implied.append(first)
        return implied

    def _senses(self, word: str) -> set[int]:
        if word in self._lexicon.name_index:
            return set(self._lexicon.senses[self._lexicon.name_index[word]].tolist())
        return set(self._lexicon.by_lemma.get(word, ()))

    def _meanings(self, word: str) -> set[int]:
        """Every concept that the word can be a kind of."""
        return {above for sense in self._senses(word) for above in self._lexicon.lineage(sense)}


def _descriptions(picture: Picture) -> list[str]:
    """Alt text says what can be seen, so it comes before the caption."""
    alt = picture.labels.get("alt")
    return [text for text in ([alt] if isinstance(alt, str) else picture.captions) if text.strip()]


def _counted_names(labels: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """From a mapping, a list with repeats, or a cell such as "dog: 12; pup: 3"."""
    if isinstance(counts := labels.get("names"), Mapping):
        yield from counts.items()
        return
    for item in listed(labels, "names"):
        name, colon, count = item.partition(":")
        is_number = re.fullmatch(r"\d+(\.\d+)?", count.strip())
        yield name.strip(AROUND), float(count) if is_number else count if colon else 1


def listed(labels: Mapping[str, object], name: str) -> list[str]:
    value = labels.get(name, [])
    items = split_cell(value) if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise InputError(f"{name} must be a word or a list of words")
    return [word for item in items if (word := item.strip(AROUND))]
