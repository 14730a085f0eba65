"""Compiles the word table and the dictionary, from WordNet, the teacher and counts of use."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import Ridge

from sightword.arrays import Array, Floats, unit
from sightword.training.lexicon import everyday_senses
from sightword.training.wordnet import PARTS, Synset, WordNet
from sightword.words import vectors
from sightword.words.dictionary import MOST_SENSES, RARITY_STEPS, Dictionary
from sightword.words.glossary import Words
from sightword.words.lexicon import NONE
from sightword.words.phrases import English
from sightword.words.vectors import WordTable, packed

DIMENSIONS, GLOSS_DIMENSIONS = 160, 64
# A word outside WordNet and the norms must be in so many documents.
LEAST_DOCUMENTS = 4
# In a caption, a noun's sense is this much likelier (in logs) if it is physical, or if it is
# the one that everyday pictures have.
PHYSICAL, EVERYDAY = 0.9, 1.2

LOCATION = 15  # the lexicographer file
_PART_FLAGS = {"noun": vectors.NOUN, "adj": vectors.ADJECTIVE}
Teacher = Callable[[Sequence[str]], Floats]
# A sense of a word, with its share of the word's uses.
_Senses = list[tuple[Synset, float]]


def build_words(
    wordnet: Path,
    english: English,
    sensory: Mapping[str, Sequence[float]],
    documents: Iterable[str],
    teacher: Teacher,
) -> Words:
    """`sensory` has the strength of some words in each of the six senses, from 0 to 5."""
    parts = {part: WordNet(wordnet, part) for part in PARTS}
    spellings = Counter(w for text in documents for w in set(re.findall(r"\b[A-Za-z]{2,}\b", text)))
    counts: Counter[str] = Counter()
    for spelling, count in spellings.items():
        counts[english.singular(spelling.lower())] += count
    words = sorted(
        {word for word, count in counts.items() if count >= LEAST_DOCUMENTS}
        | {noun for noun in parts["noun"].senses if re.fullmatch("[a-z]+", noun)}
        | set(sensory)
    )
    senses = [_senses(word, parts) for word in words]
    meanings = _meanings(words, senses, teacher)
    mean = meanings.mean(axis=0)
    axes = np.linalg.eigh(np.cov(meanings.T))[1][:, ::-1][:, :DIMENSIONS].astype(np.float32)
    commonness = np.log1p([counts[word] for word in words])
    commonness /= commonness.max()
    # Less what all running text has in common, which would make any word like any caption.
    reduced = unit((meanings - mean) @ axes)
    reduced = unit(reduced - np.average(reduced, 0, commonness**6)).astype(np.float32)

    traits = np.zeros((len(words), vectors.FLAGS + 1), np.uint8)
    traits[:, : len(vectors.SENSES)] = _sensory(words, reduced, sensory)
    traits[:, vectors.COMMONNESS] = 255 * commonness
    for word, own, row in zip(words, senses, traits, strict=True):
        _fill_classes(row, own)
        is_lower = spellings[word] > max(spellings[word.title()] / 2, 1) or any(
            word in synset.lemmas for synset, _ in own
        )
        row[vectors.FLAGS] = _flags(word, parts) | vectors.LOWER_CASE * is_lower
    made_up = fit_pieces(words, reduced)
    table = WordTable(
        "\n".join(words), packed(reduced), traits, packed(made_up), np.linalg.norm(made_up, axis=1)
    )

    def gloss_vectors(synsets: Sequence[Synset]) -> Floats:
        found = teacher(list(map(_glossed, synsets)))
        return (found - found.mean(axis=0)) @ axes[:, :GLOSS_DIMENSIONS]

    return Words(table, _dictionary(parts["noun"], gloss_vectors))


def fit_pieces(words: Sequence[str], targets: Floats) -> Floats:
    """A row for each piece, such that the mean over a word's pieces is near its target."""
    own = [vectors.pieces(word) for word in words]
    counts = np.array([len(some) for some in own])
    shares = csr_matrix(
        (
            np.repeat(1 / counts, counts),
            np.concatenate(own).astype(int),
            np.append(0, np.cumsum(counts)),
        ),
        (len(words), vectors.PIECES),
    )
    ridge = Ridge(alpha=0.05, fit_intercept=False, solver="sparse_cg", tol=1e-3)
    return ridge.fit(shares, targets).coef_.T.astype(np.float32)


def _glossed(synset: Synset) -> str:
    return f"{', '.join(synset.lemmas[:2])}: {synset.gloss}"


def _weight(wordnet: WordNet, word: str, position: int) -> float:
    return (wordnet.counts[word, position] + 1) ** 0.7 / (position + 1)


def _senses(word: str, parts: Mapping[str, WordNet]) -> _Senses:
    weighted = [
        (synset, _weight(wordnet, word, at))
        for part, wordnet in parts.items()
        for at, synset in enumerate(
            wordnet.senses.get(word, [])[: MOST_SENSES if part == "noun" else 2]
        )
    ]
    total = sum(weight for _, weight in weighted)
    return [(synset, weight / total) for synset, weight in weighted]


def _meanings(words: Sequence[str], senses: Sequence[_Senses], teacher: Teacher) -> Floats:
    """Half from the word, half from its glosses: the teacher has never met "Welwitschia"."""
    meanings = teacher(words)
    synsets = list(dict.fromkeys(synset for own in senses for synset, _ in own))
    glosses = dict(zip(synsets, teacher(list(map(_glossed, synsets))), strict=True))
    for meaning, own in zip(meanings, senses, strict=True):
        meaning += sum(share * glosses[synset] for synset, share in own) if own else meaning
    return meanings


def _sensory(words: Sequence[str], reduced: Floats, rated: Mapping[str, Sequence[float]]) -> Array:
    """The norms where they have the word, and otherwise an estimate."""
    is_rated = np.array([word in rated for word in words])
    ratings = np.array([rated[word] for word in words if word in rated])
    strengths = Ridge().fit(reduced[is_rated], ratings).predict(reduced)
    strengths[is_rated] = ratings
    return np.clip(strengths * 51, 0, 255)


def _fill_classes(row: Array, senses: _Senses) -> None:
    shares: dict[int, float] = {}
    for synset, share in senses:
        shares[synset.lexfile] = shares.get(synset.lexfile, 0) + share
    first, second, *_ = (
        *sorted(shares, key=lambda c: -shares[c]),
        vectors.NO_CLASS,
        vectors.NO_CLASS,
    )
    row[[vectors.FIRST_CLASS, vectors.SECOND_CLASS]] = first, second
    row[vectors.FIRST_SHARE] = round(255 * shares.get(first, 1))
    row[vectors.PHYSICAL] = round(255 * sum(share for s, share in senses if _is_physical(s)))


def _flags(word: str, parts: Mapping[str, WordNet]) -> int:
    flags = 0
    for part, wordnet in parts.items():
        flags |= _PART_FLAGS.get(part, vectors.VERB_OR_ADVERB) * (word in wordnet.senses)
    # "shown", "running"
    verbs = parts["verb"]
    stems = [
        word.removesuffix(end) + e for end in ("ed", "ing") for e in ("", "e") if word.endswith(end)
    ]
    if word in verbs.irregular or any(stem in verbs.senses for stem in stems):
        flags |= vectors.VERB_OR_ADVERB
    is_relational = any(synset.is_relational for synset in parts["adj"].senses.get(word, [])[:2])
    return flags | vectors.RELATIONAL * is_relational


def _is_physical(synset: Synset) -> bool:
    return "physical_entity.n.01" in synset.lineage


def _dictionary(
    wordnet: WordNet, gloss_vectors: Callable[[Sequence[Synset]], Floats]
) -> Dictionary:
    synsets = list(wordnet.by_offset.values())
    position = {synset: at for at, synset in enumerate(synsets)}
    nouns = {noun: at for at, noun in enumerate(wordnet.senses)}
    everyday = everyday_senses(wordnet)
    senses, rarity = [], []
    for noun, own in wordnet.senses.items():
        odds = np.array(
            [
                np.log(_weight(wordnet, noun, at))
                + PHYSICAL * _is_physical(synset)
                + EVERYDAY * (synset in everyday.get(noun, ()))
                # "Python" the spirit, "Wing" the author
                - 1.5 * (synset.is_instance and len(own) > 1 and noun not in synset.lemmas)
                for at, synset in enumerate(own)
            ]
        )
        order = np.argsort(-odds, kind="stable")
        senses.append([own[at] for at in order])
        rarity += np.minimum((odds.max() - odds[order]) * RARITY_STEPS, 255).tolist()
    ambiguous = {synset for own in senses if len(own) > 1 for synset in own[:MOST_SENSES]}
    return Dictionary(
        "\n".join(nouns),
        counts=np.array([len(own) for own in senses], np.uint8),
        is_proper=np.array(
            [all(noun not in s.lemmas for s in own) for noun, own in wordnet.senses.items()]
        ),
        senses=np.array([position[synset] for own in senses for synset in own], np.int32),
        rarity=np.array(rarity, np.uint8),
        is_place=np.array(
            [
                synset.is_instance and synset.lexfile == LOCATION and noun not in synset.lemmas
                for noun, own in zip(nouns, senses, strict=True)
                for synset in own
            ]
        ),
        headword=np.array([*(nouns[s.lemmas[0].lower()] for s in synsets), 0], np.int32),
        number=np.array([*(int(s.id[-2:]) for s in synsets), 0], np.uint8),
        parent=np.array(
            [*(position[s.parents[0]] if s.parents else NONE for s in synsets), NONE], np.int32
        ),
        classes=np.array([*(s.lexfile for s in synsets), vectors.NO_CLASS], np.uint8),
        is_physical=np.array([*map(_is_physical, synsets), False]),
        has_gloss=np.array([*(s in ambiguous for s in synsets), False]),
        glosses=packed(gloss_vectors([s for s in synsets if s in ambiguous])),
    )
