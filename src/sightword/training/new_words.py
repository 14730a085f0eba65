"""Adds a user's own words to the lexicon, each with a text vector and, if it has one, a concept."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sightword.arrays import unit
from sightword.labels import Labelled
from sightword.naming.concepts import likeness_classifier
from sightword.naming.evidence import Evidence
from sightword.naming.knowledge import Knowledge
from sightword.training.naming import LEAST_USES, name_spread
from sightword.words.lexicon import NONE, Lexicon, padded
from sightword.words.phrases import English
from sightword.words.speech import tokenise

# A word is learned from `LEAST_USES` photos, or from one in so many if that is more.
ONE_IN = 600
# In so large a share of the rows that have it, it must be a noun: "run" is mostly a verb.
AS_NOUN = 0.6
MOST_WORDS, LONGEST = 5000, 80
# Of a word's pictures, so many are looked at to find what it means.
LOOKED_AT = 40
# A sense that they support less than this is not the one meant: a "kiss" need be no sweet.
LEAST_MASS = 0.02


@dataclass(frozen=True)
class NewWords:
    """Attributes:
    learned: each word that the lexicon lacks, with the rows that use it; commonest first.
    withheld: words for people that are not learned unless allowed.
    familiar: names of the lexicon that are everyday words to this user.
    """

    learned: dict[str, list[int]]
    withheld: list[str]
    familiar: list[str]


def new_words(
    lexicon: Lexicon, english: English, labelled: Labelled, allowed: Collection[str]
) -> NewWords:
    rows: dict[str, list[int]] = defaultdict(list)
    for position, labels in enumerate(labelled.rows):
        for word, count in labels.uses.items():
            if count >= 0.1 * labels.describers:  # one in thirty is a slip
                rows[word].append(position)
    least = max(LEAST_USES, labelled.photo_count() / ONE_IN)
    photos = {word: labelled.photo_count(at) for word, at in rows.items()}
    common = sorted((w for w in rows if photos[w] >= least), key=lambda w: (-photos[w], w))
    written = _written(labelled, english)
    new = [
        word
        for word in common
        if word not in lexicon.name_index
        and (word in allowed or word not in english.not_things)
        and (word in allowed or len(rows[word]) >= AS_NOUN * written[word])
        and len(word) <= LONGEST
    ]
    withheld = [w for w in new if w not in allowed and _is_personal(w, lexicon, english)]
    room = min(MOST_WORDS, np.iinfo(lexicon.traces.dtype).max - len(lexicon.names))
    learned = [word for word in new if word not in withheld][:room]
    familiar = [word for word in common if word in lexicon.name_index]
    return NewWords({word: rows[word] for word in learned}, withheld, familiar)


def _written(labelled: Labelled, english: English) -> Counter[str]:
    """In how many rows' captions each word stands, as whatever part of speech."""
    singular = cache(english.singular)
    texts = (" ".join(row.picture.captions).lower() for row in labelled.rows)
    return Counter(word for text in texts for word in set(map(singular, tokenise(text))))


def _is_personal(word: str, lexicon: Lexicon, english: English) -> bool:
    """A phrase that ends in a word for people is one too: it may be "fat man"."""
    if word in english.harmless:
        return False
    head = word.replace("-", " ").split()[-1] if word.strip("- ") else word
    if head != word and (name := english.harmless.get(head, head)) in lexicon.name_index:
        return lexicon.is_human(lexicon.sense(name))
    return word in english.personal or head in english.personal


def with_words(
    knowledge: Knowledge, english: English, labelled: Labelled, words: NewWords
) -> Knowledge:
    old = knowledge.lexicon
    vectors, narrower, vague = [], [], []
    concepts: dict[str, int] = {}
    neutral = dict(old.neutral)
    for word, rows in words.learned.items():
        some = labelled[np.array(rows[:: len(rows) // LOOKED_AT + 1])]
        evidence = Evidence(knowledge, some.vectors, np.zeros(len(some), bool))
        if word in english.harmless:
            concept = old.sense(english.harmless[word])
            narrower.append(word)
        else:
            concept = _concept_of(word, evidence, some, concepts)
            if _may_be_gendered(word, concept, old, english):
                neutral.setdefault(word, "person")
        concepts[word] = concept
        if concept >= old.detectable:  # as broad as "equipment"
            vague.append(word)
        # A blend of the names that suit its pictures. So no text encoder is needed, and an
        # invented word does as well as any.
        vectors.append(unit(np.exp(evidence.likeness).mean(axis=0) @ knowledge.likeness.vectors))

    everyday, width = old.everyday.copy(), old.senses.shape[1]
    everyday[[old.name_index[name] for name in words.familiar]] = True
    lexicon = replace(
        old,
        names=[*old.names, *words.learned],
        everyday=np.pad(everyday, (0, len(vectors)), constant_values=True),
        senses=np.concatenate([old.senses, padded([[c] for c in concepts.values()], width)]),
        narrower=old.narrower + narrower,
        vague=old.vague + vague,
        neutral=neutral,
    )
    added = np.array(vectors, np.float32).reshape(-1, len(knowledge.space.mean))
    likeness = likeness_classifier(
        np.concatenate([knowledge.likeness.vectors, added]), knowledge.space.mean
    )
    knowledge = replace(
        knowledge,
        lexicon=lexicon,
        likeness=likeness,
        spread=np.r_[
            knowledge.spread,
            np.maximum(name_spread(added, labelled.vectors), knowledge.spread.min()),
        ],
        counts=np.pad(knowledge.counts, (0, len(added))),
    )
    return _on_traces(knowledge, [word for word in words.learned if word not in narrower])


def _concept_of(word: str, evidence: Evidence, own: Labelled, earlier: Mapping[str, int]) -> int:
    """Its sense in WordNet that the pictures support, or else the thing that it is a name for.
    `earlier` has the concepts of the commoner new words."""
    lexicon, mass = evidence.lexicon, evidence.detections.mass.mean(axis=0)
    if word in lexicon.by_lemma:
        best = max(lexicon.by_lemma[word], key=lambda concept: mass[concept])
        return best if mass[best] >= LEAST_MASS else NONE
    named = np.intersect1d(np.flatnonzero(mass >= 0.5), lexicon.senses[lexicon.everyday, 0])
    if not len(named):
        return NONE
    concept = int(named[np.argmin(lexicon.kinds[named])])

    def is_named_otherwise(words: Collection[str]) -> bool:
        senses = (
            lexicon.sense(w) if w in lexicon.name_index else earlier.get(w, NONE) for w in words
        )
        return any(concept in lexicon.lineage(sense) for sense in senses)

    # "Doggo" is said in place of "dog", and "collar" beside it.
    if (
        np.mean(
            [is_named_otherwise([w for w, n in row.uses.items() if n >= 0.5]) for row in own.rows]
        )
        > 0.3
    ):
        return NONE
    return concept


def _may_be_gendered(word: str, concept: int, lexicon: Lexicon, english: English) -> bool:
    """Of a word for people that we do not know, we cannot say that it is neutral."""
    is_like_one = word not in english.nouns and word.endswith(("man", "men", "boy", "girl", "lady"))
    if is_like_one or lexicon.is_human(concept):
        return True
    return concept == NONE and _is_personal(word, lexicon, english)


def _on_traces(knowledge: Knowledge, words: list[str]) -> Knowledge:
    """Let name choice give each word for its concept, and for the kinds of that."""
    lexicon, choice = knowledge.lexicon, knowledge.choice
    traces, levels, prior = lexicon.traces.copy(), lexicon.levels.copy(), choice.prior.copy()
    for word in (word for word in words if lexicon.sense(word) != NONE):
        is_kind = (lexicon.above[: lexicon.detectable] == lexicon.sense(word)).any(axis=1)
        kinds = np.flatnonzero(is_kind & (traces[:, -1] == NONE))
        free = (traces[kinds] == NONE).argmax(axis=1)
        prior[kinds, free] = np.where(traces[kinds] == NONE, -10, prior[kinds]).max(axis=1) - 2
        traces[kinds, free] = lexicon.name_index[word]
        levels[kinds, free] = kinds != lexicon.sense(word)
    return replace(
        knowledge,
        lexicon=replace(lexicon, traces=traces, levels=levels),
        choice=replace(choice, prior=prior),
    )
