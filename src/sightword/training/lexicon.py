"""Compiles the lexicon from WordNet, ImageNet's classes, our word tables and counts of use."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from sightword.training import tables
from sightword.training.wordnet import Synset, WordNet
from sightword.words.lexicon import Lexicon, padded

TRACE_LEVELS = 5
TRACE_LENGTH = 14
# Without an everyday word, a synset with more kinds than this is taxonomy: "carnivore".
MOST_KINDS = 45
_ACT, _ATTRIBUTE, _BODY, _PERSON, _SHAPE = 4, 7, 8, 18, 25  # WordNet's lexicographer files
_HUMAN = {"person.n.01", "people.n.01", "hominid.n.01", "imaginary_being.n.01"}


def build_lexicon(
    wordnet: WordNet, offsets: Iterable[str], more_offsets: Iterable[str], usage: Mapping[str, int]
) -> Lexicon:
    """`offsets` are synsets known to be visual. Of `more_offsets`, those in common use are taken.

    `usage` counts how often each word was met in ordinary text.
    """
    words = _Words(wordnet, usage)
    everyday = everyday_senses(wordnet)
    _add_missing_links(everyday)
    named = {synset for senses in everyday.values() for synset in senses}

    classes = {wordnet.by_offset[offset] for offset in offsets}
    more = (wordnet.by_offset[offset] for offset in more_offsets)
    classes |= {synset for synset in more if words.is_common_thing(synset)}
    classes = {synset for synset in classes - named if words.is_fit(synset)}
    kinds = Counter(ancestor for synset in classes for ancestor in synset.lineage)
    detectable = named | {synset for synset in classes if kinds[synset.id] <= MOST_KINDS}

    senses = {name: list(synsets) for name, synsets in everyday.items()}
    ordered = sorted(detectable, key=lambda synset: synset.offset)
    for synset in ordered:
        if synset not in named and (name := words.own_name(synset, everyday)):
            senses.setdefault(name, []).append(synset)
    ancestors = {wordnet.synsets[above] for synset in ordered for above in _upward(synset)}
    concepts = ordered + sorted(ancestors - detectable, key=lambda synset: synset.offset)
    return _tabulate(concepts, len(ordered), senses, everyday, words)


def everyday_senses(wordnet: WordNet) -> dict[str, list[Synset]]:
    senses: dict[str, list[Synset]] = {}
    for row in tables.rows("everyday", ",") + tables.rows("people", ","):
        for entry in row:
            word, _, synset = entry.replace("<", "=").partition("=")
            word, _, numbers = word.partition(":")
            senses.setdefault(word, []).extend(
                [wordnet.synsets[synset]]
                if synset
                else [wordnet.senses[word][int(n) - 1] for n in (numbers or "1").split("+")]
            )
    return senses


def _add_missing_links(everyday: Mapping[str, list[Synset]]) -> None:
    for word, *kinds in tables.rows("kinds-of", ","):
        parent = everyday[word][0]
        for kind in kinds:
            child = everyday[kind][0]
            if parent.id not in _upward(child) and child.id not in _upward(parent):
                child.parents.append(parent)


def _upward(synset: Synset) -> list[str]:
    """The synset and its ancestors, nearest first."""
    found = [synset]
    for current in found:
        found += [parent for parent in current.parents if parent not in found]
    return [ancestor.id for ancestor in found]


class _Words:
    """Judges which of WordNet's words an ordinary speaker would accept."""

    def __init__(self, wordnet: WordNet, usage: Mapping[str, int]) -> None:
        self._wordnet = wordnet
        self._usage = usage
        self._unusable = tables.words("unusable")
        self._not_things = tables.words("not-things") | tables.words("not-names")
        self._genera = {noun[6:] for noun in wordnet.senses if noun.startswith("genus ")}

    def usable(self, synset: Synset) -> list[str]:
        """Its lemmas, less Latin names and words that can offend."""
        return [
            lemma
            for lemma in synset.lemmas
            if not self._is_latin(lemma)
            and not self._unusable.intersection(lemma.lower().replace("-", " ").split())
        ]

    def _is_latin(self, lemma: str) -> bool:
        first, *rest = lemma.split()
        if not first[0].isupper():
            return False
        if first.lower() in self._genera and len(rest) < 2:
            return not rest or rest[0] not in self._usage
        return bool(rest) and rest[-1].islower() and rest[-1] not in self._wordnet.senses

    def is_fit(self, synset: Synset) -> bool:
        """Whether a synset without an everyday word may be detected."""
        return (
            synset.lemmas[0] in self.usable(synset)
            and synset.lemmas[0] not in self._not_things
            and synset.lexfile not in (_ATTRIBUTE, _BODY, _PERSON, _SHAPE)
            and not synset.is_instance
            and not synset.lineage & _HUMAN
        )

    def is_common_thing(self, synset: Synset) -> bool:
        word = synset.lemmas[0].lower()
        return word in self._usage and self._wordnet.senses[word][0] is synset

    def own_name(self, synset: Synset, everyday: Collection[str]) -> str | None:
        """The synset's first word that is in use, and would be understood in this sense."""
        if synset.lexfile == _ACT:  # "jumping" is no thing
            return None
        for word in (lemma.lower() for lemma in self.usable(synset)[:3]):
            is_free = word not in everyday and word not in self._not_things and len(word) > 2
            is_plural = word.endswith("s") and word[:-1] in self._wordnet.senses  # "brakes"
            if (
                is_free
                and not is_plural
                and word in self._usage
                and self.is_understood(word, synset)
            ):
                return word
        return None

    def is_understood(self, word: str, synset: Synset) -> bool:
        """Whether this is the sense that the word would first be taken in, said of a picture."""
        common = self._wordnet.senses[word.lower()][:3]
        physical = [sense for sense in common if "physical_entity.n.01" in sense.lineage]
        return synset in (physical or common)[:1]


def _tabulate(
    concepts: list[Synset],
    detectable: int,
    senses: Mapping[str, list[Synset]],
    everyday: Collection[str],
    words: _Words,
) -> Lexicon:
    position = {synset.id: index for index, synset in enumerate(concepts)}
    names = list(senses)
    narrower = sorted(entry.partition("<")[0] for entry in tables.words("everyday") if "<" in entry)
    names_of: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(names):
        for synset in senses[name] if name not in narrower else ():
            names_of[synset.id].append(index)

    traces, levels = [], []
    for synset in concepts[:detectable]:
        steps = [names_of[above] for above in _upward(synset)]
        named_steps = [steps[0], *filter(None, steps[1:])][: TRACE_LEVELS + 1]
        trace: dict[int, int] = {}
        for level, step in enumerate(named_steps):
            trace |= {name: level for name in step if name not in trace}
        traces.append(list(trace)[:TRACE_LENGTH])
        levels.append(list(trace.values())[:TRACE_LENGTH])

    def lemmas(synset: Synset) -> list[str]:
        usable = words.usable(synset)
        ours = [names[n] for n in names_of[synset.id] if names[n] in everyday]
        usual = [lemma for lemma in usable if lemma.lower() in ours]
        if synset.lexfile == _PERSON or synset.lineage & _HUMAN:
            return ours
        label = (usual or usable or ours)[:1]
        others = [lemma for lemma in usable if words.is_understood(lemma, synset)]
        return list(dict.fromkeys(label + others))

    return Lexicon(
        concepts=list(position),
        lemmas=[lemmas(synset) for synset in concepts],
        above=padded([[position[above] for above in _upward(synset)] for synset in concepts]),
        names=names,
        everyday=np.arange(len(names)) < len(everyday),
        senses=padded([[position[synset.id] for synset in senses[name]] for name in names]),
        traces=padded(traces),
        levels=padded(levels),
        same_thing=tables.rows("same-thing", ","),
        general=sorted(tables.words("general")),
        vague=sorted(tables.words("vague")),
        narrower=narrower,
        neutral={word: row[0] for row in tables.rows("gendered", ",") for word in row[1:]},
    )
